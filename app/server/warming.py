"""Work done before the first student arrives."""

import gc
import sys
from contextlib import suppress

import lessons
from app.pages import assets, html
from app.pages.plots import lesson_plots
from lessons.kit import Lesson, Refusal
from lessons.kit.course import Course
from lessons.kit.lesson import call


def warm_up(course: Course | None = None) -> None:
    gc.disable()  # Start-up makes many objects and almost no garbage.
    course = course or lessons.course()
    for lesson in course.pages.values():
        _run_kernels(lesson)
        html.lesson_page(course, lesson, ())
    lesson_plots(course.home)  # Starts HoloViews. The other lessons take a moment each when first asked for.
    for name in assets.FILES:
        _ = assets.asset(name).compressed
    # Later collections skip all that exists now, and take milliseconds instead of stalling every student.
    gc.freeze()
    gc.enable()
    sys.setswitchinterval(0.001)  # The event loop waits this long for the GIL while a worker holds it.


def _run_kernels(lesson: Lesson) -> None:
    """Run each stream with every choice of every menu, and each study to its first result, for their kernels."""
    for state in map(lesson.state, lesson.samples):
        for stream in lesson.streams:
            with suppress(Refusal):  # A choice may not suit the other defaults.
                list(call(stream, state))
    for state in map(lesson.state, [{}, *lesson.warm_with]):
        for study in lesson.studies:
            next(filter(None, call(study, state)), None)
