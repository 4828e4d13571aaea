"""Exact inference, for lattices whose shorter side is small."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from engine._core import checks
from engine.channels.evidence import Columns, weigh
from engine.channels.frontier import sweep
from engine.channels.model import LONGEST_SIDE, Channel, Floats, checked_channel, checked_samples

# By number of users: the frontier then has at most 2²⁰ states.
WIDEST = {1: 10, 2: 6, 3: 5}
_MOST_STEPS = 2**30
_MOST_STORED = 2**23


@dataclass(frozen=True)
class ExactResult:
    """`log_density` is ln p(y) in nats. `means` is E[d | y], of shape (N1, N2), computed on first use."""

    log_density: float
    channel: Channel
    received: Floats = field(repr=False)

    @cached_property
    def means(self) -> Floats:
        require_feasible(self.channel, self.received.shape, means=True)
        rows, columns = self.received.shape
        if rows >= columns:
            return _means(self.channel, self.received)
        return _means(self.channel, self.received.T.copy()).T.copy()


def exact_inference(channel: Channel, received: ArrayLike) -> ExactResult:
    """p(y) = Σ_d P(d) N(y; Sd, σ²I), summed exactly.

    >>> round(exact_inference(Channel(), [[1.0]]).means.item(), 4)  # tanh(y / σ²)
    0.7616
    """
    samples = checked_samples(received)
    require_feasible(checked_channel(channel), samples.shape)
    return ExactResult(float(exact_log_densities(channel, samples[None])[0]), channel, samples)


def exact_is_feasible(channel: Channel, shape: tuple[int, int], means: bool = False) -> bool:
    """Whether `exact_inference` takes this shape, and with `means` whether it also gives the means."""
    width, length = sorted(checks.lattice_shape("shape", shape, LONGEST_SIDE))
    return width <= WIDEST[checked_channel(channel).users] and length <= _longest(channel, width, means)


def require_feasible(channel: Channel, shape: tuple[int, ...], means: bool = False) -> None:
    rows, columns = shape
    if exact_is_feasible(channel, (rows, columns), means):
        return
    width, widest = min(shape), WIDEST[channel.users]
    limit = (
        f"a shorter side of at most {widest}"
        if width > widest
        else f"a longer side of at most {_longest(channel, width, means)} when the shorter is {width}"
    )
    job = "exact means need" if means else "exact inference needs"
    raise ValueError(f"with users={channel.users}, {job} {limit}, not a {rows}×{columns} lattice")


def exact_log_densities(channel: Channel, received: Floats) -> Floats:
    """ln p(y) for each lattice of a stack (count, N1, N2)."""
    if received.shape[1] < received.shape[2]:
        received = received.transpose(0, 2, 1).copy()
    columns = Columns.all(received.shape[2])
    evidence = weigh(channel, received)
    log_weights, _ = sweep(channel, evidence.tables, columns)
    for lattice in np.flatnonzero(~_in_range(log_weights)):
        log_tables = weigh(channel, received[lattice, None], in_logs=True).tables
        log_weights[lattice] = sweep(channel, log_tables, columns, in_logs=True)[0][0]
    return (log_weights + evidence.log_peaks).sum(axis=1)


def _longest(channel: Channel, width: int, means: bool) -> int:
    states = (channel.users + 1) ** (2 * width)
    longest = min(LONGEST_SIDE, _MOST_STEPS // (states * width))
    return min(longest, 2 * (_MOST_STORED // states)) if means else longest


def _in_range(log_weights: Floats) -> np.ndarray:
    """Whether a sweep in plain numbers can be trusted, or needs the slower one in logs.

    States that fall about 700 nats behind underflow. They can only catch up while the leaders lose weight,
    which happens fast only for samples that no input explains.
    """
    with np.errstate(invalid="ignore"):
        typical = (log_weights.mean(axis=-1) > -3) & (log_weights.min(axis=-1) > -30)
        return np.isfinite(log_weights).all(axis=-1) & (typical | (np.abs(log_weights).sum(axis=-1) < 300))


def _means(channel: Channel, received: Floats) -> Floats:
    rows, width = received.shape
    for in_logs in (False, True):
        tables = weigh(channel, received[None], in_logs=in_logs).tables
        forward_weights, forward = sweep(channel, tables, Columns.all(width), in_logs, keep=True)
        backward_weights, backward = sweep(channel, tables, Columns.all(width), in_logs, True, keep=True)
        if _in_range(forward_weights).all() and _in_range(backward_weights).all():
            break
    if in_logs:
        forward += backward
        beliefs = np.exp(forward - forward.max(axis=1, keepdims=True))
    else:
        beliefs = np.multiply(forward, backward, out=forward)

    means = np.empty((len(beliefs), 2 * width))
    for place in reversed(range(2 * width)):  # Peel off the newest site, the highest digit, each time.
        beliefs = beliefs.reshape(len(means), channel.users + 1, -1)
        marginals = beliefs.sum(axis=2)
        means[:, place] = (marginals * channel.levels).sum(axis=1) / marginals.sum(axis=1)
        beliefs = beliefs.sum(axis=1)
    return means.reshape(-1, width)[:rows]
