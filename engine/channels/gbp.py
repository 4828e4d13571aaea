"""Generalised belief propagation with a sliding square window."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine._core import checks
from engine._core.specialising import tag
from engine.channels import doubts, factors, strips
from engine.channels.evidence import checked_llr, extrinsic_llr, log_ising_scale, log_prior_scale, lone_means
from engine.channels.exact import exact_inference, exact_log_densities
from engine.channels.model import Channel, Floats, Signals, checked_channel, checked_samples
from engine.ising.prior import IsingPrior

Flags = NDArray[np.bool_]

MAX_SWEEPS = 30
_MEAN_TOLERANCE = 5e-4  # Of the distance between the nearest two levels.
_LOG_Z_TOLERANCE = 1e-5  # Nats per site, in one pass. The error that is left is far smaller still.
_WEAK_EVIDENCE = 0.025  # Nats a site. Stronger evidence cuts a critical input's correlations short.
_MOST_MESSAGE_ENTRIES = 2**24
_MOST_HISTORY_ENTRIES = 2**26


@dataclass(frozen=True)
class GbpResult:
    log_density: float  # ln p(y) in nats
    means: Signals  # E[d | y], of shape (N1, N2)
    history: Signals  # the means after each sweep; frame 0 takes each sample alone, with interference as noise
    sweeps: int
    converged: bool
    extrinsic: Floats | None  # each site's posterior LLR less the decoder's; None unless the inputs have two points
    doubt: str  # why the result may be wrong, or ""

    @property
    def trusted(self) -> bool:
        return not self.doubt


def gbp(
    channel: Channel,
    received: ArrayLike,
    window: int = 3,
    max_sweeps: int = MAX_SWEEPS,
    *,
    llr: ArrayLike | None = None,
) -> GbpResult:
    """The Kikuchi approximation of ln p(y) and of the posterior means, with `window` × `window` regions.

    A window of 4 needs inputs with two points, and so does a decoder's `llr`, which multiplies each site's odds by
    e^llr. The result is exact if one side of the lattice is no longer than the window.

    >>> channel = Channel("hex", alpha=0.5, snr_db=12)
    >>> use = channel.transmit((8, 8), seed=1)
    >>> result = gbp(channel, use.received)
    >>> result.trusted, bool((channel.decide(result.means) == use.sent).all())
    (True, True)
    """
    samples = checked_samples(received, checked_channel(channel))
    odds = checked_llr(channel, llr, samples.shape)
    window = fitted_window(channel, samples.shape, window)
    most_sweeps = min(1000, _MOST_HISTORY_ENTRIES // samples.size)
    max_sweeps = checks.whole_number("max_sweeps", max_sweeps, 1, most_sweeps)
    history = np.empty((max_sweeps + 1, *samples.shape), channel.levels.dtype)
    history[0] = lone_means(channel, samples)
    if window < 3:
        exact = exact_inference(channel, samples, llr)
        history[1] = exact.means
        return GbpResult(exact.log_density, history[1], history[:2], 1, True, exact.extrinsic, "")

    run = _solve(channel, samples[None], odds, channel.sharpness, window, max_sweeps, history[1:])
    [log_density], [doubt] = _judge(channel, samples[None], odds, window, run)
    sweeps, extrinsic = (int(run.passes[0]) + 1) // 2, extrinsic_llr(run.marginals[0], odds)
    history = history[: sweeps + 1].copy()
    return GbpResult(float(log_density), history[-1], history, sweeps, bool(run.converged[0]), extrinsic, doubt)


def gbp_log_densities(channel: Channel, received: Signals, window: int = 3) -> tuple[Floats, Flags, Flags]:
    """ln p(y) for a stack (count, N1, N2), which converged, and which are trusted. The means need not settle."""
    window = fitted_window(channel, received.shape[1:], window)
    if window < 3:
        return exact_log_densities(channel, received), np.ones(len(received), bool), np.ones(len(received), bool)
    odds = np.zeros(received.shape[1:])
    run = _solve(channel, received, odds, channel.sharpness, window, MAX_SWEEPS)
    log_densities, found = _judge(channel, received, odds, window, run)
    return log_densities, run.converged, np.array([not doubt for doubt in found], bool)


def fitted_window(channel: Channel, shape: tuple[int, ...], window: int) -> int:
    """The window, cut down to fit a thin lattice. Refuses a lattice whose messages would not fit in memory."""
    levels = len(channel.levels)
    checks.whole_number(f"window, with {levels} levels,", window, 3, 4 if levels == 2 else 3)
    window = min(window, *shape)
    most_sites = _MOST_MESSAGE_ENTRIES // levels ** (window * (window - 1))
    if math.prod(shape) > most_sites:
        raise ValueError(
            f"with {levels} levels and window={window}, GBP takes at most {most_sites:,} sites, "
            f"not a {shape[0]}×{shape[1]} lattice"
        )
    return window


def _judge(channel: Channel, received: Signals, llr: Floats, window: int, run: strips.Run) -> tuple[Floats, list[str]]:
    """Each lattice's ln p(y), and its doubt."""
    log_scale = log_prior_scale(channel, llr, lambda: _log_z_without_samples(channel, llr, window))
    log_densities = run.last_log_z - log_scale + llr.size * channel.log_peak_density
    found = doubts.find_doubts(channel, received, llr, run, log_densities)

    # Kikuchi's error in an Ising input's own ln Z gets into any run that has little else to go on.
    evidence = np.mean(llr**2) / 8 if llr.any() else channel.sharpness * np.linalg.norm(channel.stencil) ** 2
    if (
        channel.coupling
        and evidence < _WEAK_EVIDENCE
        and _prior_error(channel.inputs, llr.shape, window) > doubts.TOLERANCE / 2
    ):
        found = [doubts.CRITICAL if converged else doubts.UNSETTLED for converged in run.converged]
    return log_densities, found


def _log_z_without_samples(channel: Channel, llr: Floats, window: int) -> float:
    return _solve(channel, np.zeros((1, *llr.shape)), llr, 0.0, window, MAX_SWEEPS).last_log_z[0]


@lru_cache(maxsize=256)
def _prior_error(inputs: IsingPrior, shape: tuple[int, ...], window: int) -> float:
    """Nats a site."""
    kikuchi = _log_z_without_samples(Channel(inputs=inputs), np.zeros(shape), window)
    return abs(kikuchi - log_ising_scale(inputs, shape)) / math.prod(shape)


def _solve(
    channel: Channel,
    received: Signals,
    llr: Floats,
    sharpness: float,
    window: int,
    max_sweeps: int,
    history: Signals | None = None,
) -> strips.Run:
    """Without a `history` to fill, only ln Z needs to settle."""
    (_, rows, columns), levels = received.shape, channel.levels
    terms, work = factors.terms_of(channel, window), strips.workspace(levels, window, (rows, columns))
    own, bridges = factors.empty_factors(terms, *work.messages.shape[:2]), factors.empty_bridges(terms, sharpness)
    gap = channel.alphabet.least_distance
    tolerances = math.inf if history is None else _MEAN_TOLERANCE * gap, _LOG_Z_TOLERANCE * rows * columns
    frames = np.empty((0, 1)) if history is None else history.reshape(len(history), -1).view(np.float64)
    samples, run = (
        np.array(received, np.complex128, order="C"),
        strips.empty_run(received.shape, len(levels), 2 * max_sweeps),
    )
    strips.propagate(tag(len(levels), window), samples, llr, terms, own, bridges, work, tolerances, run, frames)
    return run
