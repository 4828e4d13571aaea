import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.hosts import BLOCK_STORAGE, LISTENER


@pytest.fixture
def course_page(tmp_path, visit):
    site = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=site.serve_forever, daemon=True).start()

    def publish(body, host="", **options):
        (tmp_path / "index.html").write_text(f"<!doctype html>{LISTENER.replace('HOST', repr(host))}{body}")
        return visit(f"http://course.test:{site.server_port}/", wait=False, **{"script": BLOCK_STORAGE} | options)

    yield publish
    site.shutdown()
