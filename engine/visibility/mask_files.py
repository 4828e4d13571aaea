"""Masks to and from files. The page and the command both read through `read_masks`."""

import io
import math
import struct
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine import checks
from engine.visibility.mask_text import parse_mask
from engine.visibility.patterns import binary_stack

UPLOAD_LIMIT = 512 * 2**20
UNPACKED_LIMIT = 512 * 2**20
MASK_LIMIT = 100_000

Arrays = Iterator[tuple[str, NDArray[Any]]]

_MAT_COMPRESSED = 15
_MAT_TEXT_CLASS = 4
_MAT_NUMBER_CLASSES = range(6, 16)
_MAT_NUMBER_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13}
_MAT_COMPLEX_FLAG = 0x800


class _Refusal(ValueError):
    """A sound file that we cannot use, as opposed to a library's complaint about a broken one."""


@dataclass
class _Allowance:
    """What the files may still unpack to. Readers ask before they unpack."""

    unpacked: int
    masks: int

    def spend(self, unpacked: int = 0, masks: int = 0) -> None:
        self.unpacked -= unpacked
        self.masks -= masks
        if self.unpacked < 0:
            raise _Refusal(f"the files unpack to more than the limit of {UNPACKED_LIMIT >> 20} MiB")
        if self.masks < 0:
            raise _Refusal(f"the files hold more than the limit of {MASK_LIMIT:,} masks")


def read_masks(files: Iterable[tuple[str, bytes]]) -> list[NDArray[np.uint8]]:
    """One 0/1 stack (count, N1, N2) for each file, or each variable in it, from (name, content) pairs.

    The content decides the form: .npy, .npz, .mat, PNG or delimited text. A ValueError names the file
    and the cause.

    >>> read_masks([("room.csv", b"a;b;c\\n1,0;1,0;0,0\\n1,0;0,0;0,0\\n")])[0].tolist()
    [[[1, 1, 0], [1, 0, 0]]]
    """
    contents, uploaded = [], 0
    for name, data in files:
        uploaded += len(data)
        if uploaded > UPLOAD_LIMIT:
            raise ValueError(f"{name}: the files add up to more than the limit of {UPLOAD_LIMIT >> 20} MiB")
        contents.append((name, data))
    if not contents:
        raise ValueError("files must hold at least one file")
    allowance = _Allowance(UNPACKED_LIMIT, MASK_LIMIT)
    stacks = []
    for name, data in contents:
        try:
            stacks += _read_file(bytes(data), allowance)
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
    return stacks


def write_masks(masks: ArrayLike, form: str) -> bytes:
    """A file that `read_masks` reads back: a stack as "npz" or "mat", or one mask as "csv" or "png"."""
    form = checks.choice("form", form, ("npz", "mat", "csv", "png"))
    stack = binary_stack("masks", masks)
    if form in ("csv", "png") and len(stack) > 1:
        raise ValueError(f"a {form} file holds one mask, not {len(stack)}; use 'npz' or 'mat'")
    file = io.BytesIO()
    if form == "npz":
        np.savez_compressed(file, masks=stack)
    elif form == "mat":
        from scipy.io import savemat

        savemat(file, {"masks": np.moveaxis(stack, 0, -1)}, do_compression=True)
    elif form == "png":
        from PIL import Image

        Image.fromarray(stack[0] == 1).save(file, "PNG")
    else:
        # In so narrow a table, a leading 0 or 0, 1 could be taken for labels.
        words = np.array(["false", "true"] if min(stack[0].shape) <= 2 else ["0", "1"])
        np.savetxt(file, words[stack[0]], fmt="%s", delimiter=",")
    return file.getvalue()


def _read_file(data: bytes, allowance: _Allowance) -> list[NDArray[np.uint8]]:
    stacks = []
    for label, array in _arrays(data, allowance):
        allowance.spend(masks=len(array) if array.ndim == 3 else 1)
        stacks.append(binary_stack(label, array))
    if not stacks:
        raise ValueError("the file holds no mask")
    return stacks


def _arrays(data: bytes, allowance: _Allowance) -> Arrays:
    for signature, form, reader in (
        (b"\x93NUMPY", ".npy", _read_npy),
        (b"PK\x03\x04", ".npz", _read_npz),
        (b"\x89PNG", "PNG", _read_png),
        ((b"MATLAB 5.0 MAT", b"MATLAB 7.0 MAT", b"MATLAB 7.3 MAT"), ".mat", _read_mat),
    ):
        if data.startswith(signature):
            try:
                yield from reader(data, allowance)
            except _Refusal:
                raise
            except Exception as error:  # The libraries answer a damaged file with errors of every type.
                raise ValueError(f"this {form} file is broken or cut short") from error
            return
    allowance.spend(len(data))
    yield "the table", parse_mask(data)


def _read_npy(data: bytes, allowance: _Allowance) -> Arrays:
    allowance.spend(len(data))
    yield "the array", _npy_array(data)


def _npy_array(data: bytes) -> NDArray[Any]:
    """A view of the bytes: np.load would first allocate whatever the header claims."""
    file, npy = io.BytesIO(data), np.lib.format
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, by_columns, dtype = read_header(file)
    if dtype.hasobject:
        raise _Refusal("pickled Python objects are not read; save each size of mask as an array of numbers")
    if len(data) - file.tell() > math.prod(shape) * dtype.itemsize:
        raise _Refusal("more data follows the array; save several arrays with numpy.savez")
    return np.ndarray(shape, dtype, data, file.tell(), order="F" if by_columns else "C")


def _read_npz(data: bytes, allowance: _Allowance) -> Arrays:
    if data.count(b"PK\x01\x02") > MASK_LIMIT:  # Even listing so many members would take long.
        raise _Refusal(f"the file holds more than the limit of {MASK_LIMIT:,} masks")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        allowance.spend(sum(member.file_size for member in members))
        for member in members:
            bounded = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            if not bounded or not member.filename.endswith(".npy"):
                raise _Refusal("this is not NumPy's .npz; unzip an archive, or save a workbook as CSV")
            with archive.open(member) as file:
                array = _npy_array(file.read(member.file_size))
            if array.ndim > 0 and array.dtype.kind not in "SU":
                yield f"array {member.filename.removesuffix('.npy')[:60]!r}", array


def _read_mat(data: bytes, allowance: _Allowance) -> Arrays:
    from scipy.io import loadmat, whosmat

    if data.startswith(b"MATLAB 7"):
        raise _Refusal("MATLAB's v7.3 (HDF5) format is not read; save it again with the option '-v7'")
    order = "<" if data[126:128] == b"IM" else ">"
    for variable in _mat_variables(data, order, allowance):
        flags = struct.unpack_from(order + "I", variable, 16)[0]
        if flags & 0xFF == _MAT_TEXT_CLASS:
            continue
        if flags & 0xFF >= _MAT_NUMBER_CLASSES.stop:
            raise _Refusal("the file holds a MATLAB object, such as a table or a string; save the masks alone")
        file = io.BytesIO(data[:128] + variable)
        name, shape, kind = whosmat(file)[0]
        label = f"variable {name[:60]!r}"
        if flags & 0xFF not in _MAT_NUMBER_CLASSES or flags & _MAT_COMPLEX_FLAG:
            raise _Refusal(f"{label} ({kind}) must be a full, real array, with masks along its last axis")
        if _mat_storage_type(variable, order) not in _MAT_NUMBER_TYPES:
            raise ValueError("unknown storage type")  # SciPy does not check this, and would crash.
        if shape != (1, 1):
            array = loadmat(file)[name]
            yield label, np.moveaxis(array, -1, 0) if array.ndim == 3 else array


def _mat_variables(data: bytes, order: str, allowance: _Allowance) -> Iterator[bytes]:
    """Each variable, unpacked to no more than the size that it declares."""
    position = 128
    while position < len(data):
        kind, size = struct.unpack_from(order + "II", data, position)
        variable = data[position : position + 8 + size]
        position += 8 + size
        if kind == _MAT_COMPRESSED:
            packed = variable[8:]
            size = struct.unpack(order + "II", zlib.decompressobj().decompress(packed, 8))[1]
        allowance.spend(max(size, UNPACKED_LIMIT // MASK_LIMIT))  # Countless tiny variables are slow too.
        if kind == _MAT_COMPRESSED:
            unpacker = zlib.decompressobj()
            variable = unpacker.decompress(packed, size + 16)
            if not unpacker.eof:
                raise ValueError("wrong size")
        yield variable


def _mat_storage_type(variable: bytes, order: str) -> int:
    """The type in the tag that follows the variable's flags, shape and name."""
    position = 24
    for _ in ("shape", "name"):
        kind, size = struct.unpack_from(order + "II", variable, position)
        position += 8 if kind >> 16 else 8 + 8 * math.ceil(size / 8)  # A short field sits inside its tag.
    return struct.unpack_from(order + "I", variable, position)[0] & 0xFFFF


def _read_png(data: bytes, allowance: _Allowance) -> Arrays:
    from PIL.PngImagePlugin import PngImageFile

    with PngImageFile(io.BytesIO(data)) as image:
        allowance.spend(8 * image.width * image.height)
        if image.is_animated:
            raise _Refusal("the PNG is animated; save one mask per image")
        deep = image.mode.startswith("I")
        pixels = np.atleast_3d(np.asarray(image if deep else image.convert("RGBA")))
    if not deep and pixels[..., 3].min() < 255:
        raise _Refusal("the image has transparent pixels; use white for visible and black for hidden")
    white = 1 if pixels[..., :3].max() == 1 else 65535 if deep else 255
    visible = pixels[..., 0] == white
    stray = (pixels[..., :3] != visible[..., None] * pixels.dtype.type(white)).any(axis=-1)
    if stray.any():
        row, column = np.unravel_index(stray.argmax(), stray.shape)
        raise _Refusal(f"the image must be black and white, but row {row + 1}, column {column + 1} is not")
    yield "the image", visible
