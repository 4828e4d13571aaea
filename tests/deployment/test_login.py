"""The tutor beside other Panel apps, and behind Panel's login."""

import http.client
import json
import re
from contextlib import closing
from urllib.parse import urlencode, urlsplit

import pytest

from app import cli
from tests.support import servers
from tests.support.servers import BIN, ROOT, Server, fetch, free_port, handshake

GUARDED = ["", "prior", "prior/", "teach", "glossary", "embed.js", "plots/prior.json", "files/prior/mask.csv"]
SETUP = "import panel as pn\npn.config.authorize_callback = lambda info: info['user'] != 'visitor'\n"


def ask(url, cookie="", form=None):
    """The response itself, and not that of the page to which it redirects."""
    address = urlsplit(url)
    headers = {"Cookie": cookie, "Content-Type": "application/x-www-form-urlencoded"}
    with closing(http.client.HTTPConnection(address.netloc, timeout=60)) as connection:
        connection.request("POST" if form else "GET", address.path, form and urlencode(form), headers)
        return connection.getresponse()


def log_in(url, name, password):
    cookies = ask(url + "login", form={"username": name, "password": password}).headers.get_all("Set-Cookie") or []
    return "; ".join(cookie.partition(";")[0] for cookie in cookies)


def assert_guarded(url):
    cookie = log_in(url, "student", "Secret")
    page = fetch(url + "prior", headers={"Cookie": cookie}).read().decode()
    for path in (*GUARDED, re.search(r'src="(assets/[^"]+)"', page)[1]):
        assert "login" in ask(url + path).headers["Location"], path
        assert "login" not in ask(url + path, cookie).headers.get("Location", ""), path
        assert "public" not in ask(url + path, cookie).headers.get("Cache-Control", ""), path
    assert handshake(url + "socket/prior", {}) == 403 and "log in" in json.load(fetch(url + "socket/prior"))["problem"]
    assert handshake(url + "socket/prior", {"Cookie": log_in(url, "student", "wrong")}) == 403
    assert handshake(url + "socket/prior", {"Cookie": cookie}) == 101
    assert ask(url + "health").status == 200


def test_under_panel_serve_neighbours_are_untouched_and_the_login_guards_all(tmp_path):
    (tmp_path / "neighbour.py").write_text("import panel as pn\npn.pane.Str('next door').servable(title='Next door')")
    (tmp_path / "setup.py").write_text(SETUP)
    (tmp_path / "notes.txt").write_text("notes")
    port = free_port()
    command = [BIN / "panel", "serve", ROOT / "app/live.py", "neighbour.py", "--plugins", "app.plugin"]
    command += ["--address", "127.0.0.1", "--port", port, "--static-dirs", f"assets={tmp_path}", "--setup", "setup.py"]
    command += ["--basic-auth", "Secret", "--cookie-secret", "for-this-test"]
    with Server(command, f"http://127.0.0.1:{port}/", cwd=tmp_path) as server:
        url = server.url
        cookie = {"Cookie": log_in(url, "student", "Secret")}
        assert b"Next door" in fetch(url + "neighbour", headers=cookie).read()
        assert fetch(url + "assets/notes.txt", headers=cookie).read() == b"notes"
        assert ask(url + "static/js/bokeh.min.js").status == ask(url + "login").status == 200
        assert_guarded(url)
        unauthorised = log_in(url, "visitor", "Secret")
        assert ask(url + "prior", unauthorised).status == 403
        assert handshake(url + "socket/prior", {"Cookie": unauthorised}) == 403


def test_a_student_logs_in_and_arrives_at_the_link(visit, tmp_path):
    (tmp_path / "users.json").write_text('{"student": "Secret"}')
    with servers.tutor("--basic-auth", tmp_path / "users.json", prefix="/course") as server:
        assert_guarded(server.url)
        assert ask(server.url + "static/js/bokeh.min.js").status == 302
        page = visit("llr?T=0.5", url=server.url, wait=False)
        for password in ("guess", "Secret"):
            assert page.get_by_role("alert").count() == (password == "Secret")
            page.get_by_label("Name").fill("student")
            page.get_by_label("Password").fill(password)
            page.get_by_role("button", name="Log in").click()
            page.wait_for_load_state()
        page.locator("[data-number=chance]", has_text="0.267").first.wait_for()
    assert "Traceback" not in server.output()


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("PANEL_BASIC_AUTH", "absent.json", "no file absent.json"),
        ("PANEL_BASIC_AUTH", "", "is empty"),
        ("PANEL_OAUTH_PROVIDER", "github", "OAuth needs `panel serve`"),
    ],
)
def test_a_login_that_would_not_hold_is_refused(monkeypatch, capsys, variable, value, cause):
    monkeypatch.setenv(variable, value)
    assert cli.main(["serve"]) == 2 and cause in capsys.readouterr().err
