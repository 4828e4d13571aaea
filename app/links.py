"""What a page's address asks for: the settings, and how much of the page to show."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from app.values import check, find_key, link_defaults, quoted
from lessons.kit import Lesson

PARTS = ("demo", "text", "questions")
YES, NO = ("1", "true", "yes"), ("", "0", "false", "no")
TRACKING = ("utm_", "fbclid", "gclid")  # Added to links by mail and social sites, not by whoever made the link.


@dataclass(frozen=True)
class Link:
    values: dict[str, Any]
    embed: bool
    parts: list[str]
    hidden: list[str]
    problems: list[str]

    @classmethod
    def read(cls, lesson: Lesson, query: Mapping[str, str]) -> Self:
        given = {key: text for key, text in query.items() if not key.startswith(TRACKING)}
        layout = {key.lower(): given.pop(key) for key in list(given) if key.lower() in ("embed", "parts", "hide")}
        good, problems = check(lesson, given)

        embed = layout.get("embed", "").strip().lower()
        if embed not in YES + NO:
            problems.append(f"embed = {quoted(embed)} was not used: it must be 1 or 0.")

        parts = _names(layout.get("parts", "").lower())
        problems += [
            f"There is no part {quoted(part)}. The parts are {', '.join(PARTS)}." for part in parts if part not in PARTS
        ]
        chosen = [part for part in PARTS if part in parts] or (["demo"] if embed in YES else list(PARTS))

        hide = {name: find_key(lesson, name) for name in _names(layout.get("hide", ""))}
        problems += [f"There is no control {quoted(name)} to hide." for name, key in hide.items() if key is None]

        values = link_defaults(lesson) | good
        return cls(values, embed in YES, chosen, [key for key in hide.values() if key], problems)


def _names(text: str) -> list[str]:
    return text.replace(",", " ").replace(";", " ").split()
