"""From masks to all that calibration needs of them: a histogram of (own state, neighbour sum)."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine._core.checks import read_only
from engine._core.compiling import kernel

NEIGHBOUR_SUMS = np.arange(-4.0, 5.0)
ALLOWED_VALUES = "0/1, ±1, 0/255 or true/false"

_PIECE = 2**18


def count_patterns(masks: Any) -> NDArray[np.int64]:
    """Count the antennas of each mask by their own state and the sum of their neighbours' spins.

    `masks` is one mask (N1, N2), a stack (count, N1, N2), or a list of either, holding 0/1, ±1, 0/255
    or booleans. Entry [k, m, s + 4] of the result, shape (count, 2, 9), is the number of antennas of
    mask k in state m whose neighbours sum to s.

    >>> count_patterns([[1, 1, 0]])
    array([[[0, 0, 0, 0, 0, 1, 0, 0, 0],
            [0, 0, 0, 0, 1, 1, 0, 0, 0]]])
    """
    histograms = []
    for stack in _stacks(masks):
        counts = np.zeros((len(stack), 2, 9), np.int64)
        _count(read_only(stack), counts.reshape(-1, 18))
        histograms.append(counts)
    if not histograms:
        raise ValueError("masks must hold at least one mask")
    return np.concatenate(histograms)


def binary_stack(name: str, values: Any) -> NDArray[np.uint8]:
    """One mask or a stack of them, as a contiguous 0/1 array (count, N1, N2)."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} must have rows of equal length") from None
    if array.size and (fault := why_not_binary(array)):
        raise ValueError(f"{name} must hold {ALLOWED_VALUES}, but holds {fault}")
    if array.ndim not in (2, 3) or array.size == 0:
        raise ValueError(f"{name} must be a 2-D mask or a 3-D stack of masks, not of shape {array.shape}")
    return as_bits(array).reshape(-1, *array.shape[-2:])


def why_not_binary(array: NDArray[Any]) -> str | None:
    """What a non-empty array holds that no mask can, if anything."""
    if array.dtype.kind not in "biuf":
        return f"values of type {array.dtype.name}"
    if array.dtype == np.bool_:
        return None
    low, high = array.min(), array.max()
    for hidden, visible in ((0, 1), (-1, 1), (0, 255)):
        if low in (hidden, visible) and high in (hidden, visible):
            break
    else:
        strays = [value for value in (high, low) if value not in (0, 1, -1, 255)]
        return f"{strays[0]:g}" if strays else f"both {low:g} and {high:g}"
    if array.dtype.kind != "f" and visible - hidden == 1:
        return None
    # In pieces, so that the comparisons need no arrays as large as the masks.
    for piece in np.nditer(array, ["external_loop", "buffered"], buffersize=min(_PIECE, array.size)):
        values = np.asarray(piece)
        stray = (values != low) & (values != high)
        if stray.any():
            value = values[stray.argmax()]
            return f"both {value:g} and {low or high:g}" if value in (0, 1) else f"{value:g}"
    return None


def as_bits(array: NDArray[Any]) -> NDArray[np.uint8]:
    """Binary values as contiguous 0s and 1s, with no copy if they are that already."""
    if array.dtype in (np.bool_, np.uint8):
        array = array.view(np.uint8)  # Pillow's booleans, for one, are stored as 0 and 255.
        if array.max() <= 1:
            return np.ascontiguousarray(array)
    return np.greater(array, 0, order="C").view(np.uint8)


def _stacks(masks: Any) -> Iterator[NDArray[np.uint8]]:
    if isinstance(masks, list | tuple) and (len(masks) == 0 or _is_table(masks[0])):
        for index, item in enumerate(masks):
            yield binary_stack(f"masks[{index}]", item)
    else:
        yield binary_stack("masks", masks)


def _is_table(item: Any) -> bool:
    if isinstance(item, list | tuple):
        return len(item) > 0 and isinstance(item[0], list | tuple | np.ndarray)
    return np.ndim(item) >= 2


@kernel()
def _count(masks: NDArray[np.uint8], counts: NDArray[np.int64]) -> None:
    # counts[k, 9 m + 4 + Σ_neighbours s] += 1 at every antenna. The spins lie flat in a frame of zeros,
    # so edges need no branch. Neighbouring antennas mostly share a bin, so they take turns among four
    # tallies: otherwise each increment would wait for the one before.
    count, rows, columns = masks.shape
    stride = columns + 1
    spins = np.zeros((rows + 2) * stride, np.int8)
    above, left, own = spins[:], spins[stride - 1 :], spins[stride:]
    right, below = spins[stride + 1 :], spins[2 * stride :]
    bins = np.full(rows * stride + 3, 18, np.uint8)  # Bin 18 collects the frame.
    tallies = np.zeros((4, 19), np.int64)
    for index in range(count):
        for row in range(rows):
            source, target = masks[index, row], own[row * stride :]
            for column in range(columns):
                target[column] = 2 * source[column] - 1
        for site in range(rows * stride):
            pattern = above[site] + left[site] + right[site] + below[site] + (13 if own[site] > 0 else 4)
            bins[site] = 18 if own[site] == 0 else pattern
        for group in range(len(bins) // 4):
            for turn in range(4):
                tallies[turn, bins[4 * group + turn]] += 1
        for turn in range(4):
            for pattern in range(18):
                counts[index, pattern] += tallies[turn, pattern]
                tallies[turn, pattern] = 0
