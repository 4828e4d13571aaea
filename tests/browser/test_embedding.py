"""Lessons framed by a course site on another origin."""

import re

import pytest

from tests.support.hosts import frame


def test_several_frames_work_with_cookies_and_storage_blocked(server, course_page):
    paths = ["prior?embed=1&hide=J,seed&J=0.9", "llr?embed=1&parts=demo,questions", "critical?embed=1&parts=questions"]
    page = course_page("".join(frame(server.url + path) for path in paths), host="canvas")
    prior, llr, critical = (page.frame_locator("iframe").nth(index) for index in range(3))

    prior.locator(".picture.drawn").first.wait_for()
    assert prior.locator("header.site, [name=J], [name=seed], .question, .steps").count() == 0
    assert prior.get_by_role("button", name="Pepper noise").count() == 0  # It would have to move J.
    prior.get_by_role("button", name="Ferkans values").click()
    prior.locator("#code", has_text="coupling=0.9, field=-0.2").wait_for(state="attached")

    llr.locator("input[name=T]").fill("0.5")
    llr.locator("[data-number=chance]", has_text="0.267").first.wait_for()
    critical.get_by_label("One will fill").check()
    critical.get_by_role("button", name="Check").first.click()
    page.wait_for_function("messages.some((each) => each.subject === 'lattice-tutor.answer')")
    [result] = [each for each in page.evaluate("messages") if each.get("subject") == "lattice-tutor.answer"]
    assert result == {
        "subject": "lattice-tutor.answer",
        "version": 1,
        "lesson": "critical",
        "question": "predict",
        "correct": True,
        "attempts": 1,
    }
    assert page.context.cookies() == []


@pytest.mark.parametrize("host", ["canvas", "h5p", "script"])
def test_the_frame_grows_and_shrinks_with_its_content(server, course_page, host):
    page = course_page(
        frame(server.url + "llr?embed=1") + f'<script src="{server.url}embed.js"></script>' * (host == "script"), host
    )
    lesson, height = page.frame_locator("iframe"), "document.querySelector('iframe').clientHeight"
    lesson.locator("[data-number=chance]", has_text="0.963").wait_for()
    closed = lesson.locator("body").evaluate("(body) => Math.ceil(body.getBoundingClientRect().height)")
    page.wait_for_function(f"{height} === {closed}")
    lesson.get_by_text("The same in Python").click()
    page.wait_for_function(f"{height} > {closed + 50}")
    lesson.get_by_text("The same in Python").click()
    page.wait_for_function(f"{height} === {closed}")


def test_the_builder_makes_a_plain_iframe_of_the_previews_state(visit, course_page):
    page = visit("teach", wait=False)
    page.get_by_label("Lesson", exact=True).select_option("llr")
    page.frame_locator("#preview").locator("input[name=T]").fill("0.5")
    page.wait_for_function("document.querySelector('#embed-code').value.includes('T=0.5')")
    page.locator("[data-lesson=llr]").get_by_label("Energy T").check()
    page.get_by_label("Questions").check()
    page.wait_for_function("document.querySelector('#embed-code').value.includes('demo,questions')")
    code = page.input_value("#embed-code")
    assert re.fullmatch(r"<iframe [^<>]+></iframe>", code)
    lesson = course_page(code).frame_locator("iframe")
    lesson.locator("[data-number=chance]", has_text="0.267").wait_for()
    assert lesson.locator("[name=T]").count() == 0 and lesson.locator(".question").count() == 3


def test_a_lesson_copies_its_link_and_embed_code(visit):
    page = visit("prior", permissions=["clipboard-read", "clipboard-write"])
    page.slide("J", 0.3)
    for button, expected in (
        ("Copy link", r"^http.*/prior\?J=0\.3&"),
        ("Copy embed code", r'^<iframe src="http.*J=0\.3&amp;.*embed=1"'),
    ):
        page.get_by_role("button", name=button).click()
        page.get_by_text("Copied.").wait_for()
        assert re.search(expected, page.evaluate("navigator.clipboard.readText()"))
