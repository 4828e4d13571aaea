"""Reads an author's files. A dataclass says which keys a TOML table may have, and of which types."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin

from lessons.kit.loading.mistakes import Mistakes, located, refuse, unknown

Table = dict[str, Any]

KINDS: dict[Any, tuple[tuple[type, ...], str]] = {
    str: ((str,), "text in quotes"),
    bool: ((bool,), "true or false"),
    int: ((int,), "a whole number"),
    float: ((int, float), "a number"),
    Sequence: ((list,), "a list in square brackets"),
    Mapping: ((dict,), "a table"),
}


def read_text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Mistakes(f"{file}: it is not UTF-8; save it with that encoding") from None
    except OSError as problem:
        raise Mistakes(f"{file}: {problem.strerror}") from None


def read_table(file: Path) -> Table:
    try:
        return tomllib.loads(read_text(file))
    except tomllib.TOMLDecodeError as problem:
        advice = "; put LaTeX between single quotes" if "Unescaped" in str(problem) or "hex" in str(problem) else ""
        raise Mistakes(f"{file}: {problem}{advice}") from None


def build(kind: Any, table: Table, file: Path, key: str = "") -> Any:
    causes: list[str] = []
    value = _build(kind, table, key, causes)
    refuse(located(file, causes))
    return value


def strings(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Each text in a table, with its dotted key."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict):
        for name, each in value.items():
            yield from strings(each, _below(key, name))
    elif isinstance(value, list | tuple):
        for each in value:
            yield from strings(each, key)


def _build(kind: Any, value: Any, key: str, causes: list[str]) -> Any:
    if kind is Any:
        return value
    if isinstance(kind, UnionType):  # TOML has no None.
        kind = get_args(kind)[0]
    shape = Mapping if is_dataclass(kind) else get_origin(kind) or kind
    types, description = KINDS[shape]
    if type(value) not in types:
        causes.append(f"{key} must be {description}")
        return None
    if is_dataclass(kind):
        return _build_dataclass(kind, value, key, causes)
    if shape is Sequence:
        return [_build(get_args(kind)[0], each, f"{key}[{at}]", causes) for at, each in enumerate(value, 1)]
    if shape is Mapping:
        return {name: _build(get_args(kind)[1], each, _below(key, name), causes) for name, each in value.items()}
    return value


def _build_dataclass(kind: Any, table: Table, key: str, causes: list[str]) -> Any:
    known = {field.name: field for field in fields(kind) if field.metadata.get("written", True)}
    needed = [name for name, field in known.items() if field.default is field.default_factory is MISSING]
    causes += [f"{key}: {cause}" if key else cause for cause in unknown("key", table, known)]
    causes += [f"{_below(key, name)} is missing" for name in needed if name not in table]
    values = {name: _build(known[name].type, table[name], _below(key, name), causes) for name in known if name in table}
    return None if causes else kind(**values)


def _below(key: str, name: str) -> str:
    return f"{key}.{name}" if key else name
