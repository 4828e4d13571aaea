"""Imports a lesson's code, and tries it out."""

import hashlib
import os
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from importlib import import_module, invalidate_caches
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from itertools import islice
from pathlib import Path

from lessons.kit.lesson import Lesson, call
from lessons.kit.loading.mistakes import Mistakes, blaming, located, refuse, unknown
from lessons.kit.refusals import Refusal
from lessons.kit.results import Run
from lessons.kit.updates import Step, Texts
from lessons.kit.validation import mistakes_in_code


def open_package(folder: Path) -> str:
    """Make the folder a fresh package, and give its name. On `sys.path` its files could hide `app` or `engine`."""
    name = f"course_{hashlib.sha256(os.fsencode(folder)).hexdigest()[:8]}"
    for loaded in [each for each in sys.modules if each.partition(".")[0] == name]:
        del sys.modules[loaded]
    spec = ModuleSpec(name, None, is_package=True)
    spec.submodule_search_locations = [str(folder)]
    sys.modules[name] = module_from_spec(spec)
    invalidate_caches()
    return name


def import_lesson(package: str, folder: Path) -> Lesson:
    file = folder / "lesson.py"
    with blaming(file):
        lesson = getattr(import_module(f"{package}.{folder.name}.lesson"), "LESSON", None)
        causes = list(mistakes_in_code(lesson)) if isinstance(lesson, Lesson) else []
    if not isinstance(lesson, Lesson):
        raise Mistakes(f"{file}: it must end with LESSON = Lesson(__file__, ...)")
    refuse(located(file, causes))
    return replace(lesson, module=str(file))


def try_out(lesson: Lesson) -> None:
    """Run what the server will run as it warms up, so that a fault is reported by its line."""
    with blaming(Path(lesson.module)):
        defaults = lesson.state({})
        call(lesson.code, defaults)
        call(lesson.unused, defaults)
        steps = list(_quick_steps(lesson))
        for study in lesson.studies:
            steps += islice(Run(lesson, defaults).follow([study]), 1)
    used = {update.name for step in steps for update in step if update.name and update.slot != Texts.slot}
    targets = [each.name for each in (*lesson.figures, *lesson.layers)]
    refuse(located(Path(lesson.module), unknown("figure or layer in an update:", sorted(used), targets)))


def live_numbers(lesson: Lesson, wanted: Collection[str]) -> set[str]:
    """The names that the lesson fills. Only running it can tell, so this stops once it has seen all that are wanted."""
    seen: set[str] = set()
    with blaming(Path(lesson.module)), suppress(Refusal):
        for steps in (_quick_steps(lesson), Run(lesson, lesson.state({})).follow(lesson.studies)):
            for step in steps:
                seen |= {update.name for update in step if update.slot == Texts.slot}
                if seen.issuperset(wanted):
                    return seen
    return seen


def _quick_steps(lesson: Lesson) -> Iterator[Step]:
    for values in lesson.samples:
        for stream in lesson.streams:
            with suppress(Refusal):  # A choice may not suit the other defaults.
                yield from Run(lesson, lesson.state(values)).follow([stream])
