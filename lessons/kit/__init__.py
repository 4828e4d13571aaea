"""What a lesson is written with, beside `charts` and `pictures`. See docs/writing-a-lesson.md."""

from lessons.kit import controls
from lessons.kit.formats import mean_and_error, percent, term
from lessons.kit.lesson import Demo, Lesson
from lessons.kit.updates import Steps, Update, numbers, progress, timeline

__all__ = [
    "Demo",
    "Lesson",
    "Steps",
    "Update",
    "controls",
    "mean_and_error",
    "numbers",
    "percent",
    "progress",
    "term",
    "timeline",
]
