"""What the solvers share: the evidence of samples and of a decoder, and the scale of the prior.

Each solver finds, for s = `channel.sharpness`,

    Z = Σ_d Π_sites prior(d) · exp(ℓ·[d is the higher point] − s·|y − Sd|²) · Π_bonds exp(J d d′)

and ln p(y) is ln Z, less the same without the samples, plus the Gaussian's constant.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine._core import checks
from engine._core.compiling import inner_kernel
from engine._core.vectors import LANES, larger, largest_lane, load, repeat, store
from engine.channels.model import Channel, Floats, Signals, checked_samples
from engine.channels.signals import correlate
from engine.ising.partition import prior_log_z
from engine.ising.prior import IsingPrior

Complexes = NDArray[np.complex128]

SUREST_LLR = 100.0


@dataclass(frozen=True)
class Columns:
    """Which columns of a lattice send symbols, and which have their samples heard."""

    sending: tuple[bool, ...]
    heard: tuple[bool, ...]

    @classmethod
    def all(cls, count: int) -> "Columns":
        return cls((True,) * count, (True,) * count)


def checked_llr(channel: Channel, llr: ArrayLike | None, shape: tuple[int, ...]) -> Floats:
    """A decoder's ln P(higher point) / P(lower point) for each site, cut to ±100. None gives zeros."""
    if llr is None:
        return np.zeros(shape)
    if len(channel.levels) != 2:
        raise ValueError(f"llr needs inputs with two points, not {len(channel.levels)}")
    odds = checks.numbers("llr", llr, -math.inf, math.inf)
    if odds.shape != shape:
        raise ValueError(f"llr must have the shape of received, {shape}, not {odds.shape}")
    return np.ascontiguousarray(np.clip(odds, -SUREST_LLR, SUREST_LLR))


def extrinsic_llr(marginals: Floats, llr: Floats) -> Floats | None:
    """What the posterior [row, column, level] adds to a decoder's LLRs, or None for more than two levels."""
    if marginals.shape[-1] != 2:
        return None
    logs = np.log(np.maximum(marginals, 1e-300))
    return logs[..., 1] - logs[..., 0] - llr


def log_prior_scale(channel: Channel, llr: Floats, solve_without_samples: Callable[[], float]) -> float:
    """ln Z without the samples. It takes a run of the solver only for an Ising input that has LLRs too."""
    inputs = channel.inputs
    if isinstance(inputs, IsingPrior) and inputs.coupling:
        return solve_without_samples() if llr.any() else log_ising_scale(inputs, llr.shape)
    if not llr.any():
        return 0.0
    low, high = np.log(channel.prior)
    return float(np.logaddexp(low, high + llr).sum())


def log_ising_scale(inputs: IsingPrior, shape: tuple[int, ...]) -> float:
    """ln Z of an Ising input alone, whose field counts as a probability at each site."""
    return prior_log_z(inputs, shape) - math.prod(shape) * float(np.logaddexp(inputs.field, -inputs.field))


def lone_means(channel: Channel, received: ArrayLike) -> Signals:
    """E[d | its own sample], with the interference taken as extra Gaussian noise, and any coupling left out."""
    samples = checked_samples(received, channel)
    expected, sharpness, log_prior = _lone_model(channel, samples.shape)
    log_weights = log_prior - sharpness * np.abs(samples - expected) ** 2
    weights = np.exp(log_weights - log_weights.max(axis=0))
    return (weights * channel.levels[:, None, None]).sum(axis=0) / weights.sum(axis=0)


@lru_cache(maxsize=1)
def _lone_model(channel: Channel, shape: tuple[int, ...]) -> tuple[Signals, Floats, Floats]:
    """Each sample's mean given its own level, its sharpness, and the level's log prior, as [level, row, column]."""
    levels, prior, leaks = channel.levels, channel.prior, channel.stencil
    gain, leaks[1, 1] = leaks[1, 1], 0
    mean, inside = prior @ levels, np.ones((1, *shape))
    variance = channel.noise_variance + prior @ np.abs(levels - mean) ** 2 * correlate(inside, np.abs(leaks) ** 2)
    expected = mean * correlate(inside, leaks) + gain * levels[:, None, None]
    return expected, channel.sharpness * channel.noise_variance / variance, np.log(prior)[:, None, None]


def parts(values: Signals) -> Floats:
    """The real parts and the imaginary parts, one after the other, as vectors need them."""
    return np.array([values.real, values.imag], np.float64)


@inner_kernel
def add_misfits(sample: complex, heard: Floats, sharpness: float, logs: Floats) -> float:
    """Add −sharpness · |sample − heard[:, state]|² to each state's log, and return the largest of those terms."""
    peak = repeat(-math.inf)
    for at in range(0, len(logs), LANES):
        real, imaginary = repeat(sample.real) - load(heard, at), repeat(sample.imag) - load(heard, len(logs) + at)
        term = repeat(-sharpness) * (real * real + imaginary * imaginary)
        store(logs, at, load(logs, at) + term)
        peak = larger(peak, term)
    return largest_lane(peak)
