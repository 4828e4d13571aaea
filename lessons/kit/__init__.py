"""What a lesson is written with, beside `charts`, `pictures`, `formats` and `draws`. See docs/writing-a-lesson.md."""

from lessons.kit import controls
from lessons.kit.formats import percent, term
from lessons.kit.lesson import Demo, Lesson
from lessons.kit.refusals import Refusal, refusing
from lessons.kit.updates import Steps, Update, numbers, progress, timeline

__all__ = [
    "Demo",
    "Lesson",
    "Refusal",
    "Steps",
    "Update",
    "controls",
    "numbers",
    "percent",
    "progress",
    "refusing",
    "term",
    "timeline",
]
