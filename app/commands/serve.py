"""`lattice-tutor serve`."""

import asyncio
import errno
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bokeh.application.handlers import FunctionHandler
from panel.io.application import Application
from panel.io.server import Server
from tornado.netutil import bind_sockets
from tornado.process import task_id

from app import workers
from app.admission import APP, host_pattern
from app.routes import ROUTES
from app.sockets import open_sessions_by_socket_only
from app.warming import warm_up
from app.wire import open_session
from engine import checks
from engine.cores import usable_cores


def run(
    port: int, address: str, prefix: str, allow_websocket_origin: Sequence[str], num_procs: int, url_file: Path | None
) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    if num_procs != 1 and not hasattr(os, "fork"):
        raise ValueError("--num-procs must be 1 on Windows, which cannot fork. One process computes on every core.")
    num_procs = checks.whole_number("--num-procs", num_procs, 0, 256) or usable_cores()
    hosts = [host_pattern(origin) for origin in allow_websocket_origin]
    _check_address(address, checks.whole_number("--port (or PORT)", port, 0, 65535))
    print("Warming up. The very first start compiles the kernels, and takes up to a minute.", file=sys.stderr)
    warm_up()  # Before forking, so that the processes share the compiled kernels.

    lifeline, parent_end = os.pipe()
    server = make_server(port=port, address=address, prefix=prefix.strip("/"), num_procs=num_procs, allowed_hosts=hosts)
    loop = asyncio.get_event_loop()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: loop.call_soon_threadsafe(loop.stop))
    if task_id() is not None:
        # A forked process stops when its parent does, which closes the pipe.
        os.close(parent_end)
        loop.add_reader(lifeline, loop.stop)
    if not task_id():
        url = f"http://{_local_name(address)}:{server.port}{server.prefix}/"
        if url_file:
            url_file.write_text(url, encoding="utf-8")
        print(f"Lattice Tutor is ready at {url}", flush=True)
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


def _local_name(address: str) -> str:
    """What to call the server in a browser on the same computer."""
    name = {"127.0.0.1": "localhost", "0.0.0.0": "localhost", "": "localhost", "::": "::1"}.get(address, address)
    return f"[{name}]" if ":" in name else name
