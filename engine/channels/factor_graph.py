"""Loopy belief propagation on the factor graph, which keeps each sample's likelihood in one piece."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine._core import checks
from engine.channels import factor_messages
from engine.channels.evidence import checked_llr, extrinsic_llr, lone_means
from engine.channels.factor_messages import LANES
from engine.channels.model import Channel, Floats, checked_channel, checked_samples
from engine.channels.signals import Signals

_TOLERANCE = 1e-4
_MOST_SWEEPS = 1000
_MOST_PATTERNS = 2**30  # In one sweep, which then takes a few seconds.
_MOST_HISTORY_ENTRIES = 2**26


@dataclass(frozen=True)
class FactorResult:
    means: Signals  # E[d | y], of shape (N1, N2)
    history: Signals  # the means after each sweep, (sweeps + 1, N1, N2), with frame 0 as in `gbp`
    converged: bool
    extrinsic: Floats | None  # each posterior LLR less the `llr` given; None for more than two points


def factor_bp(channel: Channel, received: ArrayLike, sweeps: int = 20, llr: ArrayLike | None = None) -> FactorResult:
    """Sum-product BP with one factor for each sample, and one for each pair that an Ising input couples.

    A factor tells each of its symbols Σ p(y_a | x) Π m_b(x_b), summed over its other symbols b, where m_b is what b
    has heard from everything else. This is exact if the graph has no loop. `llr` is a decoder's, as in `gbp`.

    >>> factor_bp(Channel(stencil=[[1, -1]], snr_db=10), [[0.1, -1.9, 1.1]], sweeps=3).means.round(2).tolist()
    [[-1.0, -1.0, 1.0]]
    """
    graph = _Graph(channel, received, llr)
    sweeps = checks.whole_number("sweeps", sweeps, 0, min(_MOST_SWEEPS, _MOST_HISTORY_ENTRIES // graph.samples.size))
    history = np.array(list(graph.frames(sweeps)))
    converged = sweeps > 1 and np.abs(history[-1] - history[-2]).max() <= _TOLERANCE * np.abs(channel.levels).max()
    return FactorResult(history[-1], history, bool(converged), graph.extrinsic())


def stream_factor_bp(
    channel: Channel, received: ArrayLike, sweeps: int = 20, llr: ArrayLike | None = None
) -> Iterator[Signals]:
    """The frames of `factor_bp`'s history, each computed when it is asked for."""
    return _Graph(channel, received, llr).frames(checks.whole_number("sweeps", sweeps, 0, _MOST_SWEEPS))


class _Graph:
    def __init__(self, channel: Channel, received: ArrayLike, llr: ArrayLike | None) -> None:
        self.channel, self.samples = checked_channel(channel), checked_samples(received, channel)
        shape = self.samples.shape
        _check_work(channel, self.samples.size)
        self.llr = checked_llr(channel, llr, shape)
        self.factors = [_Factors(channel.stencil, channel.levels, self.samples, channel.sharpness)]
        self.factors += _input_factors(channel, shape)
        self.beliefs = np.tile(channel.prior, (self.samples.size + 1, 1))
        self.beliefs[:-1, -1] *= np.exp(self.llr).ravel()

    def frames(self, sweeps: int) -> Iterator[Signals]:
        levels = self.channel.levels
        yield lone_means(self.channel, self.samples)
        for _ in range(sweeps):
            for factors in self.factors:
                factors.sweep(self.beliefs)
            yield (self.beliefs @ levels / (self.beliefs @ np.ones(len(levels))))[:-1].reshape(self.samples.shape)

    def extrinsic(self) -> Floats | None:
        return extrinsic_llr(self.beliefs[:-1].reshape(*self.samples.shape, -1), self.llr)


class _Factors:
    """One factor exp(−sharpness · |sample − Σ stencil · x|²) at each site, in the layout of `factor_messages`."""

    def __init__(self, stencil: Signals, levels: Signals, samples: Signals, sharpness: float) -> None:
        outside = samples.size
        numbers = np.pad(np.arange(outside, dtype=np.uint32).reshape(samples.shape), 1, constant_values=outside)
        heard = np.lib.stride_tricks.sliding_window_view(numbers, samples.shape)[stencil != 0]
        self.places = _in_blocks(heard, outside)
        self.samples = _in_blocks(samples[None] * complex(math.sqrt(sharpness)), 0)[:, 0]
        self.terms = np.outer(stencil[stencil != 0], levels) * complex(math.sqrt(sharpness))
        self.messages = np.full((len(self.places), *self.terms.shape, LANES), 1 / len(levels))
        self.least = np.full(self.samples.shape, np.nan)

    def sweep(self, beliefs: Floats) -> None:
        factor_messages.sweep(self.samples, self.terms, self.places, self.messages, beliefs, self.least)


def _in_blocks(lattices: NDArray[Any], filler: int) -> NDArray[Any]:
    """From (count, N1, N2) to (blocks, count, LANES). A block's sites are three apart, so they share no symbol."""
    colours = [lattices[:, row::3, column::3].reshape(len(lattices), -1) for row, column in np.ndindex(3, 3)]
    starts = np.cumsum([0] + [-(-colour.shape[1] // LANES) * LANES for colour in colours])
    lanes = np.full((len(lattices), starts[-1]), filler, lattices.dtype)
    for start, colour in zip(starts, colours, strict=False):
        lanes[:, start : start + colour.shape[1]] = colour
    return lanes.reshape(len(lattices), -1, LANES).swapaxes(0, 1).copy()


def _input_factors(channel: Channel, shape: tuple[int, ...]) -> list[_Factors]:
    """For spins, exp(J x x′) ∝ exp(−|J| (x ∓ x′)²/2): a pair's factor is that of a sample which reads 0."""
    if not channel.coupling:
        return []
    across = np.array([[0, 0, 0], [0, 1, -np.sign(channel.coupling)], [0, 0, 0]])
    return [_Factors(pair, channel.levels, np.zeros(shape), abs(channel.coupling) / 2) for pair in (across, across.T)]


def _check_work(channel: Channel, sites: int) -> None:
    points, weights = len(channel.levels), np.count_nonzero(channel.stencil)
    most_sites = _MOST_PATTERNS // points**weights
    if sites > most_sites:
        raise ValueError(
            f"with {points} points and {weights} weights, BP on the factor graph takes at most {most_sites:,} sites, "
            f"not {sites:,}"
        )
