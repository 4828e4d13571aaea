"""Links, embed codes and downloads hold what the page shows."""

import re

import pytest

import engine
from tests.support.cables import Cable
from tests.support.hosts import frame
from tests.support.pages import CLIPBOARD, table


def type_only(page, key, text):
    page.locator(f"[data-key={key}] input[type=text]").fill(text)


def test_a_typed_value_leaves_without_enter_on_a_slow_link(server, visit):
    page = visit("llr", url=Cable(server.url, delay=0.12).url, **CLIPBOARD)
    type_only(page, "T", "3,0")
    assert "T=3&" in page.clipboard("Copy link")
    type_only(page, "T", "4")
    assert "T=4&amp;" in page.clipboard("Copy embed code")
    type_only(page, "T", "lots")
    assert "T=4&" in page.clipboard("Copy link")
    type_only(page, "T", "5")
    [point] = [row for row in table(page.download("Download data (CSV)")) if row["series"] == "this antenna"][:1]
    assert point["T"] == point["x"] == "5"


def test_a_typed_value_reaches_a_file_that_the_server_makes(server, visit):
    page = visit("prior", url=Cable(server.url, delay=0.12).url)
    type_only(page, "n1", "7")
    [masks] = engine.read_masks([("mask.csv", page.download("the last mask above"))])
    assert masks.shape == (1, 7, 32)


def test_with_no_server_a_link_holds_the_controls_and_old_data_is_not_saved(server, visit):
    cable = Cable(server.url)
    page = visit("llr", url=cable.url, **CLIPBOARD)
    cable.hang_up(stay_down=True)
    page.get_by_text("Reconnecting").wait_for()
    assert table(page.download("Download data (CSV)"))[0]["T"] == "6.2"
    type_only(page, "T", "3")
    assert "T=3&" in page.clipboard("Copy link")
    page.get_by_role("button", name="Download data").click()
    page.get_by_text("Nothing was saved").wait_for()
    assert float(page.locator(".stage .well").first.evaluate("(well) => getComputedStyle(well).opacity")) < 0.5


def test_a_link_holds_the_paused_frame(visit):
    page = visit("prior", **CLIPBOARD)
    assert "frame" not in page.clipboard("Copy link")
    page.slide("frame", 7)
    link = page.clipboard("Copy link")
    assert page.query()["frame"] == "7"
    opened = visit(link, reduced_motion="no-preference")
    opened.settle(studies=True)
    opened.wait_for_timeout(500)
    assert opened.inner_text(".position") == "Sweep 7 of 80"
    assert (opened.mask("ising", (32, 32)) == page.mask("ising", (32, 32))).all()
    opened.get_by_role("button", name="Play", exact=True).click()
    assert "frame" not in opened.query()


@pytest.mark.parametrize("slug", ["prior", "llr", "critical", "calibration", "channel"])
def test_the_embed_code_is_tall_enough(visit, course_page, slug):
    page = visit(slug, **CLIPBOARD)
    page.settle(studies=True)
    code = page.clipboard("Copy embed code")
    host = course_page(code)
    lesson = host.frame_locator("iframe")
    lesson.locator("body[data-streaming=false]").wait_for()
    needed = []
    for width in (666, 816, 1116):
        host.set_viewport_size({"width": width, "height": 700})
        host.wait_for_timeout(200)
        needed.append(lesson.locator("body").evaluate("(body) => body.offsetHeight"))
    assert max(needed) <= int(re.search(r'height="(\d+)"', code)[1]) < max(needed) + 200


def test_a_refused_value_posts_no_state(server, course_page):
    page = course_page(frame(server.url + "llr?embed=1", 900))
    lesson = page.frame_locator("iframe")
    lesson.locator("body[data-busy=false]").wait_for()
    for text, shown in (("lots", "“lots”"), ("0.5", "0.267")):
        lesson.locator("[data-key=T] [type=text]").fill(text)
        lesson.locator("[data-key=T] [type=text]").press("Enter")
        lesson.get_by_text(shown).first.wait_for()
        page.wait_for_timeout(500)
    states = [each for each in page.evaluate("messages") if each.get("subject") == "lattice-tutor.state"]
    assert [state["values"]["T"] for state in states] == [6.2, 0.5]


def test_a_hidden_true_value_is_in_neither_the_listing_nor_the_data(visit):
    page = visit("calibration?hide=J,h&J=0.3125")
    page.settle(studies=True)
    assert "0.3125" not in page.text_content("main") and b",0.3125," not in page.download("Download data (CSV)")
