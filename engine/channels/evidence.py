"""What one sample says about the sites around it.

Number the levels 0 … K. All neighbours leak with the same weight, so a sample's likelihood depends only on its
own site's level and on the sum of its neighbours' levels. The two are packed into one small number,

    code = own level × own_stride + Σ neighbours' levels

and every solver looks its factors up by code: 14 exponentials a sample for one user, not one for each state.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine._core.compiling import kernel
from engine.channels.model import NEIGHBOURS, Channel, Floats, checked_channel, checked_samples
from engine.channels.signals import interfere


@dataclass(frozen=True)
class Columns:
    """Which columns of a lattice send symbols, and which have their samples heard."""

    sending: tuple[bool, ...]
    heard: tuple[bool, ...]

    @classmethod
    def all(cls, count: int) -> "Columns":
        return cls((True,) * count, (True,) * count)


@dataclass(frozen=True)
class Evidence:
    """P(own level) · p(sample | code) = tables[lattice, site, code] · exp(log_peaks[lattice, site])."""

    tables: Floats
    log_peaks: Floats


def own_stride(topology: str, users: int) -> int:
    return len(NEIGHBOURS[topology]) * users + 1


def weigh(channel: Channel, received: Floats, columns: Columns | None = None, in_logs: bool = False) -> Evidence:
    """The evidence of a stack of lattices (count, N1, N2). Each table's largest entry is 1, or 0 in logs."""
    count, rows, width = received.shape
    columns = columns or Columns.all(width)
    sending, heard = (np.tile(np.array(flags, np.float64), rows) for flags in (columns.sending, columns.heard))
    tables = np.empty((count, rows * width, (channel.users + 1) * own_stride(channel.topology, channel.users)))
    log_peaks = np.empty((count, rows * width))
    _fill_tables(
        received.reshape(count, -1),
        _count_neighbours(channel, sending.reshape(rows, width)).ravel(),
        sending,
        heard,
        np.log(channel.prior),
        channel.alpha,
        channel.noise_variance,
        in_logs,
        tables,
        log_peaks,
    )
    return Evidence(tables, log_peaks)


def lone_means(channel: Channel, received: ArrayLike) -> Floats:
    """E[d | its own sample], with the interference taken as extra Gaussian noise."""
    channel, received = checked_channel(channel), checked_samples(received)
    interferers = _count_neighbours(channel, np.ones(received.shape))
    variance = channel.noise_variance + channel.users * channel.alpha**2 * interferers
    levels, prior = channel.levels[:, None, None], channel.prior[:, None, None]
    log_weights = -((received - levels) ** 2) / (2 * variance)
    weights = prior * np.exp(log_weights - log_weights.max(axis=0))
    return (weights * levels).sum(axis=0) / weights.sum(axis=0)


def _count_neighbours(channel: Channel, sending: Floats) -> Floats:
    return interfere(sending[None], channel.neighbours, 1.0)[0] - sending


@kernel()
def _fill_tables(
    received: Floats,
    interferers: Floats,
    sending: Floats,
    heard: Floats,
    log_prior: Floats,
    alpha: float,
    noise_variance: float,
    in_logs: bool,
    tables: Floats,
    log_peaks: NDArray[np.float64],
) -> None:
    users = len(log_prior) - 1
    stride = tables.shape[2] // len(log_prior)
    log_scale = -0.5 * math.log(2 * math.pi * noise_variance)
    for lattice in range(received.shape[0]):
        for site in range(received.shape[1]):
            largest_sum = users * interferers[site]
            sharpness = heard[site] / (2 * noise_variance)
            peak = -math.inf
            for own in range(users + 1):
                leftover = received[lattice, site] - sending[site] * (2 * own - users)
                for total in range(stride):
                    miss = leftover - alpha * (2 * total - largest_sum)
                    value = log_prior[own] - sharpness * miss * miss if total <= largest_sum else -math.inf
                    tables[lattice, site, own * stride + total] = value
                    peak = value if value > peak else peak
            log_peaks[lattice, site] = peak + heard[site] * log_scale
            for code in range(tables.shape[2]):
                value = tables[lattice, site, code] - peak
                tables[lattice, site, code] = value if in_logs else math.exp(value)
