"""MATLAB's .mat up to -v7. SciPy reads it, but believes every size and type in it, so we check those first."""

import io
import math
import struct
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from engine.calibration.mask_files.limits import PIECE, unpack
from engine.calibration.mask_files.parts import LAST, Content, Found, Source, Variable
from engine.calibration.mask_files.stacks import dense, masks_among

_HEADER = 128
_MATRIX, _COMPRESSED = 14, 15
_PLAIN_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CELL, _STRUCT, _OBJECT, _TEXT, _SPARSE, _FUNCTION, _OPAQUE = 1, 2, 3, 4, 5, 16, 17
_COMPLEX_FLAG = 0x800


def read_mat(data: Content, source: Source) -> Found:
    yield from masks_among(_variables(data, source), LAST, source)


def _variables(data: Content, source: Source) -> Iterator[Variable]:
    from scipy.io import loadmat

    order = "<" if data[126:_HEADER] == b"IM" else ">"
    for kind, body in _elements(memoryview(data)[_HEADER:], order):
        name, is_object = _check(_inflated(body, order, source) if kind == _COMPRESSED else body, order, source)
        if is_object:
            yield Variable(name, None)
        elif name:  # The one variable with no name is MATLAB's own store for objects.
            alone = b"".join([data[:_HEADER], struct.pack(order + "II", kind, len(body)), body])
            yield from _leaves(name, loadmat(io.BytesIO(alone))[name], source)


def _leaves(name: str, value: Any, source: Source) -> Iterator[Variable]:
    """The arrays in cells and structs, in MATLAB's order and under the names that it would use."""
    from scipy.sparse import issparse

    if issparse(value):
        yield Variable(name, dense(value, source))
    elif type(value) is not np.ndarray:
        yield Variable(name, None)
    elif not value.dtype.hasobject:
        yield Variable(name, value)
    else:
        for number, item in enumerate(value.ravel(order="F"), 1):
            if not value.dtype.names:
                yield from _leaves(f"{name}{{{number}}}", item, source)
            for field in value.dtype.names or ():
                yield from _leaves(name + f"({number})" * (value.size > 1) + f".{field}", item[field], source)


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    """The type and the body of each tagged element."""
    position = 0
    while position < len(data):
        kind, size = struct.unpack_from(order + "II", data, position)
        if kind >> 16:  # A short body sits inside its tag.
            yield kind & 0xFFFF, data[position + 4 : position + 8][: kind >> 16]
            position += 8
        else:
            yield kind, data[position + 8 : position + 8 + size]
            position += 8 + (size if kind == _COMPRESSED else 8 * math.ceil(size / 8))


def _inflated(packed: memoryview, order: str, source: Source) -> memoryview:
    unpacker, stream = zlib.decompressobj(), io.BytesIO(packed)

    def read(most: int) -> bytes:
        while True:
            supply = unpacker.unconsumed_tail or stream.read(PIECE)
            if (piece := unpacker.decompress(supply, most)) or not supply or unpacker.eof:
                return piece

    size = struct.unpack(order + "II", read(8))[1]
    source.allowance.spend(size)
    return memoryview(unpack(read, size))


def _check(matrix: memoryview, order: str, source: Source) -> tuple[str, bool]:
    """A matrix's name, and whether it is an object. Raises if it claims more than it holds, or an unknown type."""
    source.allowance.spend(parts=1)
    head: list[memoryview] = []
    children = 0
    for kind, body in _elements(matrix, order):
        if kind == _MATRIX:
            children += 1
            if body:
                _check(body, order, source)
            else:
                source.allowance.spend(parts=1)
        elif kind in _PLAIN_TYPES and not children and len(head) < 8:
            head.append(body)
        else:
            raise ValueError("an element of unknown type")
    flags, _ = struct.unpack(order + "II", head[0])
    kind = flags & 0xFF
    if kind == _OPAQUE:
        return str(head[1], "latin-1"), True
    size = math.prod(np.frombuffer(head[1][:256], order + "u4").tolist())
    if kind in (_STRUCT, _OBJECT):
        fields = len(head[-1]) // struct.unpack(order + "i", head[-2])[0]
        source.allowance.spend(8 * size)
        is_whole = children == size * fields
    elif kind in (_CELL, _FUNCTION):
        is_whole = children == size
    else:
        source.allowance.spend(4 * size * (kind == _TEXT))
        is_whole = len(head) == (6 if kind == _SPARSE else 4) + bool(flags & _COMPLEX_FLAG)
    if not is_whole:
        raise ValueError("elements are missing")
    return str(head[2], "latin-1"), kind in (_OBJECT, _FUNCTION)
