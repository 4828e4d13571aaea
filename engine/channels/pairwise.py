"""Plain loopy belief propagation on the pairwise graph, whose short loops lead it astray."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine._core import checks
from engine._core.compiling import kernel
from engine.channels.evidence import lone_means
from engine.channels.model import Channel, Floats, checked_channel, checked_samples
from engine.channels.signals import interfere

_TOLERANCE = 1e-4
_MOST_SITES = 256 * 256


@dataclass(frozen=True)
class PairwiseResult:
    """`history` holds the means after each sweep, (sweeps + 1, N1, N2), with frame 0 as in `gbp`."""

    means: Floats
    history: Floats
    converged: bool


def pairwise_bp(channel: Channel, received: ArrayLike, sweeps: int = 20) -> PairwiseResult:
    """Loopy BP for one user, with couplings J = −R/σ² (R = SᵀS) and fields h = Sᵀy/σ².

    Sites take turns in reading order, sending u = atanh(tanh J · tanh(h + the other messages)).

    >>> pairwise_bp(Channel(alpha=0.0), [[1.0, -1.0]], sweeps=2).means.round(4).tolist()
    [[0.7616, -0.7616]]
    """
    checks.whole_number("users, for pairwise BP,", checked_channel(channel).users, 1, 1)
    samples, sweeps = checked_samples(received), checks.whole_number("sweeps", sweeps, 0, 1000)
    if samples.size > _MOST_SITES:
        raise ValueError(f"received must have at most {_MOST_SITES} sites for pairwise BP, not {samples.size}")
    offsets, couplings = _couplings(channel, samples.shape)
    fields = interfere(samples[None], channel.neighbours, channel.alpha)[0] / channel.noise_variance
    history = np.empty((sweeps + 1, *samples.shape))
    history[0] = lone_means(channel, samples)
    _propagate(offsets, couplings, fields, np.zeros(couplings.shape), history)
    converged = sweeps > 1 and np.abs(history[-1] - history[-2]).max() <= _TOLERANCE
    return PairwiseResult(history[-1], history, bool(converged))


def _couplings(channel: Channel, shape: tuple[int, ...]) -> tuple[NDArray[np.int64], Floats]:
    """The 24 offsets of a 5×5 patch, and J[row, column, offset]. Offset −1 − k is the reverse of offset k."""
    rows, columns = shape
    inside = np.pad(np.ones(shape), 2)

    def inside_at(down: int, right: int) -> Floats:
        return inside[2 + down : 2 + down + rows, 2 + right : 2 + right + columns]

    # Two sites are coupled through each sample that hears both, so fewer samples count at an edge.
    overlaps = np.zeros((5, 5, rows, columns))
    taps = [(row - 1, column - 1, gain) for (row, column), gain in np.ndenumerate(channel.stencil) if gain]
    for sample_down, sample_right, first_gain in taps:
        for further_down, further_right, second_gain in taps:
            down, right = sample_down + further_down, sample_right + further_right
            both_inside = inside_at(sample_down, sample_right) * inside_at(down, right)
            overlaps[2 + down, 2 + right] += first_gain * second_gain * both_inside
    offsets = np.argwhere(np.ones((5, 5))) - 2
    others = offsets.any(axis=1)
    couplings = -overlaps.reshape(25, rows, columns)[others] / channel.noise_variance
    return np.ascontiguousarray(offsets[others]), couplings.transpose(1, 2, 0).copy()


@kernel()
def _message(coupling: float, cavity: float) -> float:
    """atanh(tanh J · tanh h) = ½ ln(cosh(h + J) / cosh(h − J)), in a form that cannot overflow."""
    aligned, opposed = abs(cavity + coupling), abs(cavity - coupling)
    return 0.5 * (aligned - opposed + math.log((1 + math.exp(-2 * aligned)) / (1 + math.exp(-2 * opposed))))


@kernel()
def _propagate(offsets: NDArray[np.int64], couplings: Floats, totals: Floats, inbox: Floats, history: Floats) -> None:
    """`totals` starts as the fields, and always holds each field plus the messages in that site's inbox."""
    rows, columns, links = couplings.shape
    for sweep in range(1, len(history)):
        for row in range(rows):
            for column in range(columns):
                for link in range(links):
                    if couplings[row, column, link] != 0:
                        cavity = totals[row, column] - inbox[row, column, link]
                        message = _message(couplings[row, column, link], cavity)
                        to_row, to_column = row + offsets[link, 0], column + offsets[link, 1]
                        totals[to_row, to_column] += message - inbox[to_row, to_column, links - 1 - link]
                        inbox[to_row, to_column, links - 1 - link] = message
        for row in range(rows):
            for column in range(columns):
                history[sweep, row, column] = math.tanh(totals[row, column])
