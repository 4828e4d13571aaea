"""Work done before the first student arrives."""

import gc
import sys
from itertools import islice

import param

from app import assets, pages
from app.plots import lesson_plots
from lessons import LESSONS
from lessons.kit import Lesson
from lessons.kit.lesson import call, needs


def warm_up() -> None:
    gc.disable()  # Start-up makes many objects and almost no garbage.
    for lesson in LESSONS.values():
        _run_kernels(lesson)
        lesson_plots(lesson)
        pages.lesson_page(lesson, ())
    for name in assets.FILES:
        _ = assets.asset(name).compressed
    # Later collections skip all that exists now, and take milliseconds instead of stalling every student.
    gc.freeze()
    gc.enable()
    sys.setswitchinterval(0.001)  # The event loop waits this long for the GIL while a worker holds it.


def _run_kernels(lesson: Lesson) -> None:
    """Start each stream with every choice of every menu, which compiles its kernels or loads them."""
    for stream in (*lesson.streams, *lesson.studies):
        choices = [
            {key: choice}
            for key in needs(stream)
            if isinstance(menu := lesson.parameters.get(key), param.Selector)
            for choice in menu.objects
            if choice != menu.default
        ]
        for choice in [{}, *choices]:
            list(islice(call(stream, lesson.state(choice)), 2))
