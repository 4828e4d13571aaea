import re
import shlex
from pathlib import Path

import pytest
from PIL import Image

import lessons
from app.cli import build_parser, main
from lessons.kit.files.contents import Contents
from lessons.kit.results import Run
from tests.support.servers import ROOT


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def export(words):
    return main(["export", "figure", *shlex.split(words)])


def test_a_pasted_link_gives_what_save_gives(capsys):
    link = "https://example.org/course/critical?J=0.5&n1=8&n2=8&frame=3&hide=J&embed=1&utm_source=mail#demo"
    run = lessons.run("critical", J=0.5, n1=8, n2=8)
    for name, suffix in (("plus", "gif"), ("order", "svg")):
        assert export(f"'{link}' {name} --output a.{suffix}") == 0
        assert Path(f"a.{suffix}").read_bytes() == run.save(name, f"b.{suffix}", frame=3, hide="J").read_bytes()
    printed = capsys.readouterr()
    assert printed.out.split() == ["a.gif", "a.svg"] and "%|" in printed.err
    assert "magnetisation" in printed.err and "detection errors" not in printed.err

    assert export(f"'{link}' plus --output a.png --frame 0 --width 3 --dpi 100 --title Start") == 0
    with Image.open("a.png") as image:
        assert (image.width, image.text["Title"]) == (300, "Start") and "frame=0" in image.text["Description"]
    assert "magnetisation" not in capsys.readouterr().err


@pytest.mark.parametrize(
    "lesson", [each for each in lessons.course().lessons if each.studies], ids=lambda each: each.slug
)
def test_no_study_changes_a_figure_that_counts_as_complete(lesson):
    small = {"n1": 6, "n2": 6, "size": 8, "realisations": 10, "sweeps": 2, "alpha": 0.45, "against": "alpha"}
    run = Run(lesson, lesson.state(small))
    list(run.follow(lesson.streams))
    for study in lesson.studies:
        full = [Contents(run, figure.name) for figure in lesson.figures]
        parts = {part.name for each in full if each.is_complete for part in (each.figure, *each.layers)}
        updates = [update for step in run.follow([study]) for update in step]
        assert updates and not {update.name for update in updates if update.slot != "number"} & parts


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("clean belief --output a.gif", "The lessons are prior"),
        ("cleaning?J=9 belief --output a.gif", "from 0 to 2"),
        ("information-rate rate --output a.png", "rates, close_up"),
        ("information-rate rates --output a.eps", ".gif, .svg"),
        ("information-rate rates --output absent/a.png", "no folder absent"),
        ("information-rate?frame=2 rates --output a.png", "only frame is 0"),
    ],
)
def test_a_mistake_is_refused_before_any_study(words, cause, capsys):
    assert export(words) == 2
    message = capsys.readouterr().err
    assert cause in message and "measuring" not in message and not list(Path().iterdir())


def test_the_commands_in_the_docs_parse_and_the_exports_run():
    pages = "".join((ROOT / "docs" / name).read_text("utf-8") for name in ("commands.md", "figures.md"))
    for words in map(shlex.split, re.findall(r"^lattice-tutor (.*)$", pages, re.MULTILINE)):
        options = build_parser().parse_args(words)
        assert options.command != "export" or (main(words) == 0 and options.output.stat().st_size > 1000)
    assert sorted(path.name for path in Path().iterdir()) == ["belief.gif", "order.pdf"]


def test_a_figure_of_ones_own_course(monkeypatch):
    assert main(["new", "mine"]) == 0
    assert export("agreement mask --output a.png") == 2
    assert export("agreement mask --output a.png --course mine") == 0
    monkeypatch.setenv("LATTICE_TUTOR_COURSE", "mine")
    assert export("agreement?frame=2 chart --output a.gif") == 0
    with Image.open("a.png") as picture, Image.open("a.gif") as chart:
        assert picture.text["Title"] == "The mask" and chart.n_frames == 3
