"""From files to stacks of masks. The page, the command and Python all read through `read_mask_files`."""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.calibration.fitting import PriorFit, fit_prior
from engine.calibration.mask_files import archives, hdf5, images, limits, matlab, numpy_files, octave, tables, workbooks
from engine.calibration.mask_files.enlargement import undo_enlargement
from engine.calibration.mask_files.parts import Content, Found, Masks, Source, Unusable, listed

Reader = Callable[[Content, Source], Found]


@dataclass(frozen=True)
class MaskFiles:
    """The 0/1 `stacks` (count, N1, N2) in the files `names`, and `notes` on each choice that reading them took."""

    stacks: list[NDArray[np.uint8]]
    names: list[str]
    notes: list[str]

    @property
    def shapes(self) -> Counter[tuple[int, ...]]:
        """How many masks there are of each shape."""
        shapes: Counter[tuple[int, ...]] = Counter()
        for stack in self.stacks:
            shapes[stack.shape[1:]] += len(stack)
        return shapes

    def fit(self) -> PriorFit:
        """`fit_prior` of the stacks. If they have no fit, the error names the files and gives the notes."""
        try:
            return fit_prior(self.stacks)
        except ValueError as error:
            notes = "".join(f". Note on {note}" for note in self.notes[:4])
            raise ValueError(f"{listed(self.names)}: {error}{notes}") from None


def read_mask_files(files: Iterable[tuple[str, bytes]]) -> MaskFiles:
    """The masks in (name, content) pairs, with notes on what was left out or inferred.

    The content decides the form. A ValueError names the file and the cause.

    >>> read_mask_files([("room.csv", b"1,1,\\n1,,1\\n,1,1\\n")]).notes
    ['room.csv: read blank cells as 0, in a mask of 3 × 3']
    """
    contents, uploaded = [], 0
    for name, data in files:
        uploaded += len(data)
        if uploaded > limits.UPLOAD_LIMIT:
            raise ValueError(f"{name}: the files add up to more than the limit of {limits.UPLOAD_LIMIT >> 20} MiB")
        contents.append((name, data))
    if not contents:
        raise ValueError("files must hold at least one file")
    everything = Source("", limits.Allowance(), [])
    found: list[Masks] = []
    for name, data in contents:
        try:
            found += _read_file(bytes(data), Source(name, everything.allowance, everything.remarks))
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
    stacks = undo_enlargement(found, everything.remarks)
    return MaskFiles(stacks, [name for name, _ in contents], _notes(everything.remarks))


def read_masks(files: Iterable[tuple[str, bytes]]) -> list[NDArray[np.uint8]]:
    """One 0/1 stack (count, N1, N2) for each file, or each part of it, from (name, content) pairs.

    These are the stacks of `read_mask_files`; each of its notes is issued as a UserWarning.

    >>> read_masks([("room.csv", b"a;b;c\\n1,0;1,0;0,0\\n1,0;0,0;0,0\\n")])[0].tolist()
    [[[1, 1, 0], [1, 0, 0]]]
    """
    masks = read_mask_files(files)
    for note in masks.notes:
        warnings.warn(note, stacklevel=2)
    return masks.stacks


def _read_file(data: Content, source: Source) -> Found:
    form, reader = _reader_for(data)
    try:
        yield from reader(data, source)
    except (Unusable, limits.OverLimit):
        raise
    except Exception as error:  # The libraries answer a damaged file with errors of every type.
        raise Unusable(f"this {form} file is broken or cut short") from error


def _reader_for(data: Content) -> tuple[str, Reader]:
    readers: list[tuple[bytes, str, Reader]] = [
        (rb"\x93NUMPY", ".npy", numpy_files.read_npy),
        (rb"PK(\x03\x04|\x05\x06)", "zip, .npz or .xlsx", _read_zip),
        (rb"MATLAB 5\.0 MAT", ".mat", matlab.read_mat),
        (rb"MATLAB 7\.[03] MAT|\x89HDF", "HDF5 or .mat", hdf5.read_hdf5),
        (rb"\x89PNG|II[*+]\0|MM\0[*+]|GIF8[79]a|BM[\0-\xff]{4}\0{4}|\xff\xd8\xff", "image", images.read_image),
        (rb"(#.*\n)?# name: .*\n# type: ", "Octave", octave.read_octave),
    ]
    for signature, form, reader in readers:
        if re.match(signature, data):
            return form, reader
    return "text", tables.read_text


def _read_zip(data: Content, source: Source) -> Found:
    with archives.opened(data, source) as archive:
        if workbooks.is_workbook(archive):
            yield from workbooks.read_workbook(data, archive, source)
        elif numpy_files.is_npz(archive):
            yield from numpy_files.read_npz(data, archive, source)
        else:
            yield from archives.read_members(archive, source, _read_file)


def _notes(remarks: list[tuple[str, str]]) -> list[str]:
    """One note for each remark, however many files it holds for."""
    places = defaultdict(list)
    for place, remark in remarks:
        places[remark].append(place)
    return [f"{listed(names, 3)}: {remark}" for remark, names in places.items()]
