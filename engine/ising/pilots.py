"""From a received pilot block to each user's energy at each antenna."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine._core import checks
from engine.ising import dead_antennas

_MOST_ALIKE = 1e6  # The condition number at which separating the pilots costs over 100 dB.


@dataclass(frozen=True)
class MatchedPilots:
    """The first axis of each array is the user. A dead antenna is NaN."""

    energies: NDArray[np.float64]  # T = |channel|² / noise variance, for `antenna_llr` or `snapshot_llr`
    channels: NDArray[np.complex128]  # least-squares estimates of m ⊙ g, for `estimate_channel`
    noise_variances: NDArray[np.float64]  # of each user's estimates; a channel of power σ_c² has ρ = σ_c² / this


def match_pilots(received: ArrayLike, pilots: ArrayLike, noise_variance: float) -> MatchedPilots:
    """Separate the users in y_n = Σ_k g_kn s_k + noise, where each sample's noise has the variance σ².

    `received` is (N1, N2, τ), or (snapshots, N1, N2, τ), and `pilots` is (users, τ). The results are
    (users, N1, N2) or (users, snapshots, N1, N2).

    With orthogonal pilots this is the matched filter, T = |y_n s_k*|² / (σ² ‖s_k‖²). Other pilots would leak into
    each other's filters, so each filter keeps only the part of its pilot that is orthogonal to all the others.
    Either way T is exponential with mean 1 wherever its user is hidden.

    >>> match_pilots([[[3, 1]]], pilots=[[1, 1], [1, -1]], noise_variance=2).energies.round(6).tolist()
    [[[4.0]], [[1.0]]]
    """
    sequences = checks.lattice("pilots, one row a user,", pilots, np.complex128)
    block, dead = _checked_block(received, sequences.shape[1])
    if checks.number("noise_variance", noise_variance) <= 0:
        raise ValueError(f"noise_variance must be a positive number, not {noise_variance!r}")
    filters = _filters(sequences)
    channels = np.tensordot(filters, block, axes=(0, -1))
    channels[:, dead] = np.nan
    variances = noise_variance * np.sum(np.abs(filters) ** 2, axis=0)
    return MatchedPilots((np.abs(channels.T) ** 2 / variances).T.copy(), channels, variances)


def _checked_block(received: ArrayLike, length: int) -> tuple[NDArray[np.complex128], NDArray[np.bool_]]:
    """The samples, and the antennas that lost any of theirs."""
    samples, lost = dead_antennas.set_aside(received)
    shape = np.shape(lost)
    if len(shape) not in (3, 4) or shape[-1] != length or 0 in shape:
        raise ValueError(
            f"received must be numbers in the shape (N1, N2, {length}) or (snapshots, N1, N2, {length}), since each "
            f"row of pilots has {length} symbols" + (f", not {shape}" if shape else "")
        )
    block = checks.lattice("received", np.reshape(samples, (-1, length)), np.complex128)
    return block.reshape(shape), lost.any(axis=-1)


def _filters(pilots: NDArray[np.complex128]) -> NDArray[np.complex128]:
    """One column a user, which passes that user's pilot with gain 1 and blocks the others."""
    users, length = pilots.shape
    norms = np.linalg.norm(pilots, axis=1)
    if not norms.all():
        raise ValueError(f"pilots must not have a row of zeros, as row {norms.argmin()} is")
    directions = pilots / norms[:, None]
    if users > length or np.linalg.cond(directions) > _MOST_ALIKE:
        raise ValueError(
            f"pilots must be linearly independent, but these {users} rows of {length} symbols are not, so no filter "
            f"can tell their users apart. Give a shared pilot once, to find the union of its users' regions"
        )
    return np.linalg.pinv(directions).astype(np.complex128, copy=False) / norms
