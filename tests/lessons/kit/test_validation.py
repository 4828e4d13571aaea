"""A lesson's author is told what is wrong, and where."""

import shutil
from dataclasses import replace

import param
import pytest

from lessons.kit import Demo
from lessons.kit.charts import Chart, Line
from lessons.kit.validation import validate
from tests.support.course import GLOSSARY, LESSONS

LESSON = LESSONS["prior"]


def with_setting(parameter):
    return {"settings": type("Settings", (LESSON.settings,), {"extra": parameter})}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (with_setting(param.Boolean()), "extra is a Boolean"),
        (with_setting(param.Number(0.5)), "extra needs both bounds"),
        (with_setting(param.Number(0.5, bounds=(0, 1))), "extra needs a step"),
        ({"demos": {"main": Demo([Chart("c", "", "", "", [Line("a", "", reveals=["j"])])])}}, "'a' reveals: 'j'"),
        ({"streams": [lambda H: None]}, "'H'; there are J, h"),
        ({"demos": {**LESSON.demos, "conditional": Demo([], controls=["neighbors"])}}, "control: 'neighbors'"),
    ],
)
def test_mistakes_in_the_code(change, cause):
    with pytest.raises(ValueError, match=cause):
        validate(replace(LESSON, **change), GLOSSARY)


@pytest.mark.parametrize(
    ("file", "right", "wrong", "cause"),
    [
        ("text.md", "::: demo conditional", "::: demo local", "demo in text.md: 'local'"),
        ("text.md", "::: fold", "::: folded", "::: in text.md: 'folded'"),
        ("notes.toml", '"spin"', '"spins"', "term in notes.toml: 'spins'"),
        ("notes.toml", "A prior for", r"$\sigma$", "notes.toml: Unescaped"),
    ],
)
def test_mistakes_in_the_texts(tmp_path, file, right, wrong, cause):
    folder = shutil.copytree(LESSON.folder, tmp_path / "copy")
    (folder / file).write_text((folder / file).read_text("utf-8").replace(right, wrong), "utf-8")
    with pytest.raises(ValueError, match=cause):
        validate(replace(LESSON, module=str(folder / "lesson.py")), GLOSSARY)
