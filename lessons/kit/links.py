"""What a page's address asks for: the settings, and how much of the page to show."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

from lessons.kit.controls import Upload
from lessons.kit.course import Course
from lessons.kit.lesson import Lesson
from lessons.kit.notes import Preset
from lessons.kit.refusals import Refusal
from lessons.kit.values import check, find_key, quoted

LAYOUT_KEYS = ("embed", "parts", "hide", "theme", "frame")
PARTS = ("demo", "text", "questions")
THEMES = ("light", "dark")
YES, NO = ("1", "true", "yes"), ("", "0", "false", "no")
TRACKING = ("utm_", "fbclid", "gclid")  # Added to links by mail and social sites, not by whoever made the link.


@dataclass(frozen=True)
class Link:
    values: dict[str, Any]
    embed: bool
    parts: list[str]
    hidden: list[str]
    theme: str  # Empty leaves the choice to the reader.
    frame: int | None  # Where the player is paused.
    problems: list[str]

    @classmethod
    def read(cls, lesson: Lesson, query: Mapping[str, str]) -> Self:
        given = {key: text for key, text in query.items() if not key.startswith(TRACKING)}
        layout = {key.lower(): given.pop(key).strip() for key in list(given) if key.lower() in LAYOUT_KEYS}
        good, problems = check(lesson, given)
        try:
            lesson.state(good)
        except Refusal as refusal:  # Each value is in range, but they do not go together.
            good, problems = {}, [*problems, f"The link's values were not used. {refusal}"]

        def word(key: str, is_allowed: Callable[[str], bool], allowed: str) -> str:
            text = layout.get(key, "").lower()
            if not text or is_allowed(text):
                return text
            problems.append(f"{key} = {quoted(text)} was not used: it must be {allowed}.")
            return ""

        embed = word("embed", lambda text: text in YES + NO, "1 or 0") in YES
        theme = word("theme", lambda text: text in THEMES, "light or dark")
        frame = word("frame", lambda text: text.isdecimal() and len(text) < 7, "a whole number, counted from 0")

        parts = names_in(layout.get("parts", "").lower())
        problems += [
            f"There is no part {quoted(part)}. The parts are {', '.join(PARTS)}." for part in parts if part not in PARTS
        ]
        chosen = [part for part in PARTS if part in parts] or (["demo"] if embed else list(PARTS))

        hide = {name: find_key(lesson, name) for name in names_in(layout.get("hide", ""))}
        problems += [f"There is no control {quoted(name)} to hide." for name, key in hide.items() if key is None]
        hidden = [key for key in hide.values() if key]

        return cls(lesson.defaults | good, embed, chosen, hidden, theme, int(frame) if frame else None, problems)

    def offered(self, presets: Mapping[str, Preset]) -> dict[str, Preset]:
        """The presets or steps that need not move a hidden control."""
        return {
            name: preset
            for name, preset in presets.items()
            if all(self.values[key] == value for key, value in preset.set.items() if key in self.hidden)
        }


def resolve(course: Course, route: str, keys: Mapping[str, Any]) -> tuple[Lesson, Link]:
    """For Python and the command line: a route or a whole link, with more keys. A bad value raises ValueError.

    The key of an upload takes the path of a file, or a list of them.
    """
    address = urlsplit(route)
    lesson = course.lesson(address.path.rstrip("/").rpartition("/")[2])
    uploads = {key: each for key, each in lesson.parameters.items() if isinstance(each, Upload) and key in keys}
    typed = {key: str(value) for key, value in keys.items() if key not in uploads}
    link = Link.read(lesson, dict(parse_qsl(address.query, keep_blank_values=True)) | typed)
    if link.problems:
        raise ValueError(" ".join(link.problems))
    files = {key: upload.read(_read_files(keys[key])) for key, upload in uploads.items()}
    return lesson, replace(link, values=link.values | files)


def _read_files(paths: Any) -> list[tuple[str, bytes]]:
    files = [Path(path) for path in ([paths] if isinstance(paths, str | PathLike) else paths)]
    return [(file.name, file.read_bytes()) for file in files]


def names_in(text: str) -> list[str]:
    return text.replace(",", " ").replace(";", " ").split()
