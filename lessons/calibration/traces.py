"""A trace of masks, reduced to the little that calibration needs. The masks themselves are not kept."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

import engine
from lessons.kit import refusing
from lessons.kit.controls import LONGEST_SIDE

Masks = NDArray[np.uint8]

SHEET_SIDE = 3  # Thumbnails across and down.
THUMBNAIL_SIDE = 96
MOST_COMPARED = 500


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
        sizes = _listed([f"{count:,} of {rows} × {columns}" for (rows, columns), count in shapes.most_common()])
        return cls(
            engine.count_patterns(list(stacks)),
            (compared.shape[1], compared.shape[2]),
            share_and_diameter(compared),
            contact_sheet(masks),
            f"{sizes}, {source}",
        )


def read_trace(files: Sequence[tuple[str, bytes]]) -> Trace:
    with refusing():
        trace = Trace.of(engine.read_masks(files), f"from {_listed([name for name, _ in files])}")
        engine.fit_counts(trace.counts)  # Masks with no fit are refused here, so the page keeps what it has.
    return trace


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


def _listed(items: Sequence[str], most: int = 4) -> str:
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest
