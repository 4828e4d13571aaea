"""Power over the waves of a lattice, in bands that run from the smoothest waves to the roughest."""

import numpy as np
from numpy.typing import NDArray

import engine

Floats = NDArray[np.float64]

SIDE, BANDS = 48, 16
MIDDLES = 100 * (np.arange(BANDS) + 0.5) / BANDS  # Each band's place among all the waves, in per cent.

_DOWN, _ACROSS = np.meshgrid(np.fft.fftfreq(SIDE), np.fft.fftfreq(SIDE), indexing="ij")
# Every band holds as many waves as any other, so the area under a curve is its total power.
_SMOOTHEST_FIRST = np.argsort(
    -(np.cos(2 * np.pi * _DOWN) + np.cos(2 * np.pi * _ACROSS)).round(9).ravel(), kind="stable"
)


def input_powers(spins: Floats) -> Floats:
    """Each wave's power, averaged over a stack (count, SIDE, SIDE). Its mean over the waves is 1."""
    return np.mean(np.abs(np.fft.fft2(spins, norm="ortho")) ** 2, axis=0)


def channel_gains(channel: engine.Channel) -> Floats:
    return np.abs(channel.response(_DOWN, _ACROSS)) ** 2


def in_bands(per_wave: Floats) -> Floats:
    return per_wave.ravel()[_SMOOTHEST_FIRST].reshape(BANDS, -1).mean(axis=1)
