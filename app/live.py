"""A Panel app with every lesson: `panel serve app/live.py`."""
