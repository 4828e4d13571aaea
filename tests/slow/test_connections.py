"""Host names, cut connections, restarts and replicas, each with a real server and a real browser."""

import re
import shlex
from urllib.parse import urlsplit

import psutil
import pytest

import engine
from tests.support import servers
from tests.support.cables import Cable
from tests.support.course import COURSE
from tests.support.servers import ROOT, Server, fetch, free_port


def assert_follows(page, J):
    page.slide("J", J)
    assert (page.mask("ising", (32, 32)) == engine.sample_prior(engine.IsingPrior(J, 0.02), (32, 32), 80, 9)[-1]).all()


def open_mid_lesson(visit, url):
    page = visit("prior?seed=9", url=url)
    page.slide("h", 0.02)
    return page


def test_both_loopback_names_work_and_another_is_told_the_flag(server, visit):
    assert_follows(open_mid_lesson(visit, server.url.replace("127.0.0.1", "localhost")), 0.3)
    page = visit("prior", url=server.url.replace("127.0.0.1", "tutor.test"), wait=False)
    page.get_by_text(f"--allow-websocket-origin tutor.test:{urlsplit(server.url).port}").wait_for()


@pytest.mark.parametrize("seconds", [5, 60])
def test_after_a_cut_the_page_says_so_and_comes_back(server, visit, seconds):
    cable = Cable(server.url)
    page = open_mid_lesson(visit, cable.url)
    cable.is_cut = True
    page.locator("input[name=J]").fill("0.3")
    page.wait_for_timeout(1000 * seconds)
    assert "econnect" in page.inner_text("#connection")
    cable.is_cut = False
    page.wait_for_selector("#connection", state="hidden")
    page.locator("#code", has_text="coupling=0.3, field=0.02").wait_for(state="attached")
    assert_follows(page, 0.35)


def test_the_readmes_panel_serve_line_survives_a_restart(visit):
    [line] = re.findall(
        r"^\.venv/bin/(panel serve .*)$", (ROOT / "README.md").read_text(encoding="utf-8"), re.MULTILINE
    )
    program, *words = shlex.split(line)
    port = free_port()
    command = [servers.BIN / program, *words, "--port", port]
    with Server(command, f"http://127.0.0.1:{port}/", cwd=ROOT) as server:
        for path in ("", "glossary", "teach", *(lesson.slug for lesson in COURSE)):
            assert fetch(server.url + path).status == 200
        for path in ("admin", "components/app.cli/main/__file__/app/cli.py"):
            assert fetch(server.url + path).status >= 400
        page, uploader = open_mid_lesson(visit, server.url), visit("calibration", url=server.url)
        masks = engine.write_masks(engine.draw_masks(engine.IsingPrior(0.2, 0), (16, 16), 7, 1), "npz")
        uploader.set_input_files(
            "input[type=file]", {"name": "mine.npz", "mimeType": "application/zip", "buffer": masks}
        )
        uploader.get_by_text("7 of 16 × 16").first.wait_for()
        server.stop()
        page.get_by_text("Reconnecting").wait_for()
        page.wait_for_timeout(3000)
        server.start()
        assert_follows(page, 0.3)
        uploader.wait_for_selector("#connection", state="hidden")
        uploader.type_in("seed", "2")
        assert uploader.number("trace").startswith("7 of 16 × 16") and page.locator("#connection").is_hidden()


def test_two_processes_under_a_prefix_stop_cleanly(visit):
    with servers.tutor("--num-procs", 2, prefix="/course/tutor") as server:
        children = psutil.Process(server.process.pid).children()
        assert fetch(server.url.rstrip("/") + "?J=0.5").url == server.url + "?J=0.5"
        assert fetch(server.url + "prior/?J=0.5").url == server.url + "prior?J=0.5"
        busy = [visit("information-rate", url=server.url) for _ in range(3)]
        assert_follows(open_mid_lesson(visit, server.url), 0.3)
        for page in busy:
            page.wait_for_function("document.querySelector('progress').value > 0")
        assert server.stop() == 0
        for _ in range(100):
            page.wait_for_timeout(100)
            if not (running := [child for child in children if child.is_running() and child.status() != "zombie"]):
                break
        assert len(children) == 2 and running == [] and "Traceback" not in server.output()


def test_replicas_behind_the_documented_nginx(visit, tmp_path):
    port = free_port()
    settings = {"LATTICE_TUTOR_HOST": f"http://tutor.test:{port}/course/tutor", "LATTICE_TUTOR_SESSIONS": "1"}
    replicas = [servers.tutor(**settings) for _ in range(2)]
    # The documented file, with nothing changed but the three addresses.
    site = (ROOT / "docs/replicas/nginx.conf").read_text().replace("listen 8080", f"listen 127.0.0.1:{port}")
    for number, replica in enumerate(replicas, 1):
        site = site.replace(f"tutor-{number}:5006", urlsplit(replica.url).netloc)
    proxy = servers.nginx(site, tmp_path, f"http://127.0.0.1:{port}/course/tutor/")

    with replicas[0], replicas[1], proxy:
        assert fetch(proxy.url + "prior", headers={"Accept-Encoding": "gzip"}).headers["Content-Encoding"] == "gzip"
        public = proxy.url.replace("127.0.0.1", "tutor.test")
        tour = visit(public.rstrip("/"), url=public)
        for lesson in COURSE:
            tour.open(f"{lesson.slug}/")
        tour.page.close()

        page = open_mid_lesson(visit, public)
        [holder] = [
            each
            for each in replicas
            if any(
                link.raddr and link.status == "ESTABLISHED"
                for link in psutil.Process(each.process.pid).net_connections()
            )
        ]
        # The other replica's one seat is found. Then the class is full, which is not the same as dead.
        second = open_mid_lesson(visit, public)
        for _ in range(3):
            assert b"busy" in fetch(proxy.url + "socket/prior").read()
            assert fetch(proxy.url + "prior").status == 200
        second.page.close()

        assert holder.stop() == 0
        assert_follows(page, 0.3)
        assert page.query()["seed"] == "9" and page.locator("#connection").is_hidden()
