"""A lesson in Chromium, seen and handled as a student would."""

import csv
import io
import time
from urllib.parse import parse_qs, urlsplit

import numpy as np

LAPTOP, PHONE = {"width": 1366, "height": 768}, {"width": 375, "height": 740}

CLIPBOARD = {"permissions": ["clipboard-read", "clipboard-write"]}

# The pixels of every plot, which Bokeh keeps in shadow roots.
CANVASES = """(selector) => {
  const within = (node) => [node.shadowRoot, ...node.children].filter(Boolean)
    .flatMap((child) => child.tagName === "CANVAS" ? [child] : within(child));
  return [...document.querySelectorAll(selector)].map((plot) => within(plot)[0]);
}"""
# What is visible of each plot, and where the picked cell is outlined.
DRAWING = f"""(selector) => ({CANVASES})(selector).map((canvas) => {{
  const copy = Object.assign(document.createElement("canvas"), {{ width: canvas.width, height: canvas.height }});
  copy.getContext("2d").drawImage(canvas, -1, -1);
  return copy.toDataURL();
}}).concat([...document.querySelectorAll(".outline")].map((each) => each.style.top + each.style.left))"""
CELL_COLOURS = f"""([name, rows, columns]) => {{
  const [canvas] = ({CANVASES})(`[data-name=${{name}}] .canvas`);
  const {{data, width, height}} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const middles = (count, pixels) => Array.from({{length: count}}, (_, at) => Math.floor((at + 0.5) * pixels / count));
  return middles(rows, height).map((y) => middles(columns, width).map((x) => data[4 * (y * width + x)]));
}}"""
PAINTED = """async () => {
  for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
}"""


def table(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


class LessonPage:
    def __init__(self, browser, url, script="", **options):
        self.url, self.faults = url, []
        self.context = browser.new_context(**{"viewport": LAPTOP, "reduced_motion": "reduce"} | options)
        self.context.set_default_timeout(90_000)
        self.context.add_init_script(script)
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.faults.append(error.stack))
        self.page.on("request", self._check_origin)

    def __getattr__(self, name):
        return getattr(self.page, name)

    def _check_origin(self, request):
        own = urlsplit(request.frame.url if request.frame.url.startswith("http") else request.url).netloc
        if (
            request.url.startswith("http")
            and not request.is_navigation_request()
            and urlsplit(request.url).netloc not in (own, urlsplit(self.url).netloc)
        ):
            self.faults.append(f"a request left the origin: {request.url}")

    def open(self, path, wait=True):
        self.page.goto(path if "://" in path else self.url + path)
        if wait:
            self.page.wait_for_selector("#demo-main .stage figure.drawn")
            self.settle()
        return self

    def settle(self, studies=False):
        self.page.wait_for_selector("body[data-busy=false]" + "[data-streaming=false]" * studies)
        self.page.evaluate(PAINTED)

    def slide(self, key, value):
        self.page.locator(f"input[type=range][name={key}]").fill(f"{value:g}")
        self.settle()

    def type_in(self, key, text):
        box = self.page.locator(f"[data-key={key}] input[type=text]")
        box.fill(text)
        box.press("Enter")
        self.settle()

    def swipe(self, points, rest=0):
        """One finger, which rests for some milliseconds before it moves."""
        touch = self.context.new_cdp_session(self.page)
        start = time.time()
        for index, (x, y) in enumerate(points):
            kind, seconds = ("touchMove", rest / 1000 + index / 60) if index else ("touchStart", 0)
            event = {"type": kind, "touchPoints": [{"x": x, "y": y}], "timestamp": start + seconds}
            touch.send("Input.dispatchTouchEvent", event)
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": [], "timestamp": start + seconds})

    def clipboard(self, button):
        self.page.evaluate("navigator.clipboard.writeText('')")
        self.page.get_by_role("button", name=button).dispatch_event("click")  # As on iOS, the focus stays put.
        for _ in range(600):
            if text := self.page.evaluate("navigator.clipboard.readText()"):
                return text
            self.page.wait_for_timeout(50)
        raise AssertionError(f"{button} copied nothing")

    def drawing(self, selector=".canvas"):
        return self.page.evaluate(DRAWING, selector)

    def mask(self, name, shape):
        """The mask on the screen, read from the pixel in the middle of each cell."""
        return (np.array(self.page.evaluate(CELL_COLOURS, [name, *shape])) > 128).astype(np.uint8)

    def number(self, name):
        return self.page.locator(f"[data-number={name}]").first.text_content()

    def query(self):
        self.page.wait_for_timeout(400)  # The address is written at most every 350 ms.
        return {
            key: values[-1] for key, values in parse_qs(urlsplit(self.page.evaluate("location.href")).query).items()
        }

    def bytes_transferred(self):
        entries = "[...performance.getEntriesByType('navigation'), ...performance.getEntriesByType('resource')]"
        return self.page.evaluate(f"{entries}.reduce((sum, each) => sum + each.transferSize, 0)")

    def download(self, label):
        with self.page.expect_download() as event:
            self.page.get_by_text(label, exact=True).click()
        return event.value.path().read_bytes()
