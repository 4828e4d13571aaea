"""The routes of the tutor on a Panel server, and who is let in."""
