"""The Panel component of a session. It carries a visit's messages to and from the page."""

from typing import Any

import panel as pn
from bokeh.document import Document
from panel.custom import JSComponent

from app.assets import STATIC
from app.visit import Visit
from lessons import LESSONS


class Wire(JSComponent):
    _esm = STATIC / "js" / "wire.js"

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self._visit: Visit | None = None

    def _handle_msg(self, data: Any) -> None:
        match data:
            case {"kind": "open", "lesson": str(slug)} if slug in LESSONS and not self._visit:
                self._visit = Visit(LESSONS[slug], self._send_msg)
            case dict() if self._visit:
                self._visit.receive(data)

    def close(self, _session: Any) -> None:
        if self._visit:
            self._visit.close()
            self._visit = None


def open_session(document: Document) -> None:
    # The page keeps its own address and mends its own connection, with a fresh token each time.
    pn.config.browser_info = False
    wire = Wire()
    wire.server_doc(document, location=False)
    document.roots[0].stylesheets = []  # The wire shows nothing, and Panel would fetch these from a CDN.
    document.config.update(reconnect_session=False, notify_connection_status=False, notifications=None)
    document.on_session_destroyed(wire.close)
