"""Finds a lesson's mistakes when it is loaded, and says what they are."""

import re
from collections.abc import Collection, Iterator

import param

from lessons.kit.charts import DASHES, MARKERS
from lessons.kit.controls import kind_of
from lessons.kit.lesson import Lesson, needs
from lessons.kit.links import LAYOUT_KEYS
from lessons.kit.loading.mistakes import unknown

BOXES = ("example", "mistake", "note", "fold", "source")


def mistakes_in_code(lesson: Lesson) -> Iterator[str]:
    if "main" not in lesson.demos:
        yield "one of the demos must be named 'main'"
    lowered = [key.lower() for key in lesson.parameters]
    for key in lesson.parameters:
        if key.lower() in LAYOUT_KEYS:
            yield f"a setting cannot be named {key!r}; every link has the keys {', '.join(LAYOUT_KEYS)}"
        elif lowered.count(key.lower()) > 1:
            yield f"{key} differs from another setting only in letter case, which links ignore"
    keys = list(lesson.parameters)
    for key, parameter in lesson.parameters.items():
        if (kind := kind_of(parameter)) is None:
            yield f"{key} is a {type(parameter).__name__}, which has no control; use a number or controls.menu"
        elif kind == "slider" and None in (parameter.bounds or [None]):
            yield f"{key} needs both bounds"
        elif kind == "slider" and not (parameter.step or isinstance(parameter, param.Integer)):
            yield f"{key} needs a step"
    for function in lesson.derived:
        yield from unknown(f"argument of {function.__name__}:", needs(function), lesson.parameters)
        keys.append(function.__name__)
    for function in (*lesson.streams, *lesson.studies, lesson.code, lesson.unused, *lesson.files.values()):
        yield from unknown(f"argument of {getattr(function, '__name__', 'a file')}:", needs(function), keys)
    yield from unknown(
        "control", (key for demo in lesson.demos.values() for key in (*demo.controls, *demo.beside)), lesson.parameters
    )

    for layer in lesson.layers:
        yield from unknown(f"setting that {layer.name!r} reveals:", layer.reveals, lesson.parameters)
        yield from unknown(f"marker of {layer.name!r}:", [layer.marker], MARKERS)
        yield from unknown(f"dash of {layer.name!r}:", [layer.dash], DASHES)
    streams = [stream.__name__ for stream in (*lesson.streams, *lesson.studies)]
    yield from (f"two streams are named {name!r}" for name in set(streams) if streams.count(name) > 1)
    names = [each.name for each in lesson.figures] + [layer.name for layer in lesson.layers]
    yield from (f"two figures or layers are named {name!r}" for name in set(names) if names.count(name) > 1)


def mistakes_in_notes(lesson: Lesson, terms: Collection[str]) -> Iterator[str]:
    notes = lesson.notes
    yield from unknown("term", notes.terms, terms)
    for name, preset in (*notes.presets.items(), *notes.steps.items()):
        yield from unknown(f"demo of {name!r}:", [preset.demo], lesson.demos)
    for name in (*notes.presets, *notes.steps, *(question.id for question in notes.questions)):
        if not re.fullmatch(r"[\w-]+", name):
            yield f"the name {name!r} may hold only letters, digits, - and _"
    for question in notes.questions:
        if not any(option.correct for option in question.options):
            yield f"questions.{question.id} has no right option; give one of them correct = true"
        if question.tolerance is not None and not 0 <= question.tolerance < float("inf"):
            yield f"questions.{question.id}.tolerance must be a finite number, 0 or more"


def mistakes_in_placing(lesson: Lesson) -> Iterator[str]:
    """The text must place each demo once, and no question twice."""
    if not lesson.blocks or lesson.blocks[0][:2] != ("demo", "main"):
        yield "the text must start with '::: demo main', its caption, and a line ':::'"
        return
    placed = [(kind, name) for kind, name, _ in lesson.blocks if kind != "text"]
    for kind, name in dict.fromkeys(placed):
        yield from unknown(kind, [name], lesson.demos if kind == "demo" else [q.id for q in lesson.notes.questions])
        if placed.count((kind, name)) > 1:
            yield f"'::: {kind} {name}' stands in the text twice"
    for name in lesson.demos:
        if ("demo", name) not in placed:
            yield f"the text must keep '::: demo {name}', with a closing line ':::'"
