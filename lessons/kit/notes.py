"""The contents of a lesson's `notes.toml`. Every text is Markdown, and may hold maths and {{numbers}}."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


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

    ask: str
    options: Sequence[Option]
    tolerance: float | None = None
    hint: str = ""  # For a number that matches no option.
    inline: bool = False  # Whether the text places it, by `::: question ID`.
    unit: str = ""  # Plain text, such as "dB". It is shown after the box, and the student may type it too.
    id: str = field(default="", metadata={"written": False})  # The name of its table.
    edition: str = field(default="", metadata={"written": False})  # A digest of a question that a course wrote.

    @property
    def saved_as(self) -> str:
        """Its key in saved progress. A built-in question never changes, so its name is enough."""
        return f"{self.id}@{self.edition}" if self.edition else self.id


@dataclass(frozen=True)
class Teaching:
    minutes: int
    prerequisites: Sequence[str] = ()
    misconceptions: Sequence[str] = ()
    assignments: Sequence[str] = ()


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
