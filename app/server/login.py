"""Panel's login, on the tutor's own routes. With no login set up, it admits everyone."""

from bokeh.server.auth_provider import NullAuth
from bokeh.server.tornado import BokehTornado
from bokeh.server.views.auth_request_handler import AuthRequestHandler
from panel.io.server import _authorize_app_request
from tornado.web import HTTPError, authenticated


class Guarded(AuthRequestHandler):
    application: BokehTornado

    @property
    def has_login(self) -> bool:
        return not isinstance(self.application.auth_provider, NullAuth)

    async def prepare(self) -> None:
        await super().prepare()
        if not self.current_user:
            self.ask_to_log_in()
        elif not _authorize_app_request(self, ""):  # The operator's `pn.config.authorize_callback`.
            raise HTTPError(403)

    @authenticated
    def ask_to_log_in(self) -> None:
        """The decorator sends the visitor to the login page, and from there back to this address."""
