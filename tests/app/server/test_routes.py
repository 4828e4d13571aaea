import gzip
import json
import re

import pytest

import engine
from tests.support.course import COURSE
from tests.support.servers import fetch, handshake


def test_every_page_has_its_text_without_a_socket(server):
    for lesson in COURSE:
        with fetch(server.url + lesson.slug) as response:
            page = response.read().decode()
        assert "What you will learn" in page and "<math" in page and "Set-Cookie" not in response.headers


def test_scripts_are_compressed_and_cacheable(server):
    path = re.search(r'src="(assets/\w+/vendor/bokeh\.js)"', fetch(server.url + "prior").read().decode())[1]
    response = fetch(server.url + path, headers={"Accept-Encoding": "gzip"})
    assert "immutable" in response.headers["Cache-Control"]
    assert gzip.decompress(response.read()) == fetch(server.url + path).read()


@pytest.mark.parametrize(
    "path",
    [
        "admin",
        "live",
        "live/autoload.js",
        "app/cli.py",
        "assets/0123456789ab/__init__.py",
        "assets/0123456789ab/../../app/cli.py",
        "files/prior/lesson.py",
        "static/js/bokeh.js",
    ],
)
def test_no_admin_page_and_no_source_is_served(server, path):
    response = fetch(server.url + path)
    assert response.status == 404 and b"Traceback" not in response.read()


def test_a_bad_value_in_a_link_stays_text(server):
    page = fetch(server.url + "prior?J=%3C/script%3E%3Cb%3E&%3Ci%3E=1&method=%FF").read().decode()
    assert "&lt;/script&gt;&lt;b&gt;" in page and "<b>" not in page and "<i>" not in page


@pytest.mark.parametrize(
    ("origin", "status"), [(None, 200), ("http://elsewhere.test", 403), ("http://localhost:1", 403), ("null", 403)]
)
def test_only_known_origins_get_a_socket(server, origin, status):
    headers = {"Origin": origin or server.url.rstrip("/")}
    response = fetch(server.url + "socket/prior", headers=headers)
    assert response.status == status and bool(json.load(response)["problem"]) == (status != 200)
    assert handshake(server.url + "socket/prior", headers) == (101 if status == 200 else status)


def test_downloads_follow_the_link_and_refuse_a_bad_one(server):
    [masks] = engine.read_masks([("mask.csv", fetch(server.url + "files/prior/mask.csv?n1=5&n2=9&seed=3").read())])
    assert (masks[0] == engine.sample_prior(engine.IsingPrior(0.44, -0.01), (5, 9), 80, 3)[-1]).all()
    refusal = fetch(server.url + "files/prior/masks.npz?n1=9999")
    assert refusal.status == 400 and b"from 1 to 256" in refusal.read()


@pytest.mark.parametrize(("form", "count"), [("npz", 100), ("mat", 100), ("csv", 1), ("png", 1)])
def test_the_sample_files_can_be_read(server, form, count):
    [masks] = engine.read_masks([(form, fetch(f"{server.url}files/calibration/sample.{form}").read())])
    assert masks.shape == (count, 48, 64)
