"""Generalised belief propagation with a sliding square window."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine._core import checks
from engine.channels import strips, windows
from engine.channels.evidence import lone_means, weigh
from engine.channels.exact import exact_inference, exact_log_densities
from engine.channels.model import Channel, Floats, checked_channel, checked_samples

MAX_SWEEPS = 30
_MEAN_TOLERANCE = 1e-3
_LOG_Z_TOLERANCE = 1e-5  # Nats per site, in one pass. The error that is left is far smaller still.
_MOST_MESSAGE_ENTRIES = 2**24
_MOST_HISTORY_ENTRIES = 2**26


@dataclass(frozen=True)
class GbpResult:
    log_density: float  # ln p(y) in nats
    means: Floats  # E[d | y], of shape (N1, N2)
    history: Floats  # the means after each sweep; frame 0 takes each sample alone, with interference as noise
    sweeps: int
    converged: bool


def gbp(channel: Channel, received: ArrayLike, window: int = 3, max_sweeps: int = MAX_SWEEPS) -> GbpResult:
    """The Kikuchi approximation of ln p(y) and of the posterior means, with `window` × `window` regions.

    A window of 4 needs one user. The result is exact if one side of the lattice is no longer than the window.

    >>> channel = Channel("hex", alpha=0.5, snr_db=12)
    >>> use = channel.transmit((8, 8), seed=1)
    >>> result = gbp(channel, use.received)
    >>> result.converged, bool((channel.decide(result.means) == use.sent).all())
    (True, True)
    """
    samples = checked_samples(received)
    window = fitted_window(checked_channel(channel), samples.shape, window)
    most_sweeps = min(1000, _MOST_HISTORY_ENTRIES // samples.size)
    max_sweeps = checks.whole_number("max_sweeps", max_sweeps, 1, most_sweeps)
    history = np.empty((max_sweeps + 1, *samples.shape))
    history[0] = lone_means(channel, samples)
    if window < 3:
        exact = exact_inference(channel, samples)
        history[1] = exact.means
        return GbpResult(exact.log_density, history[1], history[:2], 1, True)

    log_density, passes, converged = _solve(channel, samples[None], window, max_sweeps, _MEAN_TOLERANCE, history[1:])
    sweeps = (int(passes[0]) + 1) // 2
    history = history[: sweeps + 1].copy()
    return GbpResult(float(log_density[0]), history[-1], history, sweeps, bool(converged[0]))


def gbp_log_densities(channel: Channel, received: Floats, window: int = 3) -> tuple[Floats, NDArray[np.bool_]]:
    """ln p(y) for a stack (count, N1, N2), and which lattices converged. It settles sooner than the means do."""
    window = fitted_window(channel, received.shape[1:], window)
    if window < 3:
        return exact_log_densities(channel, received), np.ones(len(received), bool)
    log_densities, _, converged = _solve(channel, received, window, MAX_SWEEPS, math.inf, np.empty((0, 1, 1)))
    return log_densities, converged


def fitted_window(channel: Channel, shape: tuple[int, ...], window: int) -> int:
    """The window, cut down to fit a thin lattice. Refuses a lattice whose messages would not fit in memory."""
    checks.whole_number(f"window, with users={channel.users},", window, 3, 4 if channel.users == 1 else 3)
    window = min(window, *shape)
    most_sites = _MOST_MESSAGE_ENTRIES // (channel.users + 1) ** (window * (window - 1))
    if math.prod(shape) > most_sites:
        raise ValueError(
            f"with users={channel.users} and window={window}, GBP takes at most {most_sites:,} sites, "
            f"not a {shape[0]}×{shape[1]} lattice"
        )
    return window


def _solve(
    channel: Channel, received: Floats, window: int, max_sweeps: int, mean_tolerance: float, history: Floats
) -> tuple[Floats, NDArray[np.int64], NDArray[np.bool_]]:
    """Each lattice's ln p(y), its number of passes, and whether it converged."""
    count, rows, columns = received.shape
    evidence = weigh(channel, received)
    layout = windows.layout(channel.users, window)
    factors = windows.factors(channel.topology, channel.users, window, (rows, columns))
    work = strips.workspace(layout, factors, (rows, columns))
    log_z, converged = np.full((count, 2 * max_sweeps), np.nan), np.zeros(count, bool)
    tolerances = mean_tolerance, _LOG_Z_TOLERANCE * rows * columns
    strips.propagate(evidence.tables, layout, factors, work, tolerances, log_z, converged, history)
    passes = np.count_nonzero(~np.isnan(log_z), axis=1)
    return log_z[np.arange(count), passes - 1] + evidence.log_peaks.sum(axis=1), passes, converged
