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


def test_live_needs_no_plugin_and_keeps_to_the_seat_limit(visit):
    with panel_serve("app/live.py", LATTICE_TUTOR_SESSIONS="1") as server:
        page = visit("live?lesson=cleaning&J=7&region=painted", url=server.url, wait=False)
        page.get_by_text("Sweep 8 of 8").wait_for(timeout=90_000)
        page.get_by_text("J = “7” was not used").wait_for()
        blank, box = pixels(page, 0), canvas(page, 0).bounding_box()
        page.mouse.move(box["x"] + 30, box["y"] + 30)
        page.mouse.down()
        page.mouse.move(box["x"] + 120, box["y"] + 120, steps=6)
        page.mouse.up()
        wait_until(page, lambda: pixels(page, 0) != blank and "painting=32x32" in page.evaluate("location.search"))

        visit("live", url=server.url, wait=False).get_by_text("every seat is taken").wait_for()
        page.get_by_label("Lesson").select_option("llr")
        page.locator("[data-number=chance]", has_text="0.963").first.wait_for()
    assert "Traceback" not in server.output()
