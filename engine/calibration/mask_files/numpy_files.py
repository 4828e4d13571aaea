"""NumPy's .npy and .npz, and SciPy's sparse .npz."""

import io
import math
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from engine.calibration.mask_files.archives import content_of
from engine.calibration.mask_files.parts import (
    FIRST,
    Content,
    Found,
    Source,
    Unusable,
    Variable,
    natural_order,
    unnumbered,
)
from engine.calibration.mask_files.stacks import dense, masks_among, masks_in

_LONGEST_HEADER = 2**14


def read_npy(data: Content, source: Source) -> Found:
    source.allowance.spend(len(data))
    array = _array(data)
    if array is None:
        raise Unusable("pickled Python objects are not read; save masks of several sizes with numpy.savez")
    yield masks_in(array, FIRST, source)


def is_npz(archive: ZipFile) -> bool:
    return all(name.endswith(".npy") and "/" not in name for name in archive.namelist())


def read_npz(data: Content, archive: ZipFile, source: Source) -> Found:
    members = archive.infolist()
    if len({unnumbered(member.filename) for member in members}) == 1:  # Numbered files, zipped in any order.
        members = sorted(members, key=lambda member: natural_order(member.filename))
    variables = [Variable(each.filename.removesuffix(".npy"), _array(content_of(archive, each))) for each in members]
    if {"format", "shape", "data"} <= {variable.name for variable in variables}:
        from scipy.sparse import load_npz

        yield masks_in(dense(load_npz(io.BytesIO(data)), source), FIRST, source)
    else:
        yield from masks_among(variables, FIRST, source)


def _array(data: Content) -> NDArray[Any] | None:
    """A view of the bytes, or None for a pickle. np.load would first allocate whatever the header claims."""
    file, npy = io.BytesIO(data[:_LONGEST_HEADER]), np.lib.format
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, by_columns, dtype = read_header(file)
    if dtype.hasobject:
        return None
    if len(data) - file.tell() > math.prod(shape) * dtype.itemsize:
        raise Unusable("more data follows the array; save several arrays with numpy.savez")
    return np.ndarray(shape, dtype, data, file.tell(), order="F" if by_columns else "C")
