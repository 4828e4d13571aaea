"""`lattice-tutor serve`."""

import asyncio
import errno
import os
import secrets
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from panel.io.server import Server, get_server
from tornado.netutil import bind_sockets
from tornado.process import task_id

import lessons
from app.pages import html
from app.server.origins import host_pattern
from app.server.routes import Missing, routes
from app.server.warming import warm_up
from engine._core import checks
from engine._core.cores import usable_cores
from lessons.kit import workers
from lessons.kit.course import Course

LOGIN_PAGE = Path(html.__file__).with_name("templates") / "login.html"  # Panel's own loads its logo from a CDN.


def run(
    course: Path | None,
    port: int,
    address: str,
    prefix: str,
    allow_websocket_origin: Sequence[str],
    num_procs: int,
    url_file: Path | None,
    basic_auth: str | None,
    cookie_secret: str | None,
) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    if num_procs != 1 and not hasattr(os, "fork"):
        raise ValueError("--num-procs must be 1 on Windows, which cannot fork. One process computes on every core.")
    num_procs = checks.whole_number("--num-procs", num_procs, 0, 256) or usable_cores()
    hosts = [host_pattern(origin) for origin in allow_websocket_origin]
    _check_login(basic_auth)
    served = lessons.course(course)
    _check_address(address, checks.whole_number("--port (or PORT)", port, 0, 65535))
    print("Warming up. The very first start compiles the kernels, and takes a minute or two.", file=sys.stderr)
    warm_up(served)  # Before forking, so that the processes share the compiled kernels.

    lifeline, parent_end = os.pipe()
    server = make_server(
        served,
        port=port,
        address=address,
        prefix=prefix.strip("/"),
        num_procs=num_procs,
        allowed_hosts=hosts,
        basic_auth=basic_auth,
        cookie_secret=cookie_secret or secrets.token_urlsafe(32),
    )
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


def make_server(course: Course, **options: Any) -> Server:
    """A Panel server with no app of its own, on which any other address gets the list of lessons."""
    patterns = [*routes(course), (r"/(?!login$|logout$)(.*)", Missing, {"course": course})]
    return get_server(
        {}, extra_patterns=patterns, login_template=str(LOGIN_PAGE), use_index=False, ico_path="none", **options
    )


def _check_login(basic_auth: str | None) -> None:
    """Each of these would otherwise leave the tutor more open than was meant."""
    if os.environ.get("PANEL_OAUTH_PROVIDER"):
        raise ValueError("PANEL_OAUTH_PROVIDER is set, but OAuth needs `panel serve` with the tutor's plugin.")
    if basic_auth == "":
        raise ValueError("--basic-auth (or PANEL_BASIC_AUTH) is empty. Give a password or a JSON file, or omit it.")
    if basic_auth and basic_auth.lower().endswith(".json") and not Path(basic_auth).is_file():
        raise ValueError(f"--basic-auth: there is no file {basic_auth}.")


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
