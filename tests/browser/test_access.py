import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.support.course import COURSE
from tests.support.pages import LAPTOP, PHONE

PAGES = ["", *(lesson.slug for lesson in COURSE), "glossary", "teach"]

OVERFLOWING = """() => [...document.querySelectorAll("main *, header *")]
  .filter((each) => !each.closest("pre, .unseen, .table > div"))
  .filter((each) => each.getBoundingClientRect().right > innerWidth + 0.5)
  .map((each) => each.outerHTML.slice(0, 120))"""


@pytest.mark.parametrize(("theme", "viewport"), [("light", LAPTOP), ("dark", PHONE)])
@pytest.mark.parametrize("path", PAGES)
def test_axe_finds_nothing_serious_and_nothing_is_clipped(visit, path, theme, viewport):
    page = visit(path, wait=path not in ("glossary", "teach"), color_scheme=theme, viewport=viewport)
    page.evaluate(
        """() => {
          for (const each of document.querySelectorAll("main details")) each.open = true;
          for (const each of document.querySelectorAll(".feedback")) each.hidden = false;
        }"""
    )
    assert page.evaluate(OVERFLOWING) == []
    violations = Axe().run(page.page).response["violations"]
    assert [
        (each["id"], each["nodes"][0]["html"]) for each in violations if each["impact"] in ("serious", "critical")
    ] == []


@pytest.mark.parametrize("viewport", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_picture_and_controls_share_the_first_screen(visit, viewport):
    page = visit("glossary", wait=False, viewport=viewport)
    for lesson in COURSE:
        page.open(lesson.slug)
        for selector in (".stage .plot", ".control input[type=range]"):
            box = page.locator(selector).first.bounding_box()
            assert box["y"] + box["height"] < viewport["height"], (lesson.slug, selector)


def test_tab_reaches_everything_with_visible_focus(visit):
    page = visit("cleaning")
    reached = set()
    for _ in range(130):
        page.keyboard.press("Tab")
        name, outline = page.evaluate(
            """() => {
              const focused = document.activeElement;
              const name = focused.name || focused.closest("figure")?.dataset.name || focused.id;
              return [name, focused === document.body || getComputedStyle(focused).outlineWidth === "3px"];
            }"""
        )
        assert outline, name
        reached.add(name)
    assert {"J", "method", "seed", "frame", "speed", "belief", "errors", "reset", "answer", "theme"} <= reached


def test_descriptions_and_tables_follow_the_state(visit):
    page = visit("prior")
    before = page.text_content("#about-ising"), page.text_content("#about-area")
    page.click("[data-name=area] summary")
    page.slide("h", 1)
    assert page.text_content("#about-ising") != before[0] and page.text_content("#about-area") != before[1]
    rows = page.locator("[data-name=area] table").first.locator("tr")
    assert rows.count() == 82 and float(rows.last.locator("td").last.inner_text()) > 99


def test_the_theme_is_kept_and_reaches_the_plots(visit):
    page = visit("llr", color_scheme="light")
    light = page.drawing(".stage .canvas")
    page.click("#theme")
    page.settle()
    assert page.drawing(".stage .canvas") != light
    page.open("glossary", wait=False)
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 31)"


def test_a_first_visit_is_light(visit):
    assert 350_000 < visit("prior").bytes_transferred() <= 550_000
