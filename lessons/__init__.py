"""The lessons, for use from Python. docs/notebooks.md describes each function.

Importing this package loads no lesson and no plotting library: each function loads what it needs.
"""

from __future__ import annotations

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lessons.kit.course import Course
    from lessons.kit.lesson import Lesson
    from lessons.kit.results import Run
    from lessons.kit.view.comparison import Comparison
    from lessons.kit.view.component import LessonView

# A new lesson is a new folder, and its name in this list.
CONTENTS = {
    "Visibility regions of large arrays": [
        "prior",
        "llr",
        "cleaning",
        "critical",
        "estimation",
        "calibration",
    ],
    "Two-dimensional channels": [
        "channel",
        "free_energy",
        "information_rate",
    ],
}


def course(folder: str | Path | None = None) -> Course:
    """The built-in course, or the one in `folder`."""
    return _load(folder)


@cache
def _load(folder: str | Path | None = None) -> Course:
    """The built-in course, or the one in `folder`."""
    from lessons.kit.course import Course
    from lessons.kit.glossary import read_glossary
    from lessons.kit.validation import validate

    if folder is not None:
        raise NotImplementedError("Only the built-in course can be loaded so far.")
    glossary = read_glossary(Path(__file__).with_name("glossary.toml"))

    def load(folder: str) -> Any:
        lesson = import_module(f"lessons.{folder}.lesson").LESSON
        validate(lesson, glossary)
        return lesson

    parts = {heading: [load(folder) for folder in folders] for heading, folders in CONTENTS.items()}
    return Course("Lattice Tutor", load("home"), parts, glossary)


def run(route: str, /, *, course: str | Path | None = None, studies: bool = True, **settings: Any) -> Run:
    """Compute a lesson. `route` may be a whole link, and `settings` are the keys of links.

    With `studies=False`, the slow charts that average many draws stay empty.

    >>> run("cleaning", J=0.9, snr_db=3).frames("belief").shape
    (9, 32, 32)
    """
    from lessons.kit.links import resolve
    from lessons.kit.results import Run

    lesson, link = resolve(_load(course), route, settings)
    result = Run(lesson, lesson.state(link.values))
    for _ in result.follow([*lesson.streams, *(lesson.studies if studies else ())]):
        pass
    return result


def show(route: str | Lesson, /, *, text: bool = False, course: Any = None, **settings: Any) -> LessonView:
    """A lesson as a Panel component, for a notebook or an app. `route` and `settings` are as for `run`.

    `route` may also be a `Lesson`, and `course` a course's folder. With `text=True`, the whole lesson is shown.
    """
    from lessons.kit.view.component import show

    return show(route, text, course, settings)


def play(**stacks: Any) -> Comparison:
    """Stacks of frames (frames, N1, N2) side by side under their names, with a player and their difference."""
    from lessons.kit.view.comparison import Comparison

    return Comparison(stacks)
