"""Stencils as people type or paste them.

A comma, a semicolon and a space before a sign each mean different things in MATLAB, NumPy and a spreadsheet. So a text
is read in every way that its punctuation allows, and accepted if just one stencil comes out.
"""

import cmath
import math
import re
from collections.abc import Iterable, Iterator

from lessons.typed_numbers import parse_numbers

Stencil = tuple[tuple[complex, ...], ...]
Cells = list[list[str]]

EXAMPLE = "0 0 0; 0 1 0.5; 0 0.5 0.25"
_LONGEST_TEXT = 1000
_DIGITS = r"(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"
_SIZE = rf"√?{_DIGITS}(?:/√?{_DIGITS})?"
_WEIGHT = re.compile(
    rf"(?P<real>[-+]?{_SIZE}(?=[-+]|$))?(?:(?P<sign>[-+]?)(?:(?P<imaginary>{_SIZE})\*?)?(?P<unit>[ij]))?"
)
_PRINTED_BY_NUMPY = re.compile(rf"({_DIGITS}) ?([-+]{_DIGITS}j)")  # It pads the real part: "1. +0.j"
_GAP = re.compile(r"\s*,\s*|\s+")
_TIGHT_COMMA = re.compile(r"(?<=\d),(?=\d)")


def parse_stencil(text: str) -> Stencil:
    """The 3×3 stencil that `text` stands for. Its weights are floats, unless one of them is complex.

    Along a side of three the centre is the middle entry, and along a side of one or two it is the first.

    >>> parse_stencil("[1 1/2; 1/2 1/4]")
    ((0.0, 0.0, 0.0), (0.0, 1.0, 0.5), (0.0, 0.5, 0.25))
    """
    if len(text) > _LONGEST_TEXT:
        raise ValueError(f"a stencil has at most 3×3 weights, and this text has over {_LONGEST_TEXT:,} characters")
    table, scale = _unwrap(text)
    stencils, problems = [], []
    for cells in _readings(table):
        try:
            stencils.append(_stencil(cells, scale))
        except ValueError as problem:
            problems.append(problem)
    if not stencils:
        raise problems[0]
    first, *others = dict.fromkeys(stencils)
    if others:
        raise ValueError(f'the stencil could be "{format_stencil(first)}" or "{format_stencil(others[0])}": type one')
    return first


def format_stencil(rows: Iterable[Iterable[complex]]) -> str:
    """Text that `parse_stencil` reads back exactly.

    >>> format_stencil([[0, 0, 0], [0, 1, -0.5j], [0, 0.5, 0.25]])
    '0 0 0; 0 1 0-0.5j; 0 0.5 0.25'
    """
    return "; ".join(" ".join(map(format_weight, row)) for row in rows)


def parse_weights(text: str) -> list[complex]:
    """A list of real or complex numbers, with or without brackets."""
    return parse_numbers(_plain(text).strip("[]{} "), parse_weight)


def parse_weight(text: str) -> complex:
    """One real or complex number, such as −0.5, 1/3, 1/√2 or 1+0.5j."""
    parts = _WEIGHT.fullmatch(_plain(text).strip().strip("()"))
    if not parts or not parts[0]:
        raise ValueError(f"{text!r} is not a number such as -0.5, 1/3 or 1+0.5j")
    imaginary = _real(parts["sign"] + (parts["imaginary"] or "1")) if parts["unit"] else 0
    weight = complex(_real(parts["real"] or "0"), imaginary)
    if not cmath.isfinite(weight):
        raise ValueError(f"{text!r} is not a finite number")
    return weight if weight.imag else weight.real


def format_weight(weight: complex) -> str:
    real, imaginary = (f"{float(part) + 0.0:+}".removesuffix(".0") for part in (weight.real, weight.imag))
    return real.removeprefix("+") + (f"{imaginary}j" if weight.imag else "")


def _real(text: str) -> float:
    sizes = [math.sqrt(float(part[1:])) if "√" in part else float(part) for part in text.lstrip("+-").split("/")]
    top, bottom = [*sizes, 1.0][:2]
    return (-top if text.startswith("-") else top) / bottom if bottom else math.inf


def _plain(text: str) -> str:
    """One spelling for each sign, space, root and fraction."""
    text = re.sub("[−–‐‑]", "-", "\n".join(text.lower().splitlines()))
    text = re.sub(r"[^\S\t\n]+", " ", text)
    text = re.sub(r"(?:\w+\.)?\bsqrt\(([^()]*)\)", r"√\1", text)
    return re.sub(r" ?/ ?", "/", text)


def _unwrap(text: str) -> tuple[str, complex]:
    """The table itself, without a name, a call or comments; and the factor that stands before or after it."""
    text = re.sub(r"#.*|(?<!\d)%.*|\.\.\. ?\n", "", _plain(text))
    text = re.sub(r"^\s*\w+ ?=|[; \n]+$", "", text)
    text = re.sub(r"(?s)(?:\w+\.)?\b(?:array|asarray|matrix|tensor)\((.*\])[^\[\]()]*\)", r"\1", text)
    scale: complex = 1.0
    if before := re.match(rf"\s*(\(?[-+]?{_SIZE}\)?) ?\*(?=[\s\[])", text):
        text, scale = text[before.end() :], parse_weight(before[1])
    if after := re.search(rf"(?<=\]) ?\.?([*/]) ?({_SIZE})$", text):
        text = text[: after.start()]
        scale *= parse_weight(after[2] if after[1] == "*" else f"1/{after[2]}")
    if text.count("[") != text.count("]") or text.count("(") != text.count(")"):
        raise ValueError("the stencil's brackets do not pair up")
    if re.search(r"\] ?\.?['’t]$", text):
        raise ValueError("the stencil is transposed: type its rows as they are meant")
    return text, scale


def _readings(table: str) -> Iterator[Cells]:
    """The ways to cut `table` into rows of cells, the likeliest first."""
    table = re.sub(r"\(([^(),]*[ij])\)", r"\1", table)  # Python prints (1+2j).
    bracketed = bool(re.search(r"[\[({]", table))
    if not bracketed and re.search(r"(?m)^\t|\t\t|\t$", table):
        raise ValueError("the stencil has an empty cell: type 0 there")
    table = re.sub(r"(?<=[\d.]) ?([-+]) (?=[\d.,/]*[ij])", r"\1", table)  # MATLAB prints 1 + 2i.
    if table.count("[") > 1:  # Brackets mark the rows, and a long row may be wrapped.
        table = re.sub(r"\s+", " ", table)
    rest, printed = _PRINTED_BY_NUMPY.subn("", table)
    if bracketed and printed > 1 and not re.search(r"[\d;]", rest):
        table = _PRINTED_BY_NUMPY.sub(r"\1\2", table)
    lines = [line for piece in re.split(r"[\[\](){}\n]", table) if (line := piece.strip(" \t,;"))]
    rows = [row for line in lines for piece in line.split(";") if (row := piece.strip(" \t,"))]

    has_tight_commas = bool(_TIGHT_COMMA.search(table))
    spaces_separate = any(re.search(r"[^,\s]\s+[^,\s]", row) for row in rows)
    commas_separate = not (has_tight_commas and spaces_separate)
    if commas_separate:
        yield [_GAP.split(row) for row in rows]
    if has_tight_commas and not (bracketed and commas_separate):
        yield [_GAP.split(_TIGHT_COMMA.sub(".", row)) for row in rows]
    if not bracketed and (has_tight_commas or len(lines) > 1):  # CSV, where the decimal mark is a comma.
        yield [[cell.strip() for cell in _TIGHT_COMMA.sub(".", line).split(";")] for line in lines]


def _stencil(cells: Cells, scale: complex) -> Stencil:
    if not cells:
        raise ValueError(f'the stencil has no weights: type rows such as "{EXAMPLE}"')
    if any("" in row for row in cells):
        raise ValueError("the stencil has an empty cell: type 0 there")
    rows = [[scale * parse_weight(cell) for cell in row] for row in cells]
    lengths = [len(row) for row in rows]
    if len(set(lengths)) > 1:
        raise ValueError(f"the stencil's rows must be equally long, but have {', '.join(map(str, lengths))} weights")
    height, width = len(rows), lengths[0]
    if max(height, width) > 3:
        raise ValueError(f"a stencil is at most 3×3, with a semicolon between rows, and this one is {height}×{width}")
    kind = complex if any(weight.imag for row in rows for weight in row) else float
    padded = [[kind(0)] * 3 for _ in range(3)]
    for down, row in enumerate(rows, start=height < 3):
        for across, weight in enumerate(row, start=width < 3):
            padded[down][across] += weight
    return tuple(map(tuple, padded))
