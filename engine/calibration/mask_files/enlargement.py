"""Pictures that were enlarged, so that each antenna is a block of pixels."""

from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.calibration.mask_files.parts import Masks, sized

_FEWEST_EDGES = 6  # Fewer could fall on a grid by chance.
_UNEVEN_PITCH = 4  # From this many pixels on, blocks may differ a little, as after resizing to a round number.


def undo_enlargement(found: list[Masks], remarks: list[tuple[str, str]]) -> list[NDArray[np.uint8]]:
    """The stacks, with one pixel from each block. Pictures of one size go together: an empty one shows no blocks."""
    pictures = defaultdict(list)
    for masks in found:
        if masks.is_picture:
            pictures[masks.stack.shape[1:]].append(masks.stack[0])
    grids = {shape: _grid(group) for shape, group in pictures.items()}
    stacks = []
    for masks in found:
        stack = masks.stack
        if masks.is_picture and (grid := grids[stack.shape[1:]]):
            rows, columns = (
                (2 * np.arange(n) + 1) * size // (2 * n) for n, size in zip(grid, stack.shape[1:], strict=True)
            )
            remarks.append((masks.place, f"read {sized(stack.shape[1:])} pixels as an enlarged mask of {sized(grid)}"))
            stack = stack[:, rows[:, None], columns]
        stacks.append(stack)
    return stacks


def _grid(pictures: list[NDArray[Any]]) -> tuple[int, int] | None:
    """The numbers of blocks down and across, if the colours change only between blocks."""
    height, width = pictures[0].shape
    down, across = np.zeros(height - 1, bool), np.zeros(width - 1, bool)
    for picture in pictures:
        down |= (picture[1:] != picture[:-1]).any(axis=1)
        across |= (picture[:, 1:] != picture[:, :-1]).any(axis=0)
    if down.sum() + across.sum() < _FEWEST_EDGES:
        return None
    rows, columns = _blocks(np.flatnonzero(down) + 1, height), _blocks(np.flatnonzero(across) + 1, width)
    if rows == height or columns == width:
        return None
    return rows, columns


def _blocks(edges: NDArray[Any], size: int) -> int:
    """Into how many equal blocks the edges cut a side."""
    narrowest = int(np.diff(edges, prepend=0, append=size).min())
    if narrowest >= _UNEVEN_PITCH:
        for count in range(max(1, size // (narrowest + 2)), min(size // narrowest, 2 * len(edges) + 1) + 1):
            pitch = size / count
            if np.abs(edges - np.round(edges / pitch) * pitch).max(initial=0) < np.clip(pitch / 4, 1, 2):
                return count
    return size // int(np.gcd.reduce(edges, initial=size))
