"""The one check of every setting, whether it comes by link or by socket."""

import math
from collections.abc import Mapping
from typing import Any

import param

from app.typed_numbers import parse_number
from lessons.kit import Lesson
from lessons.kit.controls import Coded, Upload


def linkable(lesson: Lesson) -> dict[str, param.Parameter]:
    """The settings that a link can hold."""
    return {key: parameter for key, parameter in lesson.parameters.items() if not isinstance(parameter, Upload)}


def link_defaults(lesson: Lesson) -> dict[str, Any]:
    return {key: parameter.default for key, parameter in linkable(lesson).items()}


def find_key(lesson: Lesson, typed: str) -> str | None:
    return next((key for key in linkable(lesson) if key.lower() == typed.strip().lower()), None)


def check(lesson: Lesson, given: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The good values, cleaned, and a message for each bad one."""
    settings = lesson.settings()
    good, problems = {}, []
    for typed, raw in given.items():
        key = find_key(lesson, typed)
        if key is None:
            problems.append(f"This lesson has no setting {quoted(typed)}. It has {', '.join(linkable(lesson))}.")
            continue
        parameter = lesson.parameters[key]
        try:
            setattr(settings, key, _parse(parameter, str(raw).strip()))
            good[key] = getattr(settings, key)
        except ValueError:
            name = "it" if isinstance(parameter, Coded) else parameter.label  # Their labels are instructions.
            problems.append(f"{key} = {quoted(raw)} was not used: {name} must be {_allowed(parameter)}.")
    return good, problems


def quoted(raw: Any) -> str:
    text = str(raw)
    return f"“{text[:40]}…”" if len(text) > 40 else f"“{text}”"


def _parse(parameter: param.Parameter, text: str) -> Any:
    if isinstance(parameter, param.Selector):
        return next((option for option in parameter.objects if str(option) == text.lower()), text)
    if isinstance(parameter, param.Number):
        value = parse_number(text, whole=isinstance(parameter, param.Integer))
        if not math.isfinite(value):
            raise ValueError(text)
        return value
    return text


def _allowed(parameter: param.Parameter) -> str:
    if isinstance(parameter, param.Selector):
        return "one of " + ", ".join(map(str, parameter.objects))
    if isinstance(parameter, Coded):
        return parameter.allowed
    assert isinstance(parameter, param.Number) and parameter.bounds
    kind = "a whole number" if isinstance(parameter, param.Integer) else "a number"
    low, high = parameter.bounds
    return f"{kind} from {low} to {high}".replace("-", "−")
