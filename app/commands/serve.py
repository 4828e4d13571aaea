"""`lattice-tutor serve`."""

import asyncio
import errno
import os
import signal
import sys
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from bokeh.application.handlers import FunctionHandler
from panel.io.application import Application
from panel.io.server import Server
from tornado.netutil import bind_sockets
from tornado.process import task_id

from app import workers
from app.admission import APP
from app.routes import ROUTES
from app.sockets import open_sessions_by_socket_only
from app.warming import warm_up
from app.wire import open_session
from engine import checks


def run(port: int, address: str, prefix: str, allow_websocket_origin: Sequence[str], num_procs: int) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    checks.whole_number("--num-procs", num_procs, 0, 256)
    _check_address(address, checks.whole_number("--port", port, 0, 65535))
    print("Warming up. The very first start compiles the kernels, and takes up to a minute.", file=sys.stderr)
    warm_up()  # Before forking, so that the processes share the compiled kernels.

    lifeline, parent_end = os.pipe()
    origins = [_host(origin) for origin in allow_websocket_origin] or None
    server = make_server(
        port=port, address=address, prefix=prefix.strip("/"), num_procs=num_procs, allow_websocket_origin=origins
    )
    loop = asyncio.get_event_loop()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: loop.call_soon_threadsafe(loop.stop))
    if task_id() is not None:
        # A forked process stops when its parent does, which closes the pipe.
        os.close(parent_end)
        loop.add_reader(lifeline, loop.stop)
    if not task_id():
        host = "localhost" if address in ("127.0.0.1", "0.0.0.0", "") else address
        print(f"Lattice Tutor is ready at http://{host}:{server.port}{server.prefix}/", flush=True)
    server.start()
    server.io_loop.start()
    workers.stop()


def make_server(**options: Any) -> Server:
    open_sessions_by_socket_only()
    return Server(
        {APP: Application(FunctionHandler(open_session))},
        extra_patterns=ROUTES,
        use_index=False,
        check_unused_sessions_milliseconds=1000,
        unused_session_lifetime_milliseconds=5000,
        websocket_max_message_size=2_000_000,
        **options,
    )


def _check_address(address: str, port: int) -> None:
    """Fail now, and not after the warm-up."""
    try:
        for listener in bind_sockets(port, address):
            listener.close()
    except OSError as problem:
        advice = "Choose another with --port." if problem.errno == errno.EADDRINUSE else "Check --address."
        raise OSError(f"cannot listen on {address}, port {port}: {problem.strerror}. {advice}") from None


def _host(origin: str) -> str:
    """People paste whole addresses, and Bokeh wants host names."""
    return urlsplit(origin if "//" in origin else f"//{origin}").netloc.lower()
