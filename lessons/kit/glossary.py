"""A term or symbol of a `glossary.toml`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    heading: str
    meaning: str
