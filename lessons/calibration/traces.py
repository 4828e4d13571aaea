"""A trace of masks, reduced to the little that calibration needs. The masks themselves are not kept."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

import engine
from engine.calibration.mask_files.parts import listed
from lessons.kit import refusing
from lessons.kit.controls import LONGEST_SIDE

Masks = NDArray[np.uint8]

SHEET_SIDE = 3  # Thumbnails across and down.
THUMBNAIL_SIDE = 96
MOST_COMPARED = 500
MOST_NOTES = 6


@dataclass(frozen=True, eq=False)
class Trace:
    counts: NDArray[np.int64]  # One histogram for each mask.
    shape: tuple[int, int]  # The commonest shape, cut to the largest that the page samples.
    statistics: NDArray[np.float64]  # Active share and cluster diameter of the masks of that shape.
    sheet: NDArray[np.float32]
    description: str

    @classmethod
    def of(cls, stacks: Sequence[Masks], source: str) -> Self:
        shapes: Counter[tuple[int, ...]] = Counter()
        for stack in stacks:
            shapes[stack.shape[1:]] += len(stack)
        common = shapes.most_common(1)[0][0]
        masks = [mask for stack in stacks for mask in stack[:MOST_COMPARED]]
        compared = np.array(
            [mask[:LONGEST_SIDE, :LONGEST_SIDE] for mask in masks if mask.shape == common][:MOST_COMPARED]
        )
        sizes = listed([f"{count:,} of {rows} × {columns}" for (rows, columns), count in shapes.most_common()])
        return cls(
            engine.count_patterns(list(stacks)),
            (compared.shape[1], compared.shape[2]),
            share_and_diameter(compared),
            contact_sheet(masks),
            f"{sizes}, {source}",
        )


def read_trace(files: Sequence[tuple[str, bytes]]) -> Trace:
    with refusing():
        masks = engine.read_mask_files(files)
        masks.fit()  # Masks with no fit are refused here, so the page keeps what it has.
    notes = [f"Note on {note}" for note in masks.notes]
    if len(notes) > MOST_NOTES:
        notes[MOST_NOTES:] = [f"The command lattice-tutor calibrate lists {len(notes) - MOST_NOTES:,} more"]
    return Trace.of(masks.stacks, ". ".join([f"from {listed(masks.names)}", *notes]))


def share_and_diameter(masks: Masks) -> NDArray[np.float64]:
    statistics = engine.mask_statistics(masks)
    return np.column_stack([100 * statistics.share, statistics.diameter])


def contact_sheet(masks: Sequence[Masks]) -> NDArray[np.float32]:
    """The first few masks in a grid, with 0.5 between them."""
    shown = masks[: SHEET_SIDE**2]
    stride = -(-max(max(mask.shape) for mask in shown) // THUMBNAIL_SIDE)
    thumbnails = [mask[::stride, ::stride] for mask in shown]
    side = max(max(thumbnail.shape) for thumbnail in thumbnails)
    gap = 1 + side // 16
    across = math.ceil(math.sqrt(len(shown)))
    sheet = np.full([across * (side + gap) - gap] * 2, 0.5, np.float32)
    for index, thumbnail in enumerate(thumbnails):
        top, left = np.multiply(divmod(index, across), side + gap)
        sheet[top : top + thumbnail.shape[0], left : left + thumbnail.shape[1]] = thumbnail
    return sheet
