"""One mask from delimited text, as spreadsheets, pandas, NumPy, R and MATLAB save it."""

import csv
import json
import re
from collections import Counter
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

TEXT_LIMIT = 32 * 2**20
LINE_LIMIT = 20_000
LINE_LENGTH_LIMIT = 100_000

_MOST_HEADINGS = 30
_MISSING = {"", "na", "n/a", "#n/a", "null", "none", "?", "-"}
_UNAMBIGUOUS = "Write the values as true/false, or save the mask as .npy or .mat"


class _Row(NamedTuple):
    line: int
    cells: list[str]


def parse_mask(data: bytes) -> NDArray[np.int8]:
    """The table's values, each 0, 1 or −1, without its title, header row and index column."""
    if len(data) > TEXT_LIMIT:
        raise ValueError(f"a text file holds one mask, and may have at most {TEXT_LIMIT >> 20} MiB")
    text = data.decode(json.detect_encoding(data), errors="replace")
    if "\0" in text:
        raise ValueError("this is not a .npy, .npz, .mat (-v6 or -v7), PNG or text file")
    rows, delimiter = _split(text)
    if not rows:
        raise ValueError("the file is empty")
    width = Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]
    opening = rows[: _MOST_HEADINGS + 1]
    start = next((index for index, row in enumerate(opening) if not _is_heading(row.cells, width)), None)
    if start is None:
        last = opening[-1]
        raise ValueError(f"no row up to line {last.line} ({_show(last)}) holds 0/1, ±1 or true/false")
    header, body = (rows[start - 1].cells if start else []), rows[start:]
    for row in body:
        if len(row.cells) != width:
            raise ValueError(
                f"the rows are ragged: line {row.line} has {len(row.cells)} cells ({_show(row)}), "
                f"where others have {width}"
            )
    if len(header) > width and (delimiter != " " or _counts_up(header)):
        raise ValueError(f"line {rows[start - 1].line} heads {len(header)} columns, but the rows fill {width}")
    _refuse_several_masks(body)
    if not header and delimiter == ",":
        _refuse_decimal_column(body)
    return _values(*_drop_labels(header, body))


def _split(text: str) -> tuple[list[_Row], str]:
    """The rows that hold anything, without the empty columns to their left and right."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").rstrip().split("\n", LINE_LIMIT)
    if len(lines) > LINE_LIMIT:
        raise ValueError(f"a text file holds one mask, and may have at most {LINE_LIMIT:,} lines")
    if max(map(len, lines)) > LINE_LENGTH_LIMIT:
        raise ValueError(f"a line may have at most {LINE_LENGTH_LIMIT:,} characters")
    lines = ["" if re.match(r"\s*[#%]+(\s|$)", line) else line for line in lines]
    votes = Counter(_delimiter(line[:200]) for line in [line for line in lines if line.strip()][:-10:-1])
    delimiter = votes.most_common(1)[0][0] if votes else ","
    rows = []
    for number, line in enumerate(lines, 1):
        if delimiter == " ":
            cells = line.replace('"', "").split()
        elif '"' in line:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        else:
            cells = line.split(delimiter)
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            rows.append(_Row(number, cells))
    tables = [row.cells for row in rows if _is_value(row.cells[-1])]
    margin = min((next(n for n, cell in enumerate(cells) if cell.strip()) for cells in tables), default=0)
    if margin:
        rows = [_Row(line, cells[margin:]) for line, cells in rows if cells[margin:]]
    return rows, delimiter


def _delimiter(line: str) -> str:
    """A comma comes last, since beside any other delimiter it is a decimal comma."""
    bare = re.sub(r'"[^"]*("|$)', "x", line)
    for delimiter in ";\t|":
        if delimiter in bare:
            return delimiter
    return " " if re.search(r"[\d,]\d\s+[-+\d]|^[^,]*[^,\s]\s+[^,\s][^,]*$", bare) else ","


def _number(cell: str) -> float | None:
    word = cell.strip().strip("'").lower()
    if word in ("true", "false"):
        return float(word == "true")
    try:
        return float(word.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None


def _is_value(cell: str) -> bool:
    return _number(cell) in (0, 1, -1)


def _is_word(cell: str) -> bool:
    return _number(cell) is None and cell.strip().lower() not in _MISSING


def _counts_up(cells: list[str]) -> bool:
    """Whether these are 0, 1, 2, … or 1, 2, …, and go far enough not to be values of a mask."""
    first = _number(cells[0]) if cells else None
    if first not in (0, 1) or first + len(cells) < 3:
        return False
    return all(_number(cell) == first + place for place, cell in enumerate(cells))


def _is_heading(cells: list[str], width: int) -> bool:
    """Whether this is a title or a header. A row of the mask with a slip in it is neither."""
    corner, names = cells[0], cells[1:]
    if _counts_up(cells) or (_number(corner) is None and _counts_up(names)):
        return True
    if not corner.strip() and _could_be_labels(names):
        return len(cells) == width
    if not any(map(_is_word, cells)):
        return False
    values = sum(map(_is_value, cells))
    return values == 0 or (len(cells) != width and 2 * values <= len(cells))


def _drop_labels(header: list[str], body: list[_Row]) -> tuple[list[_Row], int]:
    """The rows of the mask, and the column at which it starts."""
    table = [row.cells for row in body]
    top, left = table[0], [cells[0] for cells in table]
    numbered = _counts_up(header) and _number(header[0]) == 0
    blank_corner = len(header) == len(top) and header[0].strip() in ("", "Unnamed: 0")
    named = all(map(_is_word, left)) and len(set(left)) == len(left) > 1
    if len(top) > 1 and (named or _counts_up(left)):
        return body, 1
    if blank_corner or (numbered and len(header) < len(top)):
        if len(top) == 1 or (all(map(_is_value, left)) and not _could_be_labels(left)):
            raise ValueError("the first column has no heading, as if an index, but does not number the rows")
        return body, 1
    if numbered:
        return body, 0

    # pandas labels a side of one or two as 0 or 0, 1. Only values spelt otherwise can show that it has.
    header_like = len(left) > 1 and _could_be_labels(top)
    index_like = len(top) > 1 and _could_be_labels(left)
    if header_like or index_like:
        others = table[1:] if header_like else [cells[1:] for cells in table]
        if (header_like and index_like) or {cell.strip() for cell in chain(*others)} <= {"0", "1"}:
            kind, cells = ("row", top) if header_like else ("column", left)
            raise ValueError(
                f"the first {kind} ({', '.join(cells)}) could be part of the mask, or labels such as pandas "
                f"writes. {_UNAMBIGUOUS}"
            )
    return body[header_like:], int(index_like)


def _could_be_labels(cells: list[str]) -> bool:
    return [cell.strip() for cell in cells] in (["0"], ["0", "1"])


def _refuse_several_masks(body: list[_Row]) -> None:
    gaps = [place for place, (row, after) in enumerate(pairwise(body), 1) if after.line > row.line + 1]
    heights = {end - start for start, end in pairwise([0, *gaps, len(body)])}
    if gaps and len(heights) == 1 and heights != {1}:
        raise ValueError(
            f"empty rows, as at line {body[gaps[0] - 1].line + 1}, cut the table into {len(gaps) + 1} equal "
            "blocks. Save one mask per file, or remove the empty rows if it is one mask"
        )


def _refuse_decimal_column(body: list[_Row]) -> None:
    if all(len(row.cells) == 2 and re.fullmatch(r"0+([eE][-+]0+)?\s*", row.cells[1]) for row in body):
        raise ValueError(
            f"line {body[0].line} ({','.join(body[0].cells)}) and the rest could be two columns, or one "
            f"with decimal commas. {_UNAMBIGUOUS}"
        )


def _values(body: list[_Row], skip: int) -> NDArray[np.int8]:
    known: dict[str, int] = {}
    mask = np.empty((len(body), len(body[0].cells) - skip), np.int8)
    for target, (line, cells) in zip(mask, body, strict=True):
        values = cells[skip:]
        if not known.keys() >= set(values):
            for column, cell in enumerate(values, skip + 1):
                if cell in known:
                    continue
                value = _number(cell)
                if value not in (0, 1, -1):
                    found = f"holds {cell.strip()[:20]!r}" if cell.strip() else "is empty"
                    raise ValueError(f"line {line}, column {column} {found}; use 0/1, ±1 or true/false")
                known[cell] = int(value)
        target[:] = np.fromiter(map(known.__getitem__, values), np.int8, len(values))
    return mask


def _show(row: _Row) -> str:
    return ", ".join(repr(cell[:20]) for cell in row.cells[:3]) + (", …" if len(row.cells) > 3 else "")
