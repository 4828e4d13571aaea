"""What a course's folder can do."""

import re
import subprocess
import sys
from html import unescape

import pytest

import lessons
from app.commands import new
from app.pages import html
from lessons.kit.loading.courses import Library, Plan, load_built_in
from tests.support.course import COURSE
from tests.support.own_courses import listings, plan, starter, write
from tests.support.servers import ROOT


def pages_of(course):
    contents = {slug: html.lesson_page(course, lesson, ()) for slug, lesson in course.pages.items()}
    contents |= {name: html.plain_page(course, name) for name in ("glossary", "teach")}
    return {name: content.body.decode() for name, content in contents.items()}


def words(page):
    return unescape(re.sub(r"<[^>]+>", "", page))


def test_the_docs_course_changes_what_it_names_and_nothing_else(tmp_path):
    files = listings("courses.md")
    assert len(files) == 5
    course = lessons.course(starter(tmp_path, files))
    ours, theirs = course.lesson("prior"), lessons.course().lesson("prior")
    assert [lesson.slug for lesson in course.lessons] == ["cleaning", "agreement", "prior"]
    assert (course.title, course.home.notes.title) == ("Graphical models", "Neighbours help")
    assert (ours.notes.title, theirs.notes.title) == ("The Ising prior", "A prior for visibility regions")
    assert ours.streams == theirs.streams and ours.notes.summary == theirs.notes.summary
    assert list(ours.notes.presets) == ["blobs", "ferkans"] and list(ours.notes.steps) == list(theirs.notes.steps)
    assert ours.notes.steps["uncoupled"].label == "Toss coins"
    assert [question.id for question in ours.notes.questions] == ["sparsity", "conditional"]
    assert ours.notes.teaching.minutes == 15 and ours.notes.teaching.assignments == theirs.notes.teaching.assignments
    headings = ["The prior", "One antenna and its neighbours", "Drawing a mask", "Homework"]
    assert re.findall("^## (.*)", ours.text, re.MULTILINE) == headings and "Swendsen" not in ours.text
    assert course.glossary["gibbs"].heading == "Heat-bath rule" and "wyner" not in course.glossary
    pages = pages_of(course)
    assert "Week 5 of the lecture course. Lessons 1 and 3 follow the Ferkans" in words(pages["home"])
    assert "Shental" not in pages["home"]
    assert "Lesson 3 and “One antenna’s evidence” (not in this course)." in words(pages["teach"])


def test_the_guides_check_runs(tmp_path, monkeypatch, capsys):
    starter(tmp_path / "my-course", listings("writing-a-lesson.md"))
    monkeypatch.chdir(tmp_path)
    guide = (ROOT / "docs/writing-a-lesson.md").read_text("utf-8")
    exec(re.search(r"```python\n(import lessons.*?)```", guide, re.DOTALL)[1], {})
    assert capsys.readouterr().out.strip().endswith("%")


def test_the_guides_lesson_can_join_the_built_in_ones(tmp_path, monkeypatch):
    write(tmp_path, listings("writing-a-lesson.md"))
    for name in ("home", "glossary.toml"):
        (tmp_path / name).symlink_to(ROOT / "lessons" / name)
    monkeypatch.setattr(lessons, "__path__", [*lessons.__path__, str(tmp_path)])  # In place of writing into lessons/.
    course = load_built_in(Library(tmp_path, Plan("Tutor", {"All": ["agreement"]}), {}))
    assert "At J=0.5 that is 0.731" in words(pages_of(course)["agreement"])


@pytest.mark.parametrize("slug", [lesson.slug for lesson in COURSE])
def test_a_built_in_lesson_on_its_own_has_no_dead_link(tmp_path, slug):
    course = lessons.course(write(tmp_path, plan(slug)))
    pages = pages_of(course)
    for page in pages.values():
        for path, term in re.findall(r'<a [^>]*?href="(\w[^"#?]*)(?:#([\w-]+))?', page):
            assert path in (*pages, *(f"files/{slug}/{name}" for name in course.lesson(slug).files))
            assert not term or f'id="{term}"' in pages["glossary"]
        assert set(re.findall(r"[Ll]essons? (\d+)", words(page))) == {"1"}
    assert 'rel="next"' not in pages[slug] and 'rel="prev"' not in pages[slug]


def test_the_built_in_course_keeps_its_words():
    for lesson in COURSE:
        assert lesson.text == (lesson.folder / "text.md").read_text("utf-8")


def test_the_next_lesson_is_called_so_only_if_it_is(tmp_path):
    for order, link in ((["llr", "cleaning"], "[next lesson]"), (["cleaning", "llr"], "[cleaning lesson]")):
        assert link in lessons.course(write(tmp_path / order[0], plan(*order))).lesson("llr").text


def test_windows_files_give_the_same_course(tmp_path):
    before = pages_of(lessons.course(starter(tmp_path)))
    for file in [file for file in tmp_path.rglob("*") if file.suffix in (".py", ".md", ".toml")]:
        file.write_text(file.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    assert pages_of(lessons.course(tmp_path)) == before


def test_the_instructors_text_stays_text(tmp_path):
    tag = "</script><x-tag>"
    course = f'title = "{tag}"\ncredit = "{tag}"\n[parts]\n"{tag}" = ["prior"]'
    notes = f"""title = "{tag}"\nlead = '"{tag}'\nsummary = ["{tag}"]
        presets.a = {{ label = "{tag}", set = {{}}, text = "{tag}" }}
        questions.a = {{ ask = "{tag}", options = [{{ text = "{tag}", feedback = "{tag}", correct = true }}] }}"""
    files = {"course.toml": course, "prior/notes.toml": notes, "prior/sections.md": f"## {tag}\n\n{tag}"}
    write(tmp_path, files | {"glossary.toml": f'a = {{ heading = "{tag}", meaning = "{tag}" }}'})
    for page in pages_of(lessons.course(tmp_path)).values():
        assert "<x-tag" not in page and tag in words(page)


def test_a_lesson_needs_only_a_title_and_a_lead(tmp_path):
    starter(tmp_path, plan("agreement") | {"agreement/notes.toml": 'title = "Bare"\nlead = "Look."'})
    pages = pages_of(lessons.course(tmp_path))
    assert re.findall("<h2>(.*?)</h2>", pages["agreement"]) == ["The idea"] and "1. Bare" in pages["teach"]


def test_two_courses_keep_their_helpers_apart_and_an_edit_is_seen(tmp_path):
    def pair_in(name, value):
        folder = tmp_path / name
        if not folder.exists():
            code = (starter(folder) / "agreement/lesson.py").read_text("utf-8")
            code = "from .helper import facts as helped\n" + code.replace("facts=facts", "facts=helped")
            helper = "from .. import app\ndef facts(): return {'pair': app.PAIR}"
            text = "::: demo main\n:::\n\n::: source .helper\n:::\n"
            write(folder / "agreement", {"lesson.py": code, "helper.py": helper, "text.md": text})
        course = lessons.course(write(folder, {"app.py": f"PAIR = '{value}'"}))
        assert "def facts()" in words(pages_of(course)["agreement"])
        return course.lesson("agreement").facts

    path = list(sys.path)
    facts = [pair_in("a", "1"), pair_in("b", "2"), pair_in("a", "33")]
    assert [each()["pair"] for each in facts] == ["1", "2", "33"]
    assert sys.path == path and lessons.course(tmp_path / "b") is lessons.course(str(tmp_path / "b"))


def test_only_the_lessons_in_use_are_imported(tmp_path):
    script = "import sys, lessons; lessons.course(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, write(tmp_path, plan("llr"))], text=True)
    assert set(re.findall(r"\blessons\.(\w+)\.lesson\b", loaded)) == {"kit", "home", "llr"}


def test_new_overwrites_nothing(tmp_path):
    write(tmp_path, {"glossary.toml": "mine"})
    with pytest.raises(ValueError, match=r"already has glossary\.toml"):
        new.run(tmp_path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("glossary.toml", "mine")]


def test_the_starter_is_in_the_wheel():
    from hatchling.builders.wheel import WheelBuilder

    shipped = {file.path for file in WheelBuilder(str(ROOT)).recurse_included_files()}
    files = {str(file) for file in new.STARTER.rglob("*.*") if file.suffix != ".pyc"}
    assert len(files) == 8 and files <= shipped
