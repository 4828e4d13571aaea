"""Finds a lesson's mistakes when it is loaded, and says what they are."""

import re
from collections.abc import Collection, Iterable, Iterator

import param

from lessons.kit.controls import kind_of
from lessons.kit.lesson import Lesson, needs

BOXES = ("example", "mistake", "note", "fold", "source")


def validate(lesson: Lesson, terms: Collection[str]) -> None:
    if mistakes := list(_mistakes(lesson, terms)):
        raise ValueError(f"The lesson in {lesson.folder} has mistakes:\n- " + "\n- ".join(mistakes))


def _mistakes(lesson: Lesson, terms: Collection[str]) -> Iterator[str]:
    keys = list(lesson.parameters)
    for key, parameter in lesson.parameters.items():
        if (kind := kind_of(parameter)) is None:
            yield f"{key} is a {type(parameter).__name__}, which has no control; use a number or controls.menu"
        elif kind == "slider" and None in (parameter.bounds or [None]):
            yield f"{key} needs both bounds"
        elif kind == "slider" and not (parameter.step or isinstance(parameter, param.Integer)):
            yield f"{key} needs a step"
    for function in lesson.derived:
        yield from _unknown(f"argument of {function.__name__}", needs(function), lesson.parameters)
        keys.append(function.__name__)
    for function in (*lesson.streams, *lesson.studies, lesson.code, lesson.unused, *lesson.files.values()):
        yield from _unknown(f"argument of {getattr(function, '__name__', 'a file')}", needs(function), keys)
    yield from _unknown("control", (key for demo in lesson.demos.values() for key in demo.controls), lesson.parameters)

    for layer in lesson.layers:
        yield from _unknown(f"setting that {layer.name!r} reveals", layer.reveals, lesson.parameters)
    names = [each.name for each in lesson.figures] + [layer.name for layer in lesson.layers]
    yield from (f"two figures or layers are named {name!r}" for name in set(names) if names.count(name) > 1)

    notes = lesson.notes
    yield from _unknown("term in notes.toml", notes.terms, terms)
    for name, preset in (*notes.presets.items(), *notes.steps.items()):
        yield from _unknown(f"setting of {name!r} in notes.toml", preset.set, lesson.parameters)
        yield from _unknown(f"demo of {name!r} in notes.toml", [preset.demo], lesson.demos)

    inline = [question.id for question in notes.questions if question.inline]
    for kind, name, text in lesson.blocks:
        if kind == "text":
            yield from _unknown("::: in text.md", re.findall(r"^::: *(\w+)", text, re.MULTILINE), BOXES)
        else:
            yield from _unknown(f"{kind} in text.md", [name], lesson.demos if kind == "demo" else inline)
    if lesson.blocks[0][:2] != ("demo", "main"):
        yield "text.md must start with '::: demo main', its caption, and a line ':::'"


def _unknown(what: str, used: Iterable[str], known: Collection[str]) -> Iterator[str]:
    return (f"unknown {what}: {name!r}; there are {', '.join(known)}" for name in used if name not in known)
