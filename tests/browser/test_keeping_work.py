"""Paintings, files, an embed's values and an instructor's build survive what students do next."""

import numpy as np
import pytest

import engine
from tests.support.hosts import BLOCK_STORAGE, frame
from tests.support.pages import CLIPBOARD, PHONE, table

MASKS = engine.draw_masks(engine.IsingPrior(0.2, 0.1), (16, 20), 7, 1)


def place(page, across, down, selector="[data-name=truth] .plot"):
    box = page.locator(selector).bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def stroke(page, start, end):
    page.mouse.move(*place(page, *start))
    page.mouse.down()
    page.mouse.move(*place(page, *end), steps=4)
    page.mouse.up()
    page.settle()
    return page.mask("truth", (32, 32))


def press(page, button):
    page.get_by_role("button", name=button, exact=True).click()
    page.settle()


def test_a_painting_outlasts_steps_and_picks_and_can_be_undone(visit):
    page = visit("cleaning?region=painted")
    first, second = stroke(page, (0.2, 0.3), (0.8, 0.3)), stroke(page, (0.2, 0.7), (0.8, 0.7))
    assert 0 < first.sum() < second.sum()
    page.mouse.click(*place(page, 0.515, 0.3))
    page.settle()
    assert page.query()["antenna"] == "10,17" and (page.mask("truth", (32, 32)) == second).all()
    for button in ("Remove the loops", "Reset", "Paint my own", "Paint my own"):
        press(page, button)
    assert (page.mask("truth", (32, 32)) == second).all()
    for button, expected in (("Clear", 0), ("Undo", second), ("Undo", first), ("Undo", 0)):
        press(page, button)
        assert (page.mask("truth", (32, 32)) == expected).all()
    assert page.get_by_role("button", name="Undo").is_disabled()


@pytest.mark.parametrize("selector", ["input[name=J]", "input[name=frame]", "[data-name=truth] .plot"])
def test_a_scroll_that_starts_on_a_control_changes_nothing(visit, selector):
    page = visit("cleaning?region=painted&painting=2x2.8A", viewport=PHONE, has_touch=True, is_mobile=True)
    before = page.query(), page.input_value("input[name=J]")
    x, y = place(page, 0.85, 0.5, selector)
    page.swipe([(x + step / 20, y - step) for step in range(0, 120, 10)])
    page.wait_for_function("scrollY > 40")
    assert (page.query(), page.input_value("input[name=J]")) == before


def test_a_finger_still_taps_and_drags_a_slider_and_paints_sideways(visit):
    page = visit("cleaning?region=painted", viewport=PHONE, has_touch=True, is_mobile=True)
    page.touchscreen.tap(*place(page, 0.9, 0.5, "input[name=J]"))
    page.settle()
    assert float(page.query()["J"]) > 1.6
    page.swipe([place(page, across, 0.5, "input[name=J]") for across in np.linspace(0.9, 0.2, 8)])
    page.swipe([place(page, across, 0.5) for across in np.linspace(0.1, 0.9, 8)])
    page.settle()
    assert float(page.query()["J"]) < 0.5 and page.mask("truth", (32, 32))[16, 4:28].all()


def upload(page):
    file = {"name": "=mine.npz", "mimeType": "application/zip", "buffer": engine.write_masks(MASKS, "npz")}
    page.set_input_files("input[type=file]", file)
    page.get_by_text("7 of 16 × 20").first.wait_for()
    page.settle(studies=True)


def test_files_come_back_after_reload_and_back_until_they_are_removed(visit):
    page = visit("calibration")
    assert page.get_attribute("input[type=file]", "accept") is None
    upload(page)
    fit = page.number("fit_J")
    page.query()
    for leave in (page.reload, lambda: (page.open("glossary", wait=False), page.go_back())):
        leave()
        page.locator("[data-number=fit_J]", has_text="±").wait_for()
        assert page.number("fit_J") == fit
    press(page, "Remove my files")
    page.query()
    page.reload()
    page.get_by_text("40 of 32 × 32, simulated").first.wait_for()
    assert page.get_by_role("alert").is_hidden()


def test_a_browser_that_cannot_keep_files_says_so(visit):
    page = visit("calibration", script=BLOCK_STORAGE)
    upload(page)
    page.query()
    page.reload()
    page.get_by_role("alert").get_by_text("did not keep your files (=mine.npz)").wait_for()


def test_after_an_upload_nothing_speaks_of_the_simulation(visit):
    page = visit("calibration", **CLIPBOARD)
    press(page, "300 masks")
    upload(page)
    assert page.locator(".guide:visible").count() == 0
    assert page.get_by_role("button", name="Start with ten masks").is_disabled()
    row = table(page.download("Download data (CSV)"))[0]
    assert [row[key] for key in ("J", "h", "n1", "n2", "masks")] == [""] * 5 and "=mine.npz" in row["trace"]
    assert row["fit_J"].startswith(f"{engine.fit_prior([MASKS]).prior.coupling:.4f}")
    page.clipboard("Copy link")
    page.get_by_text("A link does not hold your files").wait_for()
    press(page, "Track with a short memory")
    assert "about the simulation" in page.inner_text(".guide:visible")


def test_a_note_says_when_the_link_has_other_values(visit):
    page = visit("prior?embed=1&n1=8")
    press(page, "Pepper noise")
    assert "other values than the note assumes (n1)" in page.inner_text(".guide:visible")
    press(page.open("prior?n1=8"), "Pepper noise")
    assert "other values" not in page.inner_text(".guide:visible")


def test_in_an_embed_reset_returns_to_the_instructors_link_even_after_back(server, course_page):
    page = course_page(frame(server.url + "prior?embed=1&J=0.2&frame=3", 1500))
    lesson = page.frame_locator("iframe")

    def shows(J, position):
        lesson.locator("#code", has_text=f"coupling={J},").wait_for(state="attached")
        lesson.get_by_text(position).wait_for()
        assert lesson.locator("[data-key=J] [type=text]").input_value() == J

    shows("0.2", "Sweep 3 of 80")
    lesson.locator("input[name=J]").fill("0.7")
    lesson.locator("input[name=frame]").fill("9")
    shows("0.7", "Sweep 9 of 80")
    page.wait_for_timeout(800)
    page.goto(server.url + "glossary")
    page.go_back()
    shows("0.7", "Sweep 9 of 80")
    lesson.get_by_role("button", name="Reset").click()
    shows("0.2", "Sweep 3 of 80")


def test_the_build_on_teach_survives_back_and_adds_no_history(visit):
    page = visit("teach", wait=False, **CLIPBOARD)
    entries = page.evaluate("history.length")
    page.get_by_label("Lesson", exact=True).select_option("llr")
    preview = page.frame_locator("#preview")
    preview.locator("[data-number=chance]", has_text="0.963").wait_for()
    preview.locator("[data-key=T] [type=text]").fill("0.5")
    assert "T=0.5&" in page.clipboard("Copy link")
    page.locator("[data-lesson=llr]").get_by_label("Field h").check()
    page.get_by_label("Theme").last.select_option("dark")
    page.wait_for_function("document.querySelector('#embed-code').value.includes('theme=dark')")
    link = page.clipboard("Copy link")
    assert "T=0.5&" in link and "hide=h" in link and page.evaluate("history.length") == entries

    page.open("glossary", wait=False).go_back()
    preview.locator("[data-number=chance]", has_text="0.267").wait_for()
    assert page.clipboard("Copy link") == link and preview.locator("[name=h]").count() == 0
