"""The table of contents. A new lesson is a new folder, and its name in the list below."""

from importlib import import_module

from lessons import glossary
from lessons.kit import Lesson
from lessons.kit.validation import validate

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


def _load(folder: str) -> Lesson:
    lesson = import_module(f"lessons.{folder}.lesson").LESSON
    validate(lesson, glossary.entries())
    return lesson


HOME = _load("home")
PARTS_OF_COURSE = {heading: [_load(folder) for folder in folders] for heading, folders in CONTENTS.items()}
COURSE = [lesson for part in PARTS_OF_COURSE.values() for lesson in part]
LESSONS = {lesson.slug: lesson for lesson in (HOME, *COURSE)}
