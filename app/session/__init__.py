"""One open page on the server: its settings, its runs and its uploads."""
