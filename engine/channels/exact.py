"""Exact inference, for lattices whose shorter side is small."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from engine._core import checks
from engine.channels.evidence import Columns, checked_llr, extrinsic_llr, log_prior_scale
from engine.channels.frontier import reach, sweep
from engine.channels.model import LONGEST_SIDE, Channel, Floats, Signals, checked_channel, checked_samples

_WIDEST = 10
_MOST_STATES = 2**22
_MOST_STEPS = 2**30
_MOST_STORED = 2**23


@dataclass(frozen=True)
class ExactResult:
    """`log_density` is ln p(y) in nats. The rest is computed on first use."""

    log_density: float
    channel: Channel
    received: Signals = field(repr=False)
    llr: Floats = field(repr=False)

    @cached_property
    def marginals(self) -> Floats:
        """P(d = level | y), of shape (N1, N2, levels)."""
        require_feasible(self.channel, self.received.shape, means=True)
        rows, columns = self.received.shape
        if rows >= columns:
            return _marginals(self.channel, self.received, self.llr)
        return _marginals(_transposed(self.channel), self.received.T, self.llr.T).swapaxes(0, 1).copy()

    @cached_property
    def means(self) -> Signals:
        """E[d | y], of shape (N1, N2)."""
        return self.marginals @ self.channel.levels

    @cached_property
    def extrinsic(self) -> Floats | None:
        """Each site's posterior LLR less the decoder's, or None unless the inputs have two points."""
        return extrinsic_llr(self.marginals, self.llr)


def exact_inference(channel: Channel, received: ArrayLike, llr: ArrayLike | None = None) -> ExactResult:
    """p(y) = Σ_d P(d) N(y; Sd, σ²I), summed exactly. A decoder's `llr` multiplies each site's odds by e^llr.

    >>> round(exact_inference(Channel(), [[1.0]]).means.item(), 4)  # tanh(y / σ²)
    0.7616
    >>> round(exact_inference(Channel(), [[1.0]], llr=[[-7]]).extrinsic.item(), 4)  # 2y / σ²
    2.0
    """
    samples = checked_samples(received, checked_channel(channel))
    odds = checked_llr(channel, llr, samples.shape)
    require_feasible(channel, samples.shape)
    return ExactResult(float(exact_log_densities(channel, samples[None], odds)[0]), channel, samples, odds)


def exact_is_feasible(channel: Channel, shape: tuple[int, int], means: bool = False) -> bool:
    """Whether `exact_inference` takes this shape, and with `means` whether it also gives the means."""
    width, length = sorted(checks.lattice_shape("shape", shape, LONGEST_SIDE))
    return length <= _longest(checked_channel(channel), width, means)


def exact_work(channel: Channel, shape: tuple[int, ...]) -> int:
    """How many products exact inference adds up."""
    return math.prod(shape) * len(channel.levels) ** (sum(reach(channel.stencil, min(shape))) + 1)


def require_feasible(channel: Channel, shape: tuple[int, ...], means: bool = False) -> None:
    rows, columns = shape
    if exact_is_feasible(channel, (rows, columns), means):
        return
    width = min(shape)
    widest = max(side for side in range(1, _WIDEST + 1) if side <= _longest(channel, side, means))
    limit = (
        f"a shorter side of at most {widest}"
        if width > widest
        else f"a longer side of at most {_longest(channel, width, means)} when the shorter is {width}"
    )
    job = "exact means need" if means else "exact inference needs"
    raise ValueError(
        f"with this stencil and {len(channel.levels)} levels, {job} {limit}, not a {rows}×{columns} lattice"
    )


def exact_log_densities(channel: Channel, received: Signals, llr: Floats | None = None) -> Floats:
    """ln p(y) for each lattice of a stack (count, N1, N2)."""
    odds = np.zeros(received.shape[1:]) if llr is None else llr
    if received.shape[1] < received.shape[2]:
        channel, received, odds = _transposed(channel), received.swapaxes(1, 2), odds.T
    width = received.shape[2]
    deaf = Columns((True,) * width, (False,) * width)
    log_scale = log_prior_scale(channel, odds, lambda: log_steps(channel, received[:1], deaf, odds).sum())
    return log_steps(channel, received, None, odds).sum(axis=(1, 2)) - log_scale


def log_steps(channel: Channel, received: Signals, columns: Columns | None, llr: Floats | None = None) -> Floats:
    """What each sample of a stack (count, N1, N2) adds to ln Z, in reading order.

    For independent inputs and no LLRs, that is ln p(sample | the samples before it) but for the first and last rows.
    """
    log_weights, log_scales, _ = sweep(channel, received, columns, llr)
    for lattice in np.flatnonzero(~_in_range(log_weights)):
        log_weights[lattice] = sweep(channel, received[lattice, None], columns, llr, in_logs=True)[0][0]
    return (log_weights + log_scales).reshape(received.shape)


def _transposed(channel: Channel) -> Channel:
    return Channel(stencil=channel.stencil.T, snr_db=channel.snr_db, inputs=channel.inputs)


def _longest(channel: Channel, width: int, means: bool) -> int:
    if width > _WIDEST or (states := len(channel.levels) ** sum(reach(channel.stencil, width))) > _MOST_STATES:
        return 0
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


def _marginals(channel: Channel, received: Signals, llr: Floats) -> Floats:
    (rows, width), levels = received.shape, len(channel.levels)
    for in_logs in (False, True):
        forward_weights, _, forward = sweep(channel, received[None], None, llr, in_logs, keep=True)
        backward_weights, _, backward = sweep(channel, received[None], None, llr, in_logs, True, keep=True)
        if _in_range(forward_weights).all() and _in_range(backward_weights).all():
            break
    if in_logs:
        forward += backward
        beliefs = np.exp(forward - forward.max(axis=1, keepdims=True))
    else:
        beliefs = np.multiply(forward, backward, out=forward)

    behind, ahead = reach(channel.stencil, width)
    marginals = np.empty((len(beliefs), behind + ahead, levels))
    for place in reversed(range(behind + ahead)):  # Peel off the newest site, the highest digit, each time.
        beliefs = beliefs.reshape(len(marginals), levels, -1)
        marginals[:, place] = beliefs.sum(axis=2)
        beliefs = beliefs.sum(axis=1)
    two_rows = marginals[:, behind - width : behind + width].reshape(-1, width, levels)[:rows]
    return two_rows / two_rows.sum(axis=2, keepdims=True)
