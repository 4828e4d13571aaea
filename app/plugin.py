"""The pages, for `panel serve app/live.py --plugins app.plugin`."""

from app.routes import ROUTES
from app.warming import warm_up

__all__ = ["ROUTES"]

warm_up()
