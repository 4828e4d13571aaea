"""Turns any lesson into a page, and serves it. See docs/architecture.md."""
