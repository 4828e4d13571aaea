"""What a mask looks like, in numbers."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine._core.compiling import kernel
from engine.ising import limits
from engine.ising.clusters import AREA, FIRST_SITE, find_clusters, join_equal_neighbours, new_workspace


@dataclass(frozen=True)
class MaskStatistics:
    """One entry for each mask. A cluster is a 4-connected set of active sites."""

    share: NDArray[np.float64]  # of the sites, that are active
    clusters: NDArray[np.int64]  # how many there are
    largest: NDArray[np.float64]  # the share of the sites in the largest cluster
    diameter: NDArray[np.float64]  # 2·√(area/π) of an active site's cluster, on average; 0 for an empty mask
    agreement: NDArray[np.float64]  # the share of neighbour pairs that agree; 1 for a single site


def mask_statistics(masks: ArrayLike) -> MaskStatistics:
    """The statistics of each mask in a stack of shape (count, N1, N2).

    >>> statistics = mask_statistics([[[1, 1, 0, 1], [0, 1, 0, 0]]])
    >>> statistics.share, statistics.clusters, statistics.largest
    (array([0.5]), array([2]), array([0.375]))
    """
    stack = limits.binary("masks", masks, dimensions=3)
    count, rows, columns = stack.shape
    table = np.empty((5, count))
    _fill_statistics(stack.reshape(count, rows * columns), columns, table)
    share, clusters, largest, diameter, agreement = table
    return MaskStatistics(share, clusters.astype(np.int64), largest, diameter, agreement)


@kernel()
def _fill_statistics(masks: NDArray[np.uint8], columns: int, table: NDArray[np.float64]) -> None:
    sites = masks.shape[1]
    pairs = 2 * sites - columns - sites // columns
    joined_left, joined_up = np.empty(sites, np.uint8), np.empty(sites, np.uint8)
    workspace = new_workspace(sites)
    areas, first_sites = workspace[AREA].view(np.int32), workspace[FIRST_SITE]
    for index in range(len(masks)):
        mask = masks[index]
        join_equal_neighbours(mask, columns, joined_left, joined_up)
        agreeing = 0
        for site in range(sites):
            agreeing += joined_left[site] + joined_up[site]
            joined_up[site] &= mask[site]  # Hidden runs need not be joined into clusters.
        active = clusters = largest = 0
        weighted_roots = 0.0
        for run in range(find_clusters(joined_left, joined_up, columns, workspace)):
            area = areas[run] * (mask[first_sites[run]] > 0)
            active += area
            clusters += area > 0
            largest = max(largest, area)
            weighted_roots += area * math.sqrt(area)
        table[0, index] = active / sites
        table[1, index] = clusters
        table[2, index] = largest / sites
        table[3, index] = 2 / math.sqrt(math.pi) * weighted_roots / max(active, 1)
        table[4, index] = agreeing / pairs if pairs else 1.0
