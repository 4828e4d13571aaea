"""Each lesson's main demo in Firefox and WebKit, judged by the pixels on the screen. WebKit needs a display."""

import io
import json
import os
import time
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pytest
from PIL import Image, ImageColor
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By

from lessons.kit.pictures import Picture
from tests.support.course import LESSONS
from tests.support.pages import LAPTOP
from tests.support.results import Shown
from tests.support.servers import free_port, nginx, require

# Few realisations, so that the long runs end at once.
QUICK = {
    "free-energy": {"realisations": 10},
    "information-rate": {"realisations": 10, "size": 10},
    "shaping": {"realisations": 10},
}
BOX = """const box = document.querySelector(`[data-name=${arguments[0]}] .plot`).getBoundingClientRect();
return [box.left, box.top, box.right, box.bottom]"""
NUMBERS = """return [...document.querySelectorAll("#demo-main [data-number]")]
  .map((place) => [place.dataset.number, place.textContent])"""
# WebKit's driver can neither read the console nor run a script first, so a proxy puts this at the top of each page.
WATCH = """<script>
  window.faults = [];
  addEventListener("error", (event) => faults.push(event.message ?? event.target.outerHTML), true);
  addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
  console.error = (...words) => faults.push(words.join(" "));
</script>"""
PROXY = """server {{
  listen 127.0.0.1:{port};
  access_log off;
  location / {{
    proxy_pass {tutor};
    proxy_http_version 1.1;
    proxy_set_header Host $http_host;
    proxy_set_header Upgrade $http_upgrade;
    proxy_set_header Connection upgrade;
    proxy_set_header Accept-Encoding "";
    sub_filter '<meta charset="utf-8">' '<meta charset="utf-8">{watch}';
  }}
}}"""


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = require("firefox-esr", "firefox")
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)  # It reaches nothing but the test's own server.
    return webdriver.Firefox(options, webdriver.FirefoxService(require("geckodriver")))


def webkit():
    assert "DISPLAY" in os.environ, "WebKit needs a display. Run the tests under xvfb-run."
    service = webdriver.WebKitGTKService(require("WebKitWebDriver"))
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
    options.add_argument("--automation")
    return webdriver.WebKitGTK(options, service)


class Window:
    def __init__(self, driver, url):
        self.driver, self.url = driver, url

    def open(self, path):
        self.driver.get(self.url + path)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def pixels(self, figures):
        """Each figure, cut from one screenshot. WebKit's screenshots of single elements lack their canvases."""
        screen = Image.open(io.BytesIO(self.driver.get_screenshot_as_png())).convert("RGB")
        return [np.array(screen.crop(self.driver.execute_script(BOX, figure.name)), int) for figure in figures]

    def faults(self):
        return self.driver.execute_script("return faults")


@pytest.fixture(scope="module", params=[firefox, webkit])
def window(request, server, tmp_path_factory):
    port = free_port()
    site = PROXY.format(port=port, tutor=server.url, watch=WATCH)
    with nginx(site, tmp_path_factory.mktemp("proxy"), f"http://127.0.0.1:{port}/") as proxy, request.param() as driver:
        driver.set_window_size(LAPTOP["width"], 960)
        yield Window(driver, proxy.url)


def eventually(check, *arguments):
    """Pages play at their own pace, so a check fails only if it still does after a minute."""
    deadline = time.monotonic() + 60
    while True:
        try:
            return check(*arguments)
        except AssertionError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)


def assert_picture(pixels, picture, shown):
    scale, last = picture.scale, shown.run.frames(picture.name)[-1].astype(float)
    levels = np.rint(255 * (last if scale.binary else np.interp(last, (scale.low, scale.high), (0, 1)))).astype(int)
    palette = np.array([ImageColor.getrgb(colour) for colour in picture.scale.palette])
    expected = palette[levels * len(palette) // 256]
    middles = [
        ((np.arange(cells) + 0.5) * side / cells).astype(int)
        for cells, side in zip(levels.shape, pixels.shape, strict=False)
    ]
    is_right = np.abs(pixels[np.ix_(*middles)] - expected).max(axis=-1) <= 12
    if len(crosses := shown.run.crosses(picture.name)):
        is_right |= crosses[-1]
    if cell := shown.run.outline(picture.name):  # The outline lies over the cell's neighbours.
        rows, columns = np.indices(levels.shape)
        is_right |= np.maximum(abs(rows - cell.row), abs(columns - cell.column)) == 1
    assert is_right.all(), f"{picture.name}: {np.sum(~is_right)} of {is_right.size} cells have the wrong colour"


def assert_chart(pixels, chart):
    colours = {ImageColor.getrgb(layer.colour) for layer in chart.layers}
    vivid = [colour for colour in colours if np.ptp(colour) > 80]  # A grey could come from the axes.
    inked = sum((np.abs(pixels - colour).max(axis=-1) <= 24).sum() for colour in vivid)
    assert inked > 50, f"{chart.name} shows none of its curves"


def assert_shows(window, shown):
    """The main demo has played to its end, and has the engine's numbers and pictures."""
    on_page = [(name, text) for name, text in window.driver.execute_script(NUMBERS) if shown.texts(name)]
    assert on_page and on_page == [(name, shown.text(name)) for name, _ in on_page]
    stage = shown.lesson.demos["main"].stage
    if not all(isinstance(figure, Picture) for figure in stage):  # A chart changes until its long run ends.
        assert window.find("body").get_attribute("data-streaming") == "false"
    screenshots = window.pixels(stage)
    for figure, pixels in zip(stage, screenshots, strict=True):
        if isinstance(figure, Picture):
            assert_picture(pixels, figure, shown)
        else:
            assert_chart(pixels, figure)
    return screenshots


@pytest.mark.parametrize("slug", LESSONS)
def test_the_main_demo_shows_the_engines_results_and_follows_a_slider(window, slug):
    values = QUICK.get(slug, {})
    window.open(f"{slug.removeprefix('home')}?{urlencode(values)}")
    before = eventually(assert_shows, window, Shown(slug, **values))

    slider = window.find("#demo-main .controls [type=range]")
    slider.send_keys(Keys.ARROW_RIGHT * 3)
    moved = {slider.get_attribute("name"): json.loads(slider.get_attribute("value"))}
    after = eventually(assert_shows, window, Shown(slug, **values | moved))

    assert not all(map(np.array_equal, before, after))
    assert window.faults() == []


def assert_fault_seen(window):
    assert any("planted" in fault for fault in window.faults())


@pytest.mark.parametrize("fault", ["null.planted", "Promise.reject(new Error('planted'))", "console.error('planted')"])
def test_a_script_error_would_be_seen(window, fault):
    window.open("glossary")
    window.driver.execute_script(
        "document.body.append(Object.assign(document.createElement('script'), {text: arguments[0]}))", fault
    )
    eventually(assert_fault_seen, window)
