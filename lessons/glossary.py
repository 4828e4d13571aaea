"""The terms and symbols of `glossary.toml`."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Entry:
    heading: str
    meaning: str


@cache
def entries() -> dict[str, Entry]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name: Entry(**entry) for name, entry in sorted(table.items(), key=lambda item: item[1]["heading"].lower())}
