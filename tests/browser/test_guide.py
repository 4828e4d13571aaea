"""A course made by `new` works in a browser, with the lesson of the guide as it is printed."""

import os
import subprocess

import pytest

import lessons
from app.pages import html
from tests.support import servers
from tests.support.own_courses import listings, starter, write
from tests.support.pages import PHONE


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("courses") / "my course"
    said = subprocess.check_output([servers.BIN / "lattice-tutor", "new", folder], text=True)
    assert f'lattice-tutor serve --course "{folder}"' in said
    files = listings("writing-a-lesson.md")
    assert len(files) == 3 and len(files["agreement/lesson.py"].splitlines()) < 60
    return write(folder, files)


@pytest.fixture(scope="module")
def url(folder):
    with servers.tutor("--course", folder) as server:
        yield server.url
    assert "Traceback" not in server.output(), server.output()


def answer(page, question, option):
    form = page.locator(f"[data-question={question}]")
    form.get_by_label(option).check()
    form.get_by_role("button", name="Check").click()


def test_the_guides_lesson_runs(visit, url):
    page = visit("agreement", url=url)
    assert float(page.number("agree")[:4]) > 62
    page.get_by_role("button", name="Switch the coupling off").click()
    page.settle()
    assert 47 < float(page.number("agree")[:4]) < 53
    page.get_by_label("Your answer").fill("0.73")
    page.get_by_role("button", name="Check").click()
    assert "Right." in page.inner_text(".feedback:visible")
    assert page.open("").inner_text("[data-progress$=agreement]").strip() == "· 1 of 1 questions right ✓"


def test_a_student_goes_through_the_course_on_a_phone(visit, url):
    page = visit("", url=url, viewport=PHONE)
    assert (page.title(), page.inner_text("h1")) == ("My lattice course", "From neighbours to regions")
    page.open(page.get_attribute(".start", "href"))
    assert page.locator("p", has_text="Find a coupling").locator("[data-number]").inner_text().isdecimal()
    assert page.get_attribute("[rel=next]", "href") == "agreement"
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert servers.fetch(url + "channel").status == 404


def test_an_answer_shows_only_in_its_own_course_and_under_its_own_question(visit, url, folder, tmp_path):
    page = visit("prior?parts=questions", url=url, wait=False)
    answer(page, "sparsity", "The disc")
    answer(page, "flip", "It stays the same")

    def answered_in(course):
        """The same address, once the server has another course."""
        body = html.lesson_page(course, course.lesson("prior"), (("parts", "questions"),)).body
        page.route("**/prior?*", lambda route: route.fulfill(body=body, content_type="text/html"), times=1)
        page.reload()
        return [form.get_attribute("data-question") for form in page.locator(".question:has(:checked)").all()]

    same = {name: (folder / name).read_text("utf-8") for name in ("course.toml", "prior/notes.toml")}
    reworded = same | {"prior/notes.toml": same["prior/notes.toml"].replace("flip every spin", "flip one spin")}
    assert answered_in(lessons.course(starter(tmp_path / "same", same))) == ["sparsity", "flip"]
    assert answered_in(lessons.course(starter(tmp_path / "reworded", reworded))) == ["sparsity"]
    assert answered_in(lessons.course(starter(tmp_path / "other"))) == []
    assert answered_in(lessons.course()) == []


def test_panels_plugin_serves_the_course_that_the_variable_names(folder):
    port = servers.free_port()
    command = [servers.BIN / "panel", "serve", servers.ROOT / "app/live.py", "--plugins", "app.plugin", "--port", port]
    environment = os.environ | {"LATTICE_TUTOR_COURSE": str(folder)}
    with servers.Server([*command, "--address", "127.0.0.1"], f"http://127.0.0.1:{port}/", env=environment) as server:
        assert "<title>Agreement · My lattice course" in servers.fetch(server.url + "agreement").read().decode()
