"""The session, for `panel serve app/live.py --plugins app.plugin`."""

from bokeh.io import curdoc

from app.wire import open_session

open_session(curdoc())
