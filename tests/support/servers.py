"""Real servers on loopback, for tests and benchmarks."""

import http.client
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def fetch(url, **options):
    """The response, whatever its status."""
    try:
        return urllib.request.urlopen(urllib.request.Request(url, **options), timeout=60)
    except urllib.error.HTTPError as error:
        return error


def handshake(url, headers):
    """The status with which a server answers the opening of a WebSocket."""
    address = urlsplit(url)
    upgrade = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": "13"}
    with closing(http.client.HTTPConnection(address.netloc, timeout=60)) as connection:
        connection.request("GET", address.path, headers=upgrade | {"Sec-WebSocket-Key": "A" * 22 + "=="} | headers)
        return connection.getresponse().status


def require(*names):
    """The path of the first of these programs. A missing one fails the test; it is never a skip."""
    found = [shutil.which(name, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin") for name in names]
    assert any(found), f"The tests need {names[0]} on PATH. Install it, or see docs/architecture.md."
    return next(filter(None, found))


class Server:
    def __init__(self, command, url, probe="health", **options):
        self.command, self.url, self.probe, self.options = ([str(word) for word in command], url, probe, options)

    def start(self):
        self.log = tempfile.TemporaryFile("w+")  # noqa: SIM115
        self.process = subprocess.Popen(self.command, stdout=self.log, stderr=subprocess.STDOUT, **self.options)
        deadline = time.monotonic() + 300
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), fetch(self.url + self.probe) as response:
                if response.status == 200:
                    return self
            time.sleep(0.05)
        self.stop()
        raise AssertionError(f"{self.command} did not start:\n{self.output()}")

    def stop(self):
        self.process.terminate()
        return self.process.wait(20)

    def output(self):
        self.log.seek(0)
        return self.log.read()

    __enter__ = start

    def __exit__(self, *_):
        self.stop()


def tutor(*flags, prefix="", **environment):
    port = free_port()
    command = [BIN / "lattice-tutor", "serve", "--port", port, "--prefix", prefix, *flags]
    return Server(command, f"http://127.0.0.1:{port}{prefix}/", env=os.environ | environment, cwd=tempfile.gettempdir())


def nginx(site, folder, url):
    """nginx with this site's configuration, and all of its own files in the folder."""
    paths = "".join(
        f"{kind}_temp_path {folder}/{kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    user = "user root;" if os.geteuid() == 0 else ""  # Its workers must reach the folder.
    process = f"{user} daemon off; worker_processes 4; pid {folder}/pid;"
    (folder / "nginx.conf").write_text(f"{process} events {{}} http {{ {paths}\n{site} }}")
    return Server([require("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"], url)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    path = os.environ.get("CHROMIUM") or require("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        # Names under .test stand for a course site and for a public host name.
        yield playwright.chromium.launch(executable_path=path, args=["--host-resolver-rules=MAP *.test 127.0.0.1"])
