"""The lessons, for use from Python. docs/notebooks.md describes each function.

Importing this package loads no lesson and no plotting library: each function loads what it needs.
"""

from __future__ import annotations

from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lessons.kit.course import Course
    from lessons.kit.lesson import Lesson
    from lessons.kit.loading.courses import Library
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
        "shaping",
    ],
}

# What the lessons follow. A course's footer credits the sources of those that it uses.
SOURCES = {
    "the Ferkans tutor's section on the 2-D Markov prior, which credits W. Xu and G. Caire": [
        "prior",
        "llr",
        "cleaning",
        "critical",
        "estimation",
        "calibration",
    ],
    "O. Shental, N. Shental and S. Shamai, arXiv cs/0502077": ["channel", "free-energy", "information-rate", "shaping"],
}


def course(folder: str | Path | None = None) -> Course:
    """The built-in course, or the one in `folder`, which is read again once its files have changed.

    A mistake in it raises ValueError, with the file and the choices.
    """
    return _load(folder)


def _load(folder: str | Path | None) -> Course:
    if folder is None:
        return _built_in()
    root = Path(folder).expanduser().resolve()
    files = [file for pattern in ("[!.]*", "[!.]*/[!.]*") for file in root.glob(pattern) if file.is_file()]
    sources = [file for file in files if file.suffix in (".py", ".md", ".toml")]
    return _in_folder(root, frozenset((file, file.stat().st_mtime_ns, file.stat().st_size) for file in sources))


@cache
def _built_in() -> Course:
    from lessons.kit.loading.courses import load_built_in

    return load_built_in(_library())


@lru_cache(maxsize=32)
def _in_folder(root: Path, _versions_of_files: frozenset[Any]) -> Course:
    from lessons.kit.loading.courses import load_folder

    return load_folder(_library(), root)


def _library() -> Library:
    from lessons.kit.loading.courses import Library, Plan

    return Library(Path(__file__).parent, Plan("Lattice Tutor", CONTENTS), SOURCES)


def run(route: str, /, *, course: str | Path | None = None, studies: bool = True, **settings: Any) -> Run:
    """Compute a lesson. `route` may be a whole link, and `settings` are the keys of links.

    With `studies=False`, the slow charts that average many draws stay empty. `course` is the folder of a course.

    >>> run("cleaning", J=0.9, snr_db=3).frames("belief").shape
    (9, 32, 32)
    """
    from lessons.kit.links import resolve
    from lessons.kit.results import Run

    lesson, link = resolve(_load(course), route, settings)
    result = Run(lesson, lesson.state(link.values), link.hidden, link.frame)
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
