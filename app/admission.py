"""Who may open a session: pages from a known host, while there is room."""

import os
from urllib.parse import urlsplit

from bokeh.server.tornado import BokehTornado
from bokeh.server.util import check_allowlist
from bokeh.settings import settings

APP = "/live"
LOOPBACK = ("localhost", "127.0.0.1", "::1")
MOST_SESSIONS = int(os.environ.get("LATTICE_TUTOR_SESSIONS", "500"))  # Per process.


def is_full(server: BokehTornado) -> bool:
    return sum(session.connection_count for session in server.get_sessions(APP)) >= MOST_SESSIONS


def allows(server: BokehTornado, origin: str, requested_host: str) -> bool:
    host = urlsplit(origin).netloc.lower()
    # A loopback page may always call its own address, whichever port Docker or ssh has mapped it to.
    if urlsplit(origin).hostname in LOOPBACK and host == requested_host.lower():
        return True
    return check_allowlist(host, list(settings.allowed_ws_origin() or server.websocket_origins))
