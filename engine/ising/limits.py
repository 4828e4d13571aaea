"""How large a mask, a seed and a run may be."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine._core import checks

LONGEST_SIDE = 4096
MOST_SWEEPS = 1_000_000
MOST_RESULT_BYTES = 2**30


def seed_number(seed: Any) -> int:
    return checks.whole_number("seed", seed, 0, 2**63 - 1)


def binary(name: str, values: ArrayLike, dimensions: int) -> NDArray[np.uint8]:
    """One mask (2 dimensions) or a stack of masks (3), as contiguous bytes."""
    wanted = f"{name} must be a {dimensions}-D array of 0s and 1s"
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{wanted}, with rows of equal length") from None
    if array.ndim != dimensions or not all(1 <= side <= LONGEST_SIDE for side in array.shape[-2:]):
        raise ValueError(f"{wanted} with sides from 1 to {LONGEST_SIDE}, not of shape {array.shape}")
    if array.dtype.kind in "bu":
        is_binary = array.max(initial=0) <= 1
    else:
        is_binary = array.dtype.kind in "if" and ((array == 0) | (array == 1)).all()
    if not is_binary:
        raise ValueError(f"{wanted}, but holds other values")
    return checks.read_only(np.ascontiguousarray(array, dtype=np.uint8))


def check_result_size(name: str, frames: int, frame_bytes: int) -> None:
    if frames * frame_bytes > MOST_RESULT_BYTES:
        raise ValueError(
            f"{name} is too large for this lattice: at most {MOST_RESULT_BYTES // frame_bytes} "
            f"frames fit in one result, not {frames}"
        )
