"""ln Z and the entropy of the Ising prior on a lattice of any size, by Baxter's corner transfer matrices.

Each square of four sites takes half of its bonds and a quarter of its sites' fields. A `corner` is the sum over a
quarter of the lattice, and an `edge` the sum over half a row of squares:

    corner[s, a, b]     s is the spin at its tip; a and b are the spins along its two sides
    edge[s, t, a, b]    s and t are the spins at its inner end; a runs outwards from s, and b from t

Both grow by one site at a time, and a side keeps only the combinations of spins that weigh most in the corner. That is
exact up to a shorter side of 10, and within about 10⁻⁸ nats a site beyond, even at the critical coupling.
"""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from engine.ising.prior import IsingPrior
from engine.ising.theory import onsager_log_z

Floats = NDArray[np.float64]

_KEPT = 16
_NUDGE = 1e-4
_WIDE = 64  # A side from which the plane is extrapolated.


def prior_log_z(prior: IsingPrior, shape: tuple[int, ...]) -> float:
    """ln Σ_s exp(J Σ_<ab> s_a s_b + h Σ_a s_a).

    >>> round(prior_log_z(IsingPrior(0.0, 0.0), (20, 30)) / math.log(2), 6)
    600.0
    """
    return _log_z(prior.coupling, prior.field, *sorted(shape))


def prior_entropy(prior: IsingPrior, shape: tuple[int, ...] | None = None) -> float:
    """Bits a site, on a lattice of this shape or on the plane. Edges have fewer bonds, so a lattice has more."""

    def log_z_a_site(coupling: float, field: float) -> float:
        if shape is not None:
            return _log_z(coupling, field, *sorted(shape)) / math.prod(shape)
        if field == 0:
            return float(onsager_log_z(abs(coupling)))
        small, middle, large = (_log_z(coupling, field, side, side) for side in (_WIDE - 2, _WIDE, _WIDE + 2))
        return (small - 2 * middle + large) / 8

    return max(_entropy(lambda cold: log_z_a_site(cold * prior.coupling, cold * prior.field)), 0) / math.log(2)


def _entropy(log_z: Callable[[float], float]) -> float:
    """S = ln Z − β ∂ln Z/∂β at β = 1."""
    warmer, colder = log_z(1 - _NUDGE), log_z(1 + _NUDGE)
    return log_z(1) - (colder - warmer) / (2 * _NUDGE)


@lru_cache(maxsize=1024)
def _log_z(coupling: float, field: float, width: int, length: int) -> float:
    spins = np.array([-1.0, 1.0])
    half_bond, quarter_field = np.exp(coupling / 2 * np.outer(spins, spins)), np.exp(field / 4 * spins)
    side = half_bond * quarter_field[:, None]
    square = np.einsum("st,tu,uv,vs->stuv", side, side, side, side)
    corner, edge = quarter_field[:, None, None], (side * quarter_field)[:, :, None, None]
    log_corner = log_edge = 0.0
    for _ in range((width - 1) // 2):
        corner, edge = _grow(square, corner, edge)
        log_corner += 2 * log_edge + _rescale(corner)
        log_edge += _rescale(edge)

    # Two corners make the lattice's end. An even width has a row of squares between them, and an odd one has none.
    same = np.eye(2)
    between = same[:, :, None, None] * np.eye(corner.shape[1]) if width % 2 else edge
    middle = np.einsum("sv,tu->stuv", same, same) if width % 2 else square
    end = front = corner[:, None] @ between @ corner
    log_z = 4 * log_corner + (0 if width % 2 else 2 * log_edge)
    for _ in range(length - 1 - (width - 1) // 2 * 2):
        carried = edge.swapaxes(2, 3)[:, :, None, None] @ front[:, None, None, :] @ edge.swapaxes(0, 1)
        front = np.einsum("stuv,stuvab->tuab", middle, carried)
        log_z += 2 * log_edge + _rescale(front)
    return log_z + math.log((front * end).sum())


def _grow(square: Floats, corner: Floats, edge: Floats) -> tuple[Floats, Floats]:
    size = 2 * corner.shape[1]
    around = (edge @ corner)[:, :, None] @ edge
    corner = np.einsum("suwv,uwvab->suavb", square, around).reshape(2, size, size)
    edge = np.einsum("stvu,uvab->stuavb", square, edge).reshape(2, 2, size, size)
    weights, combinations = np.linalg.eigh(corner)
    kept = np.take_along_axis(combinations, np.argsort(-np.abs(weights))[:, None, :_KEPT], axis=2)
    return kept.swapaxes(1, 2) @ corner @ kept, kept.swapaxes(1, 2)[:, None] @ edge @ kept


def _rescale(table: Floats) -> float:
    peak = np.abs(table).max()
    table /= peak
    return math.log(peak)
