"""How a page gets its session: it asks for a ticket, and shows it when it opens the socket.

The session is built where the socket lands, and nowhere else. Replicas therefore need no sticky routing,
and a page that reconnects never holds an expired token.
"""

from typing import Any
from urllib.parse import urlsplit

from bokeh.server.tornado import BokehTornado
from bokeh.server.urls import per_app_patterns
from bokeh.util.token import generate_jwt_token, generate_session_id
from panel.io.server import WSHandler
from tornado.web import HTTPError, RequestHandler

from app.admission import allows, is_full

BUSY = "The server is busy: every seat is taken. This page will keep trying."


class Ticket(RequestHandler):
    """A socket that is refused cannot say why, so the reason is given here."""

    application: BokehTornado

    def post(self) -> None:
        server = self.application
        origin = self.request.headers.get("Origin", f"//{self.request.host}")
        if not allows(server, origin, self.request.host):
            host = urlsplit(origin).netloc
            self._refuse(
                403,
                f"This server does not accept pages opened as {host}. Whoever runs it can start it with "
                f"--allow-websocket-origin {host}, or in Docker set LATTICE_TUTOR_HOST={host}.",
            )
        elif is_full(server):
            self._refuse(503, BUSY)
        else:
            signing: dict[str, Any] = {"secret_key": server.secret_key, "signed": server.sign_sessions}
            session = generate_session_id(**signing)
            self.write({"token": generate_jwt_token(session, expiration=server.session_token_expiration, **signing)})

    def _refuse(self, status: int, problem: str) -> None:
        self.set_status(status)
        self.write({"problem": problem})


class Socket(WSHandler):
    application: BokehTornado

    def check_origin(self, origin: str) -> bool:
        return allows(self.application, origin, self.request.host)

    async def prepare(self) -> None:
        if is_full(self.application):
            raise HTTPError(503)
        await super().prepare()

    def open(self, *arguments: Any, **options: Any) -> None:
        # A Bokeh message is several small writes. Nagle's algorithm would hold the later ones for 40 ms.
        self.set_nodelay(True)
        super().open(*arguments, **options)

    def on_close(self) -> None:
        if self.connection:
            self.connection.session.request_expiration()  # No page ever returns to a session.
        super().on_close()


def open_sessions_by_socket_only() -> None:
    """Replace Panel's routes for an app. Its own page would open a session for any request, full or not."""
    per_app_patterns[:] = [("/ws", Socket)]
