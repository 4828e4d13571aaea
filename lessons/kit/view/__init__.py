"""Lessons as Panel components, for notebooks and other apps. See docs/notebooks.md."""
