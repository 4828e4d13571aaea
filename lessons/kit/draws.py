"""Averages over random draws."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray


def draw_seed(seed: int, number: int) -> int:
    """The seed of one of up to a thousand draws. Different seeds share none."""
    return 1000 * seed + number


def draw_count(sites: int, shape: tuple[int, int], fewest: int, most: int) -> int:
    """How many lattices make about this many sites, so that large ones take no longer than small ones."""
    return min(max(sites // math.prod(shape), fewest), most)


def mean_and_error(draws: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The mean of independent draws along the first axis, and its standard error."""
    values = np.asarray(draws, float)
    if len(values) < 2:
        return values.mean(axis=0), np.full(values.shape[1:], np.nan)
    return values.mean(axis=0), values.std(axis=0, ddof=1) / np.sqrt(len(values))
