"""Lays a course's changes over a built-in lesson's text and notes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lessons.kit.lesson import PLACED
from lessons.kit.loading.mistakes import Mistakes, located, refuse, unknown
from lessons.kit.loading.tables import Table

FILES = ("notes.toml", "text.md", "sections.md")
NAMED = ("presets", "steps", "questions")
HEADING_OR_CODE = re.compile(r"^```.*?^```|^## +([^\n]*?) *$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Removals:
    presets: Sequence[str] = ()
    steps: Sequence[str] = ()
    questions: Sequence[str] = ()
    sections: Sequence[str] = ()


def check_files(folder: Path) -> None:
    """A misspelt file would otherwise change nothing, and say nothing."""
    texts = [each.name for each in folder.glob("[!.]*") if each.suffix in (".md", ".toml", ".txt")]
    refuse(located(folder, unknown("file", sorted(set(texts) - {"README.md"}), FILES)))
    if {"text.md", "sections.md"} <= set(texts):
        raise Mistakes(f"{folder}: text.md replaces the whole text, so move sections.md into it")


def change_notes(notes: Table, changes: Table, removals: Removals, file: Path) -> Table:
    """A preset, step or question replaces the one of its name whole, and in its place. A new one comes last."""
    kept = dict(notes)
    for group in NAMED:
        entries, removed = notes.get(group, {}), getattr(removals, group)
        refuse(located(file, unknown(f"name in remove.{group}:", removed, entries)))
        kept[group] = {name: entry for name, entry in entries.items() if name not in removed}
    tables = [key for key in (*NAMED, "teaching") if isinstance(changes.get(key), dict)]
    return kept | changes | {key: kept.get(key, {}) | changes[key] for key in tables}


def remove_from_text(text: str, removals: Removals, file: Path) -> str:
    text = PLACED.sub(lambda block: "" if block[1] == "question" and block[2] in removals.questions else block[0], text)
    sections = _sections(text)
    refuse(located(file, unknown("heading in remove.sections:", removals.sections, [*filter(None, sections)])))
    return "".join(section for heading, section in sections.items() if heading not in removals.sections)


def change_sections(text: str, changes: str, file: Path) -> str:
    """A section replaces the one with its heading, or comes last. Before the first stands the main demo."""
    sections, changed = _sections(text), _sections(changes)
    opening = changed.pop("").strip()
    if opening.startswith("::: demo"):
        sections[""] = opening
    elif opening:
        raise Mistakes(f"{file}: it must start with a '## Heading', or with '::: demo main' for a new caption")
    return "".join(f"{section.strip()}\n\n" for section in (sections | changed).values())


def _sections(text: str) -> dict[str, str]:
    starts = [("", 0), *((match[1], match.start()) for match in HEADING_OR_CODE.finditer(text) if match[1])]
    ends = [start for _, start in starts[1:]] + [len(text)]
    sections: dict[str, str] = {}
    for (heading, start), end in zip(starts, ends, strict=True):
        sections[heading] = sections.get(heading, "") + text[start:end]
    return sections
