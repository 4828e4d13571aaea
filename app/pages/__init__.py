"""What a browser is sent before any socket opens: HTML, plots, scripts and styles."""
