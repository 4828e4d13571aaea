"""Quantities that move with a lattice's information, and whose means are known exactly.

Each is a total over the sites, less its mean. A rough model inside a control only makes it less useful, never biased.
"""

import math

import numpy as np

from engine.channels.covariance import whitened_energies
from engine.channels.evidence import Columns
from engine.channels.model import Channel, Floats
from engine.channels.signals import Signals, correlate
from engine.ising.partition import prior_log_z
from engine.ising.prior import IsingPrior

_NEIGHBOURS = np.array([[0.0, 1.0, 0.0], [1.0, 0.0, 1.0], [0.0, 1.0, 0.0]])
_PADDING = 8  # Sites of zeros that keep a filter from wrapping round the lattice.
_NUDGE = 1e-3


def controls(channel: Channel, sent: Signals, noise: Signals, received: Signals, entropy: float) -> list[Floats]:
    """The controls of a stack of lattices (count, N1, N2) whose symbols have `entropy` bits a site.

    The first is always the noise's energy.
    """
    found = [_total(np.abs(noise) ** 2 - 1)]
    if isinstance(channel.inputs, IsingPrior) and channel.coupling:
        return found + _ising_controls(channel, channel.inputs, sent, noise, entropy)
    found.append(_total(whitened_energies(channel, received, Columns.all(sent.shape[2])) - 1))
    if np.ptp(channel.prior):
        found.append(_total(-np.log2(channel.prior)[np.searchsorted(channel.levels, sent)] - entropy))
    return found


def _ising_controls(channel: Channel, prior: IsingPrior, spins: Floats, noise: Signals, entropy: float) -> list[Floats]:
    """−log2 P(d), and the whitened energy of the samples in two parts: the noise's luck and the symbols' own.

    The mean of the whitened energy would need the spins' covariance at all distances. These two parts need none.
    """
    from scipy.fft import fft2, next_fast_len

    shape = spins.shape[1:]
    around = correlate(spins, _NEIGHBOURS)
    log_weights = _total(spins * (prior.coupling * around / 2 + prior.field))
    surprise = (prior_log_z(prior, shape) - log_weights) / math.log(2) - entropy * math.prod(shape)

    grid = [next_fast_len(side + _PADDING) for side in shape]
    mean = _mean_spin(prior, shape)
    signal_share = _signal_share(channel, grid, variance=max(1 - mean**2, 0))

    def filtered_product(left: Signals, weights: Floats, right: Signals) -> Floats:
        return _total((fft2(left, grid).conj() * fft2(right, grid)).real * weights) / weights.size

    # With Q = 1 − signal_share, this is yᴴQy / σ² less its mean for the symbols that were sent.
    clean = correlate(spins - mean, channel.stencil) / math.sqrt(channel.noise_variance)
    noise_luck = filtered_product(noise, 1 - signal_share, 2 * clean + noise)
    noise_luck -= (1 - signal_share.mean()) * math.prod(shape)
    # A spin less its mean given its neighbours is uncorrelated with any function of the other spins (Callen's
    # identity). A filter whose weights have mean 0 has no centre tap, and so is such a function.
    unexpected = spins - np.tanh(prior.coupling * around + prior.field)
    spin_luck = filtered_product(unexpected, signal_share - signal_share.mean(), spins - mean)
    return [surprise, noise_luck, spin_luck, *([_total(unexpected)] if prior.field else [])]


def _mean_spin(prior: IsingPrior, shape: tuple[int, ...]) -> float:
    """Roughly: it only centres the spins."""
    if prior.field == 0:
        return 0.0
    weaker = IsingPrior(prior.coupling, prior.field * (1 - _NUDGE))
    slope = (prior_log_z(prior, shape) - prior_log_z(weaker, shape)) / math.prod(shape) / _NUDGE / prior.field
    return float(np.clip(slope, -1, 1))


def _signal_share(channel: Channel, grid: list[int], variance: float) -> Floats:
    """The signal's share of the samples' power at each frequency of an FFT, roughly.

    The spins' spectrum is taken as the reciprocal of the kernel in Onsager's integral, which has the true correlation
    length when there is no field.
    """
    u, v = np.fft.fftfreq(grid[0])[:, None], np.fft.fftfreq(grid[1])
    bond = math.sinh(2 * channel.coupling * variance)
    spectrum = 1 / (1 + bond**2 - bond * (np.cos(2 * np.pi * u) + np.cos(2 * np.pi * v)) + 1 / math.prod(grid))
    signal = variance * spectrum / spectrum.mean() * np.abs(channel.response(u, v)) ** 2
    return signal / (signal + channel.noise_variance)


def _total(per_site: Floats) -> Floats:
    return per_site.sum(axis=(1, 2))
