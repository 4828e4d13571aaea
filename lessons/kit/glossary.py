"""The terms and symbols of a `glossary.toml`."""

import tomllib
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Entry:
    heading: str
    meaning: str


def read_glossary(path: Path) -> dict[str, Entry]:
    table = tomllib.loads(path.read_text(encoding="utf-8"))
    return {name: Entry(**entry) for name, entry in sorted(table.items(), key=lambda item: item[1]["heading"].lower())}
