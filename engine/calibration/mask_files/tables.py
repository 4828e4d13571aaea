"""One mask from a table: delimited text, as spreadsheets, pandas, NumPy, R and MATLAB save it, or a sheet."""

import csv
import json
import re
from collections import Counter
from itertools import chain, pairwise
from statistics import mode
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.calibration.mask_files.limits import OverLimit
from engine.calibration.mask_files.parts import FIRST, Content, Found, Masks, Source, Unusable, sized
from engine.calibration.mask_files.stacks import masks_in
from engine.calibration.patterns import ALLOWED_VALUES

TEXT_LIMIT = 32 * 2**20
LINE_LIMIT = 20_000
LINE_LENGTH_LIMIT = 100_000

_MOST_HEADINGS = 30
_MISSING = {"", "na", "n/a", "#n/a", "null", "none", "?", "-"}
_UNAMBIGUOUS = "Write the values as true/false, or save the mask as .npy or .mat"
_VALUES = (0, 1, -1, 255)
# Spreadsheets write these in the language of their menus.
_TRUE = "true wahr vrai verdadero verdadeiro vero waar sant sand sann tosi prawda pravda igaz doğru истина"
_FALSE = "false falsch faux falso onwaar falskt falsk usann epätosi fałsz nepravda hamis yanlış yanliş ложь"
_TRUTH = dict.fromkeys(_TRUE.split(), 1.0) | dict.fromkeys(_FALSE.split(), 0.0)


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_text(data: Content, source: Source) -> Found:
    text = data[:TEXT_LIMIT].decode(json.detect_encoding(data), errors="replace")
    if "\0" in text:
        raise Unusable(
            "this is not a .npy, .npz, .mat (-v6 or later), HDF5, .xlsx, zip, PNG, TIFF, BMP, GIF or text file"
        )
    if len(data) > TEXT_LIMIT:
        raise OverLimit(f"a text file holds one mask, and may have at most {TEXT_LIMIT >> 20} MiB")
    source.allowance.spend(len(data))
    yield read_table(*_split(text), source)


def read_table(table: list[list[str]], delimiter: str, source: Source) -> Masks:
    """The table's values, without its title, header row and index column. An empty line has no cells."""
    written = [_Row(line, cells) for line, cells in enumerate(table, 1) if cells]
    filled = _fill_blanks(written)
    mask, body = _mask(_trimmed(filled or written), delimiter)
    masks = masks_in(mask, FIRST, source)
    beside = [row.cells for row in written if body[0].line <= row.line <= body[-1].line]
    if filled:
        source.note(f"read blank cells as 0, in a mask of {sized(mask.shape)}")
    elif len(beside) > len(body) or len(beside[0]) > len(body[0].cells):
        source.note(f"left out rows or columns with no values, for a mask of {sized(mask.shape)}")
    return masks


def _mask(rows: list[_Row], delimiter: str) -> tuple[NDArray[np.int16], list[_Row]]:
    """The mask, and the rows that hold it."""
    if not rows:
        raise Unusable("the table is empty")
    width = Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]
    opening = rows[: _MOST_HEADINGS + 1]
    start = next((index for index, row in enumerate(opening) if not _is_heading(row.cells, width)), None)
    if start is None:
        last = opening[-1]
        raise Unusable(f"no row up to line {last.line} ({_show(last)}) holds {ALLOWED_VALUES}")
    header, body = (rows[start - 1].cells if start else []), rows[start:]
    for row in body:
        if len(row.cells) != width:
            raise Unusable(
                f"the rows are ragged: line {row.line} has {len(row.cells)} cells ({_show(row)}), "
                f"where others have {width}"
            )
    if len(header) > width and (delimiter != " " or _counts_up(header)):
        raise Unusable(f"line {rows[start - 1].line} heads {len(header)} columns, but the rows fill {width}")
    header, body = _drop_remarks(header, body)
    _refuse_several_masks(body)
    if not header and delimiter == ",":
        _refuse_decimal_column(body)
    body, skip = _drop_labels(header, body)
    return _values(body, skip), body


def _split(text: str) -> tuple[list[list[str]], str]:
    """The cells of each line, and the delimiter between them."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n \x1a").split("\n", LINE_LIMIT)
    if len(lines) > LINE_LIMIT:
        raise Unusable(f"a text file holds one mask, and may have at most {LINE_LIMIT:,} lines")
    if max(map(len, lines)) > LINE_LENGTH_LIMIT:
        raise Unusable(f"a line may have at most {LINE_LENGTH_LIMIT:,} characters")
    lines = ["" if re.match(r"\s*[#%]+(\s|$)", line) else line for line in lines]
    votes = Counter(_delimiter(line[:200]) for line in [line for line in lines if line.strip()][:-10:-1])
    delimiter = votes.most_common(1)[0][0] if votes else ","
    return [_cells(line, delimiter) for line in lines], delimiter


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return line.replace('"', "").split()
    if '"' in line:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return line.split(delimiter) if line.strip(" ") else []


def _fill_blanks(rows: list[_Row]) -> list[_Row] | None:
    """If the table marks its visible antennas and leaves the others blank: the same, with those filled in."""
    width = max((len(row.cells) for row in rows), default=0)
    start = 0
    for place, (_, cells) in enumerate(rows[:_MOST_HEADINGS], 1):
        if _is_heading(cells, width):
            start = place
        elif any(map(str.strip, cells)):
            break
    body = rows[start:]
    labels = [row.cells[0] for row in body]
    skip = int(_counts_up(labels) or all(map(_is_word, labels)))
    if any(_number(cell) not in (1, 255) for row in body for cell in set(row.cells[skip:]) if cell.strip()):
        return None
    if len(body) * width > TEXT_LIMIT:
        raise OverLimit(f"a table may have at most {TEXT_LIMIT:,} cells")
    padded = [row.cells + [""] * (width - len(row.cells)) for row in body]
    marked = np.array([[bool(cell.strip()) for cell in cells[skip:]] for cells in padded], bool, ndmin=2)
    if marked[marked.any(axis=1)][:, marked.any(axis=0)].all():
        return None
    has_header = start > 0 and all(cell.strip() for cell in rows[start - 1].cells[skip:])
    rows_are_clear = skip or marked[[0, -1]].any(axis=1).all()
    columns_are_clear = has_header or marked[:, [0, -1]].any(axis=0).all()
    if not (rows_are_clear and columns_are_clear):
        raise Unusable(
            "blank cells seem to stand for 0, but a wholly blank row or column at the edge could be part of the "
            "mask or a margin. Fill the mask's blank cells with 0"
        )
    return rows[:start] + [
        _Row(row.line, [cell.strip() or "false" for cell in cells]) for row, cells in zip(body, padded, strict=True)
    ]


def _trimmed(written: list[_Row]) -> list[_Row]:
    """The rows that hold anything, without the empty columns to their left and right."""
    ends = [next((n for n in range(len(cells), 0, -1) if cells[n - 1].strip()), 0) for _, cells in written]
    # A row of values that stops short of the others has empty cells, and is not ragged.
    common = max(mode(ends or [0]), 1)
    rows = [
        _Row(line, cells[: max(end, common) if _is_value(cells[end - 1]) and _is_value(cells[0]) else end])
        for (line, cells), end in zip(written, ends, strict=True)
        if end
    ]
    tables = [row.cells for row in rows if _is_value(row.cells[-1])]
    margin = min((next(n for n, cell in enumerate(cells) if cell.strip()) for cells in tables), default=0)
    if margin:
        rows = [_Row(line, cells[margin:]) for line, cells in rows if cells[margin:]]
    return rows


def _delimiter(line: str) -> str:
    """A comma comes last, since beside any other delimiter it is a decimal comma."""
    bare = re.sub(r'"[^"]*("|$)', "x", line)
    for delimiter in ";\t|":
        if delimiter in bare:
            return delimiter
    return " " if re.search(r"[\d,]\d\s+[-+\d]|^[^,]*[^,\s]\s+[^,\s][^,]*$", bare) else ","


def _number(cell: str) -> float | None:
    word = cell.strip().strip("'").lower()
    if word in _TRUTH:
        return _TRUTH[word]
    try:
        return float(word.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None


def _is_value(cell: str) -> bool:
    return _number(cell) in _VALUES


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


def _drop_remarks(header: list[str], body: list[_Row]) -> tuple[list[str], list[_Row]]:
    """Without the columns on the right that hold nothing but words."""
    width = len(body[0].cells)
    while width > 1 and len(body) > 1 and all(_is_word(row.cells[width - 1]) for row in body):
        header, width = header[:-1], width - 1
    return header, [_Row(line, cells[:width]) for line, cells in body]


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
            raise Unusable("the first column has no heading, as if an index, but does not number the rows")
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
            raise Unusable(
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
        raise Unusable(
            f"empty rows, as at line {body[gaps[0] - 1].line + 1}, cut the table into {len(gaps) + 1} equal "
            "blocks. Save one mask per file, or remove the empty rows if it is one mask"
        )


def _refuse_decimal_column(body: list[_Row]) -> None:
    if all(len(row.cells) == 2 and re.fullmatch(r"0+([eE][-+]0+)?\s*", row.cells[1]) for row in body):
        raise Unusable(
            f"line {body[0].line} ({','.join(body[0].cells)}) and the rest could be two columns, or one "
            f"with decimal commas. {_UNAMBIGUOUS}"
        )


def _values(body: list[_Row], skip: int) -> NDArray[np.int16]:
    known: dict[str, int] = {}
    mask = np.empty((len(body), len(body[0].cells) - skip), np.int16)
    for target, (line, cells) in zip(mask, body, strict=True):
        values = cells[skip:]
        if not known.keys() >= set(values):
            for column, cell in enumerate(values, skip + 1):
                if cell in known:
                    continue
                value = _number(cell)
                if value not in _VALUES:
                    found = f"holds {cell.strip()[:20]!r}" if cell.strip() else "is empty"
                    raise Unusable(f"line {line}, column {column} {found}; use {ALLOWED_VALUES}")
                known[cell] = int(value)
        target[:] = np.fromiter(map(known.__getitem__, values), np.int16, len(values))
    return mask


def _show(row: _Row) -> str:
    return ", ".join(repr(cell[:20]) for cell in row.cells[:3]) + (", …" if len(row.cells) > 3 else "")
