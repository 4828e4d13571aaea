"""HDF5: MATLAB's .mat -v7.3, and plain .h5 files."""

import io
import math
import re
import zlib
from collections.abc import Iterator
from typing import Any

from numpy.typing import NDArray

from engine.calibration.mask_files.parts import FIRST, LAST, Content, Found, Source, Unusable, Variable, natural_order
from engine.calibration.mask_files.stacks import dense, masks_among

_CHUNK_COST = 4096  # What the library needs to keep track of one chunk, however small.
_MATLAB_DATA = re.compile(r"|double|single|logical|u?int\d+|cell|struct")


def read_hdf5(data: Content, source: Source) -> Found:
    import h5py

    with h5py.File(io.BytesIO(data)) as file:
        variables = list(_members("", file, source))
    if data.startswith(b"MATLAB"):  # It stores each array with the axes reversed.
        turned = [Variable(name, None if values is None else values.T) for name, values in variables]
        yield from masks_among(turned, LAST, source)
    else:
        yield from masks_among(variables, FIRST, source)


def _members(prefix: str, group: Any, source: Source) -> Iterator[Variable]:
    source.allowance.spend(parts=len(group))
    for name in sorted(group, key=natural_order):
        if not name.startswith("#"):  # MATLAB keeps the contents of cells and objects under such names.
            yield from _leaves(prefix + name, _child(group, name), source)


def _child(group: Any, name: str) -> Any:
    import h5py

    if not isinstance(group.get(name, getlink=True), h5py.HardLink):
        raise Unusable("the file holds links, which are not followed; save the masks themselves")
    return group[name]


def _leaves(name: str, node: Any, source: Source) -> Iterator[Variable]:
    import h5py

    kind = node.attrs.get("MATLAB_class", b"")
    if not _MATLAB_DATA.fullmatch(kind if isinstance(kind, str) else kind.decode()) or "MATLAB_empty" in node.attrs:
        yield Variable(name, None)
    elif "MATLAB_sparse" in node.attrs:
        yield Variable(name, _sparse(node, source).T)
    elif isinstance(node, h5py.Group):
        yield from _members(name + ".", node, source)
    elif not isinstance(node, h5py.Dataset) or not node.size:
        yield Variable(name, None)
    elif h5py.check_ref_dtype(node.dtype):
        source.allowance.spend(parts=node.size)
        for number, reference in enumerate(_values(node, source).flat, 1):
            yield from _leaves(f"{name}{{{number}}}", node.file[reference], source)
    else:
        yield Variable(name, _values(node, source) if node.dtype.kind in "biuf" else None)


def _sparse(group: Any, source: Source) -> NDArray[Any]:
    from scipy.sparse import csc_array

    # A matrix of zeros has its column starts alone.
    stored = {key: _values(_child(group, key), source) for key in ("data", "ir", "jc") if key in group}
    values, rows, starts = stored.get("data", ()), stored.get("ir", ()), stored["jc"]
    return dense(csc_array((values, rows, starts), (int(group.attrs["MATLAB_sparse"]), len(starts) - 1)), source)


def _values(dataset: Any, source: Source) -> NDArray[Any]:
    if dataset.is_virtual or dataset.external:
        raise Unusable("the file keeps its data in other files; save the masks themselves")
    if not dataset.chunks:
        source.allowance.spend(dataset.nbytes)
        return dataset[...]
    chunks = math.prod(math.ceil(side / step) for side, step in zip(dataset.shape, dataset.chunks, strict=True))
    chunk_size = math.prod(dataset.chunks) * dataset.dtype.itemsize
    source.allowance.spend(chunks * max(chunk_size, _CHUNK_COST))

    def check(chunk: Any) -> None:  # The library would unpack a chunk to any length.
        skipped_filters, packed = dataset.id.read_direct_chunk(chunk.chunk_offset)
        most = chunk_size + _CHUNK_COST
        if not skipped_filters and len(zlib.decompressobj().decompress(packed, most)) == most:
            raise EOFError("not the declared size")

    if dataset.compression == "gzip":
        dataset.id.chunk_iter(check)
    return dataset[...]
