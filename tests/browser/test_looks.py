"""Themes, high contrast, translators, and plots that start out of sight."""

import io

import pytest
from PIL import Image

from app.pages import assets
from tests.support.course import COURSE
from tests.support.pages import CANVASES, DRAWING

LIGHT, DARK = "rgb(255, 255, 255)", "rgb(20, 24, 31)"
BACKGROUND = "getComputedStyle(document.body).backgroundColor"
SAVED_THEME = "localStorage['lattice-tutor:theme']"

TRANSLATABLE = """() => [...document.querySelectorAll("math, code, [data-number], .position, output")]
  .filter((each) => !each.closest("[translate=no]:not(math *)"))
  .map((each) => each.outerHTML.slice(0, 80))"""
MISFITS = f"""() => {{
  const boxes = [...document.querySelectorAll(".canvas")].map((each) => each.getBoundingClientRect());
  return ({CANVASES})(".canvas").filter((canvas, index) => {{
    const {{ width, height }} = boxes[index];
    return !canvas || width < 100 || Math.abs(canvas.width - width) > 1 || Math.abs(canvas.height - height) > 1;
  }}).length;
}}"""


@pytest.mark.parametrize(
    ("query", "system", "saved", "expected"),
    [
        ("", "dark", "", DARK),
        ("", "dark", "light", LIGHT),
        ("theme=light", "dark", "dark", LIGHT),
        ("theme=dark", "light", "", DARK),
        ("embed=1", "dark", "dark", LIGHT),
        ("embed=1&theme=dark", "light", "light", DARK),
    ],
)
def test_the_links_theme_comes_first_from_the_first_paint_and_is_not_saved(visit, query, system, saved, expected):
    page = visit("glossary", wait=False, color_scheme=system)
    stored = f'"{saved}"' if saved else None
    page.evaluate(f"(theme) => theme && ({SAVED_THEME} = theme)", stored)
    page.route("**/site.js", lambda route: route.abort())  # Modules run after the first paint.
    assert page.open(f"llr?parts=questions&{query}", wait=False).evaluate(BACKGROUND) == expected
    page.unroute("**/site.js")
    page.reload()
    assert (page.evaluate(BACKGROUND), page.evaluate(SAVED_THEME)) == (expected, stored)


def test_the_page_follows_the_system_until_the_student_chooses(visit):
    page = visit("glossary", wait=False, color_scheme="light")
    page.emulate_media(color_scheme="dark")
    page.wait_for_selector("#theme[aria-pressed=true]")
    assert page.evaluate(BACKGROUND) == DARK
    page.open("llr?parts=questions&theme=dark", wait=False).click("#theme")
    assert (page.evaluate(BACKGROUND), page.evaluate(SAVED_THEME)) == (LIGHT, '"light"')


@pytest.mark.parametrize("feature", ["light-dark(", "color-mix(", "OffscreenCanvas", "withResolvers"])
def test_our_files_use_nothing_that_safari_16_lacks(feature):
    ours = assets.FILES.keys() - assets.LIBRARIES.keys()
    assert [name for name in ours if feature.encode() in assets.asset(name).body] == []


def test_legends_and_neighbours_keep_their_colours_in_high_contrast(visit):
    def colours(**options):
        page = visit("prior", color_scheme="dark", **options)
        keys = page.locator("[data-name=ising] .legend i, .neighbours button").all()
        images = [Image.open(io.BytesIO(key.screenshot())).convert("RGB") for key in keys]
        return [max(image.getcolors(10_000))[1] for image in images]

    usual = colours()
    assert colours(forced_colors="active") == usual and len(set(usual[:2])) == len(set(usual[2:])) == 2


def test_a_translator_is_kept_from_formulas_code_and_numbers_but_not_from_the_text(visit):
    page = visit("glossary", wait=False)
    page.route("**/vendor/*", lambda route: route.abort())  # The marks need no session.
    page.route("**/js/page.js", lambda route: route.abort())
    for path in ("", "glossary", *(lesson.slug for lesson in COURSE)):
        page.open(path, wait=False)
        assert page.locator("math").count() and page.evaluate(TRANSLATABLE) == [], path
        assert page.evaluate("[...document.querySelectorAll('h1, p, legend')].every((each) => each.translate)")


@pytest.mark.parametrize("cover", ["<details><summary>Open</summary>{}</details>", "<div hidden>{}</div>"])
def test_plots_that_start_out_of_sight_fit_when_shown(visit, server, cover):
    shown = visit("cleaning?embed=1", viewport={"width": 1200, "height": 700})
    page = visit("glossary", wait=False)
    page.set_content(cover.format(f'<iframe src="{server.url}cleaning?embed=1" width="1200" height="700"></iframe>'))
    lesson = page.frames[1]
    lesson.wait_for_function(
        "document.body.dataset.busy === 'false' && !document.querySelector('.canvas:empty')", polling=50
    )
    page.evaluate("Object.assign(document.body.firstChild, { open: true, hidden: false })")
    lesson.wait_for_function(f"!({MISFITS})()")
    lesson.wait_for_function(
        f"(expected) => ({DRAWING})('.picture .canvas').join() === expected",
        arg=",".join(shown.drawing(".picture .canvas")),
    )
