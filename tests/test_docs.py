"""The docs' examples run, their links lead somewhere, and their lists are complete."""

import re

import pytest

import engine
from tests.support.course import COURSE
from tests.support.servers import ROOT


def doc(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def test_the_engines_page_has_every_public_name_and_its_examples_run(capsys):
    page = doc("engine.md")
    assert [name for name in engine.__all__ if f"`{name}" not in page] == []
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, {})
    assert len(capsys.readouterr().out.splitlines()) == 5


@pytest.mark.parametrize("lesson", COURSE, ids=lambda lesson: lesson.slug)
def test_every_key_of_a_link_is_documented(lesson):
    [row] = re.findall(rf"^\| `/{lesson.slug}` \|(.*)", doc("formats.md"), re.MULTILINE)
    assert re.findall(r"`(\w+)`", row) == list(lesson.linkable)


def test_links_between_the_docs():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        text = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
        for target in re.findall(r"\]\(([^)#:]+)\)", text):
            assert (page.parent / target).exists(), (page.name, target)
