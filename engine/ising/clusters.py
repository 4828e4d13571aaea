"""Connected clusters of a lattice, and the Swendsen–Wang sweep that is built on them.

Sites are numbered row by row. A run is a stretch of sites joined along a row. Runs are found in one pass
without branches, and union–find then has only the vertical bonds between runs to deal with.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine._core.compiling import kernel
from engine._core.random_numbers import random_integer, subkey, threshold_for
from engine.ising.odds import active_threshold

# The rows of a workspace. The first is indexed by site, the next three by run.
RUN_OF_SITE, FIRST_SITE, ROOT, AREA, _LINKS = range(5)


@kernel()
def new_workspace(sites: int) -> NDArray[np.uint32]:
    return np.empty((5, sites + 1), np.uint32)


@kernel()
def find_clusters(
    joined_left: NDArray[np.uint8], joined_up: NDArray[np.uint8], columns: int, workspace: NDArray[np.uint32]
) -> int:
    """Fill the workspace and return the number of runs.

    ROOT is the first run of a run's cluster. AREA is the cluster's number of sites at a root, 0 elsewhere.
    """
    run_of_site, first_site = workspace[RUN_OF_SITE], workspace[FIRST_SITE]
    root, area, links = workspace[ROOT], workspace[AREA], workspace[_LINKS]
    sites = joined_left.size
    runs = 0
    for site in range(sites):
        first_site[np.uintp(runs)] = site
        runs += 1 - joined_left[site]
        run_of_site[site] = runs - 1
    first_site[runs] = sites
    for run in range(runs):
        root[run] = run
        area[run] = 0

    # A vertical bond that closes a square of bonds joins nothing new.
    needed = np.empty(sites - columns, np.uint8)
    for above in range(needed.size):
        here, before = np.uintp(above + columns), np.uintp(above + columns - 1)
        needed[above] = joined_up[here] & ~(joined_up[before] & joined_left[here] & joined_left[above])
    link_count = 0
    for above in range(needed.size):
        links[np.uintp(link_count)] = above
        link_count += needed[above]

    for link in range(link_count):
        upper_run, lower_run = run_of_site[links[link]], run_of_site[np.uintp(links[link] + columns)]
        # Two steps nearly always reach a root, which makes the loop's branch easy to predict.
        upper, lower = root[root[upper_run]], root[root[lower_run]]
        while (root[upper] != upper) | (root[lower] != lower):
            upper, lower = root[upper], root[lower]
        earlier = min(upper, lower)
        root[max(upper, lower)] = earlier
        root[upper_run] = earlier
        root[lower_run] = earlier

    for run in range(runs):
        found = root[root[run]]  # Links point backwards, to runs that are already resolved.
        root[run] = found
        area[found] += first_site[run + 1] - first_site[run]
    return runs


@kernel()
def join_equal_neighbours(
    mask: NDArray[Any], columns: int, joined_left: NDArray[np.uint8], joined_up: NDArray[np.uint8]
) -> None:
    """Mark the sites of a flat mask that equal their left neighbour, and their upper one."""
    for site in range(mask.size - 1):
        joined_left[site + 1] = mask[site + 1] == mask[site]
    for row in range(mask.size // columns):
        joined_left[row * columns] = 0
    for site in range(columns):
        joined_up[site] = 0
    for site in range(mask.size - columns):
        joined_up[np.uintp(site + columns)] = mask[np.uintp(site + columns)] == mask[site]


@kernel()
def _keep_at_random(bonds: NDArray[np.uint8], threshold: np.int32, key: int) -> None:
    for site in range(bonds.size):
        bonds[site] &= random_integer(key, site) <= threshold


@kernel()
def _alternating_thresholds(
    field: float, columns: int, workspace: NDArray[np.uint32], run_thresholds: NDArray[np.int32]
) -> None:
    """Each cluster's threshold, when the field changes its sign from site to site."""
    surplus = np.zeros(len(run_thresholds), np.int32)
    for site in range(workspace.shape[1] - 1):
        surplus[workspace[ROOT, workspace[RUN_OF_SITE, site]]] += 1 - 2 * ((site // columns + site % columns) % 2)
    for run in range(len(run_thresholds)):
        run_thresholds[run] = active_threshold(2 * field * surplus[run])


def cluster_sweeps(
    coupling: float, field: float, key: int, done: int, start: NDArray[np.uint8], frames: NDArray[np.uint8]
) -> None:
    """Fill `frames` with the sweeps that follow `start`, itself the result of `done` sweeps."""
    swendsen_wang(coupling, field, key, done, len(frames), start, frames)


@kernel()
def swendsen_wang(
    coupling: float,
    field: float,
    key: int,
    done: int,
    sweeps: int,
    start: NDArray[np.uint8],
    frames: NDArray[np.uint8],
) -> None:
    """Make some sweeps from `start`, and keep the last ones in `frames`.

    Bond equal neighbours with probability 1 − e^(−2J), then make each cluster C active with probability
    sigmoid(2h|C|). A cluster uses the random number of its first site.

    With J < 0, the masks have every other site flipped: the coupling is then |J|, and those sites feel −h.
    """
    sites, columns = start.size, start.shape[1]
    joined_left, joined_up = np.empty(sites, np.uint8), np.empty(sites, np.uint8)
    active, run_thresholds = np.empty(sites, np.uint8), np.empty(sites, np.int32)
    workspace = new_workspace(sites)
    run_of_site, first_site = workspace[RUN_OF_SITE], workspace[FIRST_SITE]
    root, area = workspace[ROOT], workspace[AREA]
    bond_threshold = threshold_for(1 - math.exp(-2 * abs(coupling)))
    thresholds = np.empty(sites + 1, np.int32)
    for size in range(sites + 1):
        thresholds[size] = active_threshold(2 * field * size)

    mask = start.ravel()
    for sweep in range(sweeps):
        stream = 3 * (done + sweep)
        join_equal_neighbours(mask, columns, joined_left, joined_up)
        _keep_at_random(joined_left, bond_threshold, subkey(key, stream))
        _keep_at_random(joined_up, bond_threshold, subkey(key, stream + 1))
        runs = find_clusters(joined_left, joined_up, columns, workspace)
        spin_key = subkey(key, stream + 2)
        for run in range(runs):
            run_thresholds[run] = thresholds[area[run]]
        if coupling < 0 and field != 0:
            _alternating_thresholds(field, columns, workspace, run_thresholds[:runs])
        for run in range(runs):
            active[run] = random_integer(spin_key, first_site[run]) <= run_thresholds[run]
        for run in range(runs):
            active[run] = active[root[run]]
        mask = frames[max(sweep - sweeps + len(frames), 0)].ravel()
        for site in range(sites):
            mask[site] = active[run_of_site[site]]
