"""Rates that need no simulation: Gaussian inputs, water-filling, and ±1 without interference."""

import math
from functools import lru_cache

import numpy as np

from engine._core import checks
from engine.channels.covariance import covariance_root
from engine.channels.evidence import Columns
from engine.channels.model import SNR_LIMIT_DB, Channel, Floats, checked_channel

LARGEST_SIZE = 128
_LINES = 2048  # Frequencies u at which the integral over v is taken.
_MOST_DOUBLINGS = 40
# Two Fibonacci numbers. The frequencies k · (1, step) / count cover the plane evenly, and each axis finely.
_FREQUENCY_COUNT, _FREQUENCY_STEP = 46_368, 28_657


def gaussian_rate(channel: Channel, size: int | None = None) -> float:
    """Bits per site when the symbols are independent and Gaussian, with the inputs' power P = E|d|².

    On a size × size lattice this is ½ log2 det(I + P·SNR·SSᴴ) / size². On the infinite plane (None) it is
    ½ ∬ log2(1 + P·SNR·|H|²) du dv, with H the channel's response. A complex channel has no ½.

    >>> round(gaussian_rate(Channel("hex", alpha=0.5, snr_db=0)), 4)
    0.5664
    """
    power, parts = _power(checked_channel(channel)), 1 + channel.is_complex
    if size is None:
        return parts / 2 * _mean_log_gain(channel.stencil * math.sqrt(power / channel.noise_variance))
    size = checks.whole_number("size", size, 1, LARGEST_SIZE)
    diagonal = covariance_root(channel, np.eye(parts) * power / parts, size, Columns.all(size))[0]
    return parts * float(np.log2(diagonal / math.sqrt(channel.noise_variance / parts)).mean())


def water_filling_rate(channel: Channel) -> float:
    """Bits per site that no input of the same power can beat on the infinite plane, however it is correlated.

    Each frequency has a floor σ²/|H|², and gets the power that fills it up to a common level. The rate is
    ½ ∬ max(0, log2(level / floor)) du dv. A complex channel has no ½.

    >>> round(water_filling_rate(Channel("hex", alpha=0.5, snr_db=0)), 3)
    0.741
    """
    power, parts = _power(checked_channel(channel)), 1 + channel.is_complex
    floors = channel.noise_variance * _rising_losses(Channel(stencil=channel.stencil))
    # Pouring all the power over any number of the lowest floors gives a level, and the true one is the least.
    level = ((power * len(floors) + floors.cumsum()) / np.arange(1, len(floors) + 1)).min()
    return parts / 2 * float(np.log2(np.maximum(level / floors, 1)).mean())


def bpsk_rate(snr_db: float) -> float:
    """Bits per symbol of ±1 signalling without interference: 1 − E log2(1 + exp(−2y/σ²)), given +1.

    >>> round(bpsk_rate(0), 4)
    0.4859
    """
    snr = 10 ** (checks.number("snr_db", snr_db, -SNR_LIMIT_DB, SNR_LIMIT_DB) / 10)
    noise = np.linspace(-10, 10, 801)
    weights = np.exp(-(noise**2) / 2)
    doubt = np.logaddexp(0, -2 * (snr + math.sqrt(snr) * noise))
    return float(1 - np.average(doubt, weights=weights) / math.log(2))


def _power(channel: Channel) -> float:
    return float(channel.prior @ np.abs(channel.levels) ** 2)


@lru_cache(maxsize=8)  # A curve asks for one stencil at many SNRs.
def _rising_losses(channel: Channel) -> Floats:
    """1/|H|² over all frequencies, sorted."""
    steps = np.arange(_FREQUENCY_COUNT) / _FREQUENCY_COUNT
    gains = np.abs(channel.response(steps, steps * _FREQUENCY_STEP)) ** 2
    return np.sort(1 / np.maximum(gains, 1e-200))


def _mean_log_gain(stencil: Floats) -> float:
    """∬ log2(1 + |H|²) du dv.

    For a fixed u, 1 + |H|² is f(z) = flat + 2 Re(first·z + second·z²) with z = exp(2πiv). The product f(z)·f(−z) has
    the same form in z², and twice the mean logarithm. A few such doublings (Graeffe's) leave a constant.
    """
    turns = np.exp(2j * np.pi * (np.arange(_LINES) + 0.5) / _LINES)
    left, middle, right = stencil[0, :, None] * turns.conj() + stencil[1, :, None] + stencil[2, :, None] * turns
    flat = 1 + abs(left) ** 2 + abs(middle) ** 2 + abs(right) ** 2
    first, second = middle * left.conj() + right * middle.conj(), right * left.conj()
    total = 0.0
    for doubling in range(_MOST_DOUBLINGS):
        swing = abs(first) + abs(second)
        scale = abs(flat) + swing
        total += np.log2(scale).mean() / 2**doubling
        if (swing / scale).max() < 1e-12:
            break
        flat, first, second = flat / scale, first / scale, second / scale
        flat, first, second = (
            flat**2 + 2 * abs(second) ** 2 - 2 * abs(first) ** 2,
            2 * flat * second - first**2,
            second**2,
        )
    return float(total)
