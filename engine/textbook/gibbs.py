"""Gibbs sampling: draw each antenna anew, given its neighbours."""

import numpy as np
from numpy import ndarray

from engine.textbook.lattice import sigmoid


def gibbs_sweep(
    mask: ndarray,
    coupling: float,
    field: float,
    uniforms: ndarray,
    order: str = "checkerboard",
) -> ndarray:
    """The mask after one visit to every antenna.

    `uniforms` holds a random number from 0 to 1 for each antenna.
    Here a stray antenna is absorbed by its neighbours:

    >>> mask = np.array([[1, 1, 1], [1, 0, 1]])
    >>> gibbs_sweep(mask, 1.0, 0.0, uniforms=np.full((2, 3), 0.4))
    array([[1, 1, 1],
           [1, 1, 1]])
    """
    spins = np.where(mask, 1, -1)
    rows, columns = spins.shape
    for row, column in visiting_order(rows, columns, order):
        above = spins[row - 1, column] if row > 0 else 0
        below = spins[row + 1, column] if row < rows - 1 else 0
        left = spins[row, column - 1] if column > 0 else 0
        right = spins[row, column + 1] if column < columns - 1 else 0

        neighbour_sum = above + below + left + right
        chance = sigmoid(2 * coupling * neighbour_sum + 2 * field)
        spins[row, column] = 1 if uniforms[row, column] < chance else -1
    return (spins + 1) // 2


def visiting_order(rows: int, columns: int, order: str) -> list[tuple[int, int]]:
    """Row by row ("raster"), or black squares first ("checkerboard").

    >>> visiting_order(2, 2, "checkerboard")
    [(0, 0), (1, 1), (0, 1), (1, 0)]
    """
    sites = [(row, column) for row in range(rows) for column in range(columns)]
    black = [site for site in sites if sum(site) % 2 == 0]
    white = [site for site in sites if sum(site) % 2 == 1]
    return {"raster": sites, "checkerboard": black + white}[order]
