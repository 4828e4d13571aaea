"""Everything that a lesson is written with. See docs/writing-a-lesson.md."""

from lessons.kit import controls
from lessons.kit.charts import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    Chart,
    Dots,
    Estimates,
    Line,
    Rule,
    Shapes,
    Surface,
    diagram,
)
from lessons.kit.formats import mean_and_error, percent, term
from lessons.kit.lesson import Demo, Lesson
from lessons.kit.pictures import MASK, PROBABILITY, Picture, Scale, signed
from lessons.kit.updates import Step, Steps, Update, numbers, progress, timeline

__all__ = [
    "BLUE", "GREEN", "GREY", "MASK", "ORANGE", "PINK", "PROBABILITY",
    "Chart", "Demo", "Dots", "Estimates", "Lesson", "Line", "Picture", "Rule", "Scale", "Shapes",
    "Step", "Steps", "Surface", "Update",
    "controls", "diagram", "mean_and_error", "numbers", "percent", "progress", "signed", "term", "timeline",
]  # fmt: skip
