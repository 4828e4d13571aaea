"""`lattice-tutor serve`."""

import signal
from collections.abc import Sequence

from bokeh.application.handlers import FunctionHandler
from panel.io.application import Application
from panel.io.server import Server

from app.admission import APP
from app.routes import ROUTES
from app.warming import warm_up
from app.wire import open_session


def serve(port: int, address: str, prefix: str, origins: Sequence[str], processes: int) -> None:
    warm_up()  # Before forking, so that processes share the compiled kernels.
    server = Server(
        {APP: Application(FunctionHandler(open_session))},
        port=port,
        address=address,
        prefix=prefix,
        num_procs=processes,
        allow_websocket_origin=list(origins) or None,
        extra_patterns=ROUTES,
        use_index=False,
        check_unused_sessions_milliseconds=1000,
        unused_session_lifetime_milliseconds=5000,
        websocket_max_message_size=2_000_000,
    )
    host = "localhost" if address in ("127.0.0.1", "0.0.0.0", "") else address
    print(f"Lattice Tutor is ready at http://{host}:{server.port}{server.prefix}/", flush=True)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: server.io_loop.asyncio_loop.call_soon_threadsafe(server.io_loop.stop))
    server.start()
    server.io_loop.start()
