"""A figure's numbers as CSV, at full precision. docs/figures.md describes the columns."""

import csv
from collections.abc import Iterable, Iterator
from io import StringIO
from itertools import chain, repeat
from typing import Any

import numpy as np

from lessons.kit.charts import Chart, Surface
from lessons.kit.files.contents import Contents
from lessons.kit.pictures import Picture
from lessons.kit.plots import at_frame
from lessons.kit.updates import Heights, Points, Position

Row = Iterable[Any]

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def table(contents: Contents) -> bytes:
    figure, source = contents.figure, contents.settings | contents.report
    values = [_inert(value) for value in source.values()]
    sources: Iterator[Row]
    if isinstance(figure, Chart):
        rows, sources = _chart_rows(contents, figure), repeat(values)
    else:  # A painting's code on each of 65,536 rows would dwarf the numbers.
        rows, sources = _picture_rows(contents, figure), chain([values], repeat([None] * len(values)))
    text = StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_inert, [*next(rows), *source]))
    writer.writerows([*row, *rest] for row, rest in zip(rows, sources, strict=False))
    return text.getvalue().encode("utf-8-sig")  # The byte-order mark makes Excel read Greek letters.


def _inert(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value


def _chart_rows(contents: Contents, chart: Chart) -> Iterator[Row]:
    header = ["series", chart.x_label or "x", chart.y_label or "y", "standard_error"]
    header += ["height"] * any(isinstance(layer, Surface) for layer in chart.layers)
    yield header
    for layer, shown in contents.filled:
        series = _inert(contents.plain(layer.label) or layer.name)
        yield from ([series, *point][: len(header)] for point in _points(shown))


def _points(shown: Points | Position | Heights) -> Iterable[Row]:
    """Each as x, y, standard error and height."""
    match shown:
        case Position(x=x):
            return [(x, None, None, None)]
        case Heights(x=x, y=y, z=z):
            return zip(*(each.ravel().tolist() for each in np.meshgrid(x, y)), repeat(None), z.ravel().tolist())
        case Points(x=x, y=y, error=error):
            return zip(x.tolist(), y.tolist(), repeat(None) if error is None else error.tolist(), repeat(None))


def _picture_rows(contents: Contents, picture: Picture) -> Iterator[Row]:
    run, scale = contents.run, picture.scale
    values = at_frame(run.frames(picture.name), contents.frame)
    rows, columns = np.indices(values.shape) + 1
    cells: dict[str, Any] = {"frame": np.full(values.shape, contents.frame), "row": rows, "column": columns}
    cells["value"] = np.where(values, scale.high, scale.low) if scale.binary else values
    if len(crosses := run.crosses(picture.name)):
        cells["crossed"] = at_frame(crosses, contents.frame).astype(int)
    yield list(cells)
    yield from zip(*(np.ravel(each).tolist() for each in cells.values()), strict=True)
