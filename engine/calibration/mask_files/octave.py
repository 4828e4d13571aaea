"""The text that Octave's `save` writes by default: for each variable, some `# key: value` lines and its numbers."""

import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.calibration.mask_files.parts import LAST, Content, Found, Source, Variable
from engine.calibration.mask_files.stacks import dense, masks_among

_HEADING = re.compile(rb"^# name: (.*)\n((?:# (?!name: )\w+: .*\n){0,9})", re.MULTILINE)
_NUMBERS = re.compile(r"(global )?(sparse )?(bool |float |u?int\d+ )?(matrix|scalar|bool)")


def read_octave(data: Content, source: Source) -> Found:
    source.allowance.spend(parts=data.count(b"# name: "))
    yield from masks_among(_variables(data, source), LAST, source)


def _variables(data: Content, source: Source) -> Iterator[Variable]:
    """The contents of a cell or a struct follow it as variables of their own."""
    headings = list(_HEADING.finditer(data))
    cell, number = "", 0
    for heading, end in zip(headings, [each.start() for each in headings[1:]] + [len(data)], strict=True):
        name = heading[1].decode().strip()
        keys = dict(re.findall(r"# (\w+): (.*\S)", heading[2].decode()))
        if name == "<cell-element>":
            number += 1
            name = f"{cell}{{{number}}}"
        elif keys["type"].endswith("cell"):
            cell, number = name, 0
        if _NUMBERS.fullmatch(keys["type"]):
            yield Variable(name, _array(keys, bytes(memoryview(data)[heading.end() : end]), source))
        elif not keys["type"].endswith(("cell", "struct")):
            yield Variable(name, None)


def _array(keys: dict[str, str], body: bytes, source: Source) -> NDArray[Any]:
    source.allowance.spend(8 * (body.count(b" ") + body.count(b"\t")))  # Each number follows a space.
    numbers = np.fromstring(body.replace(b"NA", b"NaN"), sep=" ")
    if "ndims" in keys:
        axes = int(keys["ndims"])
        return numbers[axes:].reshape(numbers[:axes].astype(int), order="F")
    shape = int(keys.get("rows", 1)), int(keys.get("columns", 1))
    if "nnz" in keys:
        from scipy.sparse import coo_array

        rows, columns, values = numbers.reshape(int(keys["nnz"]), 3).T
        return dense(coo_array((values, (rows.astype(int) - 1, columns.astype(int) - 1)), shape), source)
    return numbers.reshape(shape) if math.prod(shape) else np.empty(0)
