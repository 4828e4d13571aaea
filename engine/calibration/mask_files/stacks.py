"""From arrays to stacks: which variables are masks, and how each is laid out."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.calibration.mask_files.axes import stack_axis
from engine.calibration.mask_files.colours import Colour, first_is_visible, has_first_colour
from engine.calibration.mask_files.parts import (
    STATED_AXIS,
    Found,
    Masks,
    Source,
    Unusable,
    Variable,
    listed,
    quoted,
    sized,
    unnumbered,
)
from engine.calibration.patterns import ALLOWED_VALUES, as_bits, why_not_binary

_AXES = ("first", "middle", "last")
_CHANNELS = (3, 4)


def masks_in(array: NDArray[Any], usual_axis: int, source: Source) -> Masks:
    """The masks in an array that is all that its file holds."""
    if fault := _fault(array):
        raise Unusable(f"a mask is a table of {ALLOWED_VALUES}, but this {fault}")
    return _stacked(array, usual_axis, None, source)


def masks_among(variables: Iterable[Variable], usual_axis: int, source: Source) -> Found:
    """The masks in a file that may hold other variables too. Notes name those that were left out, or pooled."""
    arrays, left_out, stated_axis = [], [], None
    named_sides: set[tuple[int, ...]] = set()
    for name, values in variables:
        if name == STATED_AXIS:
            stated_axis = _stated_axis(values)
        elif values is None or values.dtype.kind in "SU":
            left_out.append(f"{quoted(name)} (not an array of numbers)")
        elif values.size == 1 and values.ndim < 3:
            left_out.append(f"{quoted(name)} (one number)")
        else:
            if fault := _fault(values):
                left_out.append(f"{quoted(name)} ({fault})")
            else:
                arrays.append((name, values))
            # A table named mask counts even with a fault: another variable must not be fitted in its place.
            if "mask" in name.lower() and not (fault and _is_vector(values)):
                named_sides |= _sides(values)

    def keep(is_kept: Callable[[NDArray[Any]], bool], reason: str) -> None:
        left_out.extend(f"{quoted(name)} ({reason})" for name, values in arrays if not is_kept(values))
        arrays[:] = [(name, values) for name, values in arrays if is_kept(values)]

    if named_sides:
        keep(lambda values: not named_sides.isdisjoint(_sides(values)), "not the size of the variables named mask")
    if not all(_is_vector(values) for _, values in arrays):
        keep(lambda values: not _is_vector(values), "a vector beside 2-D masks")
    source.leave_out(left_out, bool(arrays))
    families = {unnumbered(name) for name, _ in arrays}
    if len(families) > 1:
        source.note(f"took all of {listed([quoted(name) for name, _ in arrays], 12)} for masks")
    for name, values in arrays:
        yield _stacked(values, usual_axis, stated_axis, source.part(name))


def dense(matrix: Any, source: Source) -> NDArray[Any]:
    """A SciPy sparse matrix as an array."""
    source.allowance.spend(math.prod(map(int, matrix.shape)) * matrix.dtype.itemsize)
    if hasattr(matrix, "check_format"):
        matrix.check_format()  # SciPy would write wherever a damaged index points.
    return matrix.toarray()


def _stated_axis(values: NDArray[Any] | None) -> int:
    if values is None or values.size != 1 or values.item() not in (0, -1):
        raise Unusable(f"{STATED_AXIS} must be 0 for the first axis, or -1 for the last")
    return int(values.item())


def _sides(array: NDArray[Any]) -> set[tuple[int, ...]]:
    """The shapes that its masks may have."""
    return {array.shape[:2], array.shape[-2:]}


def _is_vector(array: NDArray[Any]) -> bool:
    return array.ndim < 3 and array.size in array.shape


def _fault(array: NDArray[Any]) -> str | None:
    if array.size == 0:
        return "is empty"
    sides = [side for side in array.shape if side > 1]
    if array.ndim == 0 or len(sides) > 3 + (array.shape[-1] in _CHANNELS):
        return f"has shape {array.shape}"
    if stray := why_not_binary(array):
        return f"holds {stray}"
    return f"has shape {array.shape}" if len(sides) > 3 and not _picture(array) else None


def _picture(array: NDArray[Any]) -> tuple[NDArray[np.bool_], list[Colour]] | None:
    """Where the first colour lies, and the colours, if the last axis holds the channels of just two."""
    if array.ndim >= 3 and array.shape[-1] in _CHANNELS and min(array.shape[-3:-1]) > max(_CHANNELS):
        colours: list[Colour] = []
        with suppress(Unusable):
            first = has_first_colour(array, colours)
            return (first, colours) if len(colours) == 2 else None
    return None


def _stacked(array: NDArray[Any], usual_axis: int, stated_axis: int | None, source: Source) -> Masks:
    shape = array.shape
    if stated_axis is None and (picture := _picture(array)):
        source.note(f"took the last axis of {sized(shape)} for colour channels")
        array = picture[0] == first_is_visible(picture[1], source)
    while array.ndim > 3:  # Such as (count, N1, N2, 1), with one channel.
        array = array.squeeze(max(axis for axis, side in enumerate(array.shape) if side == 1))
    if array.ndim < 3:
        array = np.atleast_2d(array)[None]
    elif stated_axis is not None:
        array = np.moveaxis(array, stated_axis, 0)
    else:
        axis, is_clear = stack_axis(array, usual_axis)
        array = np.moveaxis(array, axis, 0)
        reading = f"read {sized(shape)} along its {_AXES[axis]} axis, as {len(array):,} of {sized(array.shape[1:])}"
        if axis != usual_axis % 3:
            source.note(f"{reading}, which suits the data better than the {_AXES[usual_axis]}")
        elif not is_clear:
            source.note(f"{reading}, as is usual for the format; the data do not show which way the masks lie")
    source.allowance.spend(masks=len(array))
    return Masks(source.place, as_bits(array))
