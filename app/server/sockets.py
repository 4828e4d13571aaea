"""The socket of a page. Its session is built where the socket lands, so replicas need no sticky routing."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from tornado.websocket import WebSocketClosedError, WebSocketHandler

from app.server import seats
from app.server.login import Guarded
from app.server.origins import allows
from app.session import wire
from app.session.visit import Visit
from lessons.kit.course import Course

BUSY = "The server is busy: every seat is taken. This page will keep trying."
LOGGED_OUT = "You are not logged in any more. Reload the page to log in again."


class Socket(Guarded, WebSocketHandler):
    """A browser cannot read why a socket was refused, so a plain request to the same address gets the same answer."""

    max_message_size = 2_000_000
    ping_interval = ping_timeout = 30  # Frees the seat of a page whose network has gone.

    def initialize(self, course: Course) -> None:
        self._course = course
        self._visit: Visit | None = None

    async def get(self, *path: Any, **_: Any) -> None:
        is_socket = self.request.headers.get("Upgrade", "").lower() == "websocket"
        origin = self.request.headers.get("Origin") or self.get_query_argument("origin", f"//{self.request.host}")
        if not self.check_origin(origin):
            host = urlsplit(origin).netloc
            self._answer(
                403,
                f"This server does not accept pages opened as {host}. Whoever runs it can start it with "
                f"--allow-websocket-origin {host}, or in Docker set LATTICE_TUTOR_HOST={host}.",
            )
        elif seats.are_all_taken():
            self._answer(503, BUSY)
        elif is_socket:
            await super().get(*path)
        else:
            self._answer(200, "")

    def check_origin(self, origin: str) -> bool:
        return allows(self.application, origin, self.request.host)

    def ask_to_log_in(self) -> None:
        self._answer(403, LOGGED_OUT)

    def open(self, *path: str, **_: str) -> None:
        seats.take(self)
        self.set_nodelay(True)  # Nagle's algorithm would hold a batch for 40 ms behind the state before it.
        self._visit = Visit(self._course.pages[path[0]], self._send)

    def on_message(self, message: str | bytes) -> None:
        if self._visit:
            self._visit.receive(wire.decode(message))

    def on_close(self) -> None:
        seats.release(self)
        if self._visit:
            self._visit.close()
            self._visit = None

    def _send(self, message: dict[str, Any]) -> None:
        with suppress(WebSocketClosedError):
            sending = self.write_message(wire.encode(message), binary=True)
            sending.add_done_callback(lambda done: done.cancelled() or done.exception())  # The page may have left.

    def _answer(self, status: int, problem: str) -> None:
        self.set_status(status)
        self.set_header("Cache-Control", "no-store")
        self.finish({"problem": problem})
