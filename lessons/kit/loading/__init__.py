"""Turns a folder into a `Course`, or says what is wrong with it. docs/courses.md describes the folder."""
