"""The one check of every setting, whether it comes by link, by socket or from Python."""

import math
from collections.abc import Mapping
from typing import Any

import param

from lessons.kit.controls import Coded
from lessons.kit.lesson import Lesson
from lessons.kit.refusals import Refusal
from lessons.typed_numbers import parse_number


def find_key(lesson: Lesson, typed: str) -> str | None:
    return next((key for key in lesson.linkable if key.lower() == typed.strip().lower()), None)


def check(lesson: Lesson, given: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The good values, cleaned, and a message for each bad one."""
    settings = lesson.settings()
    good, problems = {}, []
    for typed, raw in given.items():
        key = find_key(lesson, typed)
        if key is None:
            problems.append(f"This lesson has no setting {quoted(typed)}. It has {', '.join(lesson.linkable)}.")
            continue
        parameter = lesson.parameters[key]
        try:
            setattr(settings, key, _parse(parameter, str(raw).strip()))
            good[key] = getattr(settings, key)
        except Refusal as cause:
            problems.append(f"{key} = {quoted(raw)} was not used: {cause}.")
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
    return parameter.clean(text) if isinstance(parameter, Coded) else text


def _allowed(parameter: param.Parameter) -> str:
    if isinstance(parameter, param.Selector):
        return "one of " + ", ".join(map(str, parameter.objects))
    if isinstance(parameter, Coded):
        return parameter.allowed
    assert isinstance(parameter, param.Number) and parameter.bounds
    kind = "a whole number" if isinstance(parameter, param.Integer) else "a number"
    low, high = parameter.bounds
    return f"{kind} from {low} to {high}".replace("-", "−")
