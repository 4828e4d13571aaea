"""The contents of a lesson's `notes.toml`. Every text is Markdown, and may hold maths and {{numbers}}."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self


@dataclass(frozen=True)
class Preset:
    """Settings made in one click; those that it does not name return to their defaults."""

    label: str
    set: Mapping[str, Any]
    text: str  # What to look for.
    demo: str = "main"


@dataclass(frozen=True)
class Option:
    text: str
    feedback: str
    correct: bool = False


@dataclass(frozen=True)
class Question:
    """With a tolerance, the student types a number: each option's text is then a value to compare it with."""

    id: str  # Saved progress refers to this, so it never changes.
    ask: str
    options: Sequence[Option]
    tolerance: float | None = None
    hint: str = ""  # For a number that matches no option.
    inline: bool = False  # Placed in the text by `::: question ID`.
    unit: str = ""  # Plain text, such as "dB". It is shown after the box, and the student may type it too.


@dataclass(frozen=True)
class Teaching:
    minutes: int
    prerequisites: Sequence[str]
    misconceptions: Sequence[str]
    assignments: Sequence[str]


@dataclass(frozen=True)
class Notes:
    title: str
    lead: str
    objectives: Sequence[str] = ()
    summary: Sequence[str] = ()
    terms: Sequence[str] = ()  # Entries of the glossary.
    presets: Mapping[str, Preset] = field(default_factory=dict)
    steps: Mapping[str, Preset] = field(default_factory=dict)  # "Try this".
    questions: Sequence[Question] = ()
    teaching: Teaching | None = None

    @classmethod
    def from_table(cls, table: dict[str, Any]) -> Self:
        for group in ("presets", "steps"):
            table[group] = {name: Preset(**preset) for name, preset in table.get(group, {}).items()}
        table["questions"] = [
            Question(**question | {"id": name, "options": [Option(**option) for option in question["options"]]})
            for name, question in table.get("questions", {}).items()
        ]
        if "teaching" in table:
            table["teaching"] = Teaching(**table["teaching"])
        return cls(**table)
