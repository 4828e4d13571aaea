"""Lessons as Panel components, beside the served page."""

import re
from html import unescape
from urllib.parse import urlencode

import panel as pn
import pytest

import lessons
from tests.support.course import COURSE
from tests.support.servers import ROOT
from tests.support.views import canvas, in_a_loop, panel_serve, pixels, settled, slide, wait_until

SMALL = {"realisations": 10, "size": 8, "n1": 8, "n2": 9, "paths": 1, "rounds": 1, "seed": 3}
NUMBERS = "(places) => places.map((place) => [place.dataset.number, place.textContent])"


@pytest.mark.parametrize("lesson", COURSE, ids=lambda lesson: lesson.slug)
def test_the_page_run_and_show_give_the_same_numbers(visit, lesson):
    keys = {key: value for key, value in SMALL.items() if key in lesson.linkable}
    page = visit(f"{lesson.slug}?{urlencode(keys)}")
    expected = lessons.run(lesson.slug, **keys).numbers

    async def shown():
        view = await settled(lessons.show(lesson.slug, text=True, **keys))
        html = "".join(pane.object for pane in view.__panel__().select(pn.pane.HTML))
        return [(name, unescape(text)) for name, text in re.findall(r'data-number="(\w+)">([^<]*)', html)]

    in_view = in_a_loop(shown)()
    page.settle(studies=True)
    for numbers in (page.locator("[data-number]").evaluate_all(NUMBERS), in_view):
        assert len(numbers) > 1 and [text for _, text in numbers] == [expected[name] for name, _ in numbers]


def test_two_lessons_in_an_app_whose_folder_has_its_own_app_and_static(visit, tmp_path):
    docs = (ROOT / "docs/notebooks.md").read_text("utf-8")
    (tmp_path / "app.py").write_text(re.search(r"```python\n(import panel.*?)```", docs, re.DOTALL)[1])
    (tmp_path / "static").mkdir()
    (tmp_path / "static/__init__.py").write_text("raise ImportError('not the tutor')")
    with panel_serve("app.py", cwd=tmp_path) as server:
        page = visit("app", url=server.url, wait=False, viewport={"width": 1300, "height": 2600})
        page.get_by_text("Sweep 8 of 8").wait_for(timeout=90_000)
        for share in (0.05, 0.6):
            slide(page, "Coupling J", share)
            J = float(page.locator(".bk-slider-value").first.inner_text())
            for name, run in (("share", lessons.run("prior", J=J)), ("wrong", lessons.run("cleaning", J=J))):
                page.locator(f"[data-number={name}]", has_text=run.numbers[name]).first.wait_for()
    assert "Traceback" not in server.output()


def test_live_with_no_plugin_and_its_seats(visit):
    quick_to_forget = ("--check-unused-sessions", 200, "--unused-session-lifetime", 8000)
    with panel_serve("app/live.py", *quick_to_forget, LATTICE_TUTOR_SESSIONS="1") as server:
        page = visit("live?lesson=cleaning&J=7&snr_db=3", server.url, wait=False)
        page.get_by_text("J = “7” was not used").wait_for()
        page.get_by_text("Sweep 8 of 8").wait_for()
        late = visit("live", server.url, wait=False)
        late.get_by_text("The server is busy").wait_for()

        belief = canvas(page, 2)
        side = belief.bounding_box()["width"]
        page.locator(".bk-Figure").nth(2).click(position={"x": side * 4.5 / 32, "y": side * 1.5 / 32})
        wait_until(page, lambda: page.query() == {"lesson": "cleaning", "snr_db": "3.0", "antenna": "2,5"})

        page.get_by_role("button", name="Paint my own").click()
        page.get_by_role("button", name="Undo").wait_for()
        page.get_by_text("Drag on the left picture").wait_for()
        page.wait_for_timeout(500)
        blank, box = pixels(page, 0), canvas(page, 0).bounding_box()
        page.mouse.move(box["x"] + 30, box["y"] + 30)
        page.mouse.down()
        page.mouse.move(box["x"] + 120, box["y"] + 60, steps=6)
        page.mouse.up()
        wait_until(page, lambda: "painting" in page.query() and pixels(page, 0) != blank)

        page.get_by_label("Lesson").select_option(label="1. " + COURSE[0].notes.title)
        wait_until(page, lambda: list(page.query()) == ["lesson"])
        page.get_by_role("heading", name=COURSE[0].notes.title).wait_for()
        page.goto("about:blank")

        def has_a_seat():
            late.reload()
            return "busy" not in late.get_by_text(re.compile("The server is busy|What you will learn")).inner_text()

        wait_until(late, has_a_seat, seconds=3)
    assert "Traceback" not in server.output(), server.output()
