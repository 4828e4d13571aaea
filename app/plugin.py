"""The pages, for `panel serve app/live.py --plugins app.plugin`."""

from app.routes import ROUTES
from app.sockets import open_sessions_by_socket_only
from app.warming import warm_up

__all__ = ["ROUTES"]

open_sessions_by_socket_only()
warm_up()
