"""Masks to and from files. docs/mask-files.md states the rules.

`reading` hands each file to the reader of its family, which yields the arrays in it. `stacks` decides
which of them are masks, with `axes` and `enlargement` to say how they lie.
"""
