"""The Panel component of a session. It carries a visit's messages to and from the page."""

from functools import partial
from typing import Any

import panel as pn
from bokeh.document import Document
from panel.custom import JSComponent
from panel.models.esm import ESMEvent

from app.assets import STATIC
from app.visit import Visit
from lessons import LESSONS


class Wire(JSComponent):
    _esm = STATIC / "js" / "wire.js"

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._visit: Visit | None = None

    def _handle_msg(self, data: Any) -> None:
        match data:
            case {"kind": "open", "lesson": str(slug)} if slug in LESSONS and not self._visit:
                self._visit = Visit(LESSONS[slug], self._send_in_order)
            case dict() if self._visit:
                self._visit.receive(data)

    def _send_in_order(self, message: dict[str, Any]) -> None:
        # Panel's `_send_msg` writes outside the document's lock, and under load can hold back or reorder messages.
        event = ESMEvent(model=self._document.roots[0], data=message)
        self._document.add_next_tick_callback(partial(self._document.callbacks.send_event, event))

    def close(self, _session: Any) -> None:
        if self._visit:
            self._visit.close()
            self._visit = None


def open_session(document: Document) -> None:
    pn.config.browser_info = False
    wire = Wire(document)
    # The page keeps its own address, and mends its own connection with a fresh token each time.
    wire.server_doc(document, location=False)
    document.config.update(reconnect_session=False, notify_connection_status=False, notifications=None)
    document.roots[0].update(stylesheets=[])  # The wire shows nothing, and Panel would fetch these from a CDN.
    document.on_session_destroyed(wire.close)
