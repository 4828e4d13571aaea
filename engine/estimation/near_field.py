"""A near-field channel of a few paths, seen through a visibility region, in noise."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine._core import checks
from engine.ising import limits

FADINGS = ("paths", "independent")
MOST_PATHS = 16

_WIDEST_ANGLE = math.radians(60)
_RANGE_SPAN = 8
_CHANNEL_STREAM = 11  # Keeps the channel independent of whatever else is drawn with the same seed.


@dataclass(frozen=True)
class NearFieldPath:
    """One wave that reaches the panel. Positions are in half wavelengths, from the panel's centre.

    >>> NearFieldPath(direction=(0.0, 0.5), range=math.inf, gain=2).response((1, 3)).round(6).imag.tolist()
    [[-2.0, 0.0, 2.0]]
    """

    direction: tuple[float, float]  # cosines (a, b) with the axes along which the row and the column number grow
    range: float  # to the source; inf for a plane front, and negative for one that curves the other way
    gain: complex  # the wave at the centre, in the units of the samples
    astigmatism: tuple[float, float] = (0.0, 0.0)  # (e, f), which add −π (e (x² − y²)/2 + f xy) to the phase

    def response(self, shape: tuple[int, int]) -> NDArray[np.complex128]:
        """This path's part of g at each antenna of an (N1, N2) panel."""
        x, y = _positions(checks.lattice_shape("shape", shape, limits.LONGEST_SIDE))
        e, f = self.astigmatism
        bend = np.exp(-1j * np.pi * (e * (x**2 - y**2) / 2 + f * x * y))
        return self.gain * path_response(shape, *self.direction, self.range) * bend


def strongest_first(paths: Iterable[NearFieldPath]) -> tuple[NearFieldPath, ...]:
    return tuple(sorted(paths, key=lambda path: -abs(path.gain)))


@dataclass(frozen=True)
class Observation:
    """`received` is `channel`, the truth m ⊙ g, plus complex noise of variance `noise_variance`."""

    channel: NDArray[np.complex128]
    received: NDArray[np.complex128]
    noise_variance: float
    paths: tuple[NearFieldPath, ...] = ()  # whose responses add up to g, strongest first; none under independent fading


def draw_observation(mask: ArrayLike, snr_db: float, paths: int, seed: int, fading: str = "paths") -> Observation:
    """Draw r = m ⊙ g + noise, where g has unit mean power, so that `snr_db` is a visible antenna's SNR.

    With `fading="paths"`, g is a sum of `path_response`s with Rayleigh gains, from within 60° of broadside
    and from 1 to 8 times `nearest_range`. With "independent" it is Rayleigh at each antenna.
    A seed gives the same g, and the same noise up to its scale, at every SNR and for every mask.

    >>> draw_observation(np.ones((4, 6)), snr_db=10, paths=3, seed=1).noise_variance
    0.1
    """
    visible = limits.binary("mask", mask, dimensions=2)
    noise_variance = 10 ** (-checks.number("snr_db", snr_db, -100, 100) / 10)
    paths = checks.whole_number("paths", paths, 1, MOST_PATHS)
    random = np.random.default_rng([_CHANNEL_STREAM, limits.seed_number(seed)])
    noise = _rayleigh(random, visible.shape)
    if checks.choice("fading", fading, FADINGS) == "independent":
        unmasked = _rayleigh(random, visible.shape)
        drawn: tuple[NearFieldPath, ...] = ()
    else:
        unmasked, drawn = _draw_paths(random, visible.shape, paths)
    channel = visible * unmasked
    return Observation(channel, channel + math.sqrt(noise_variance) * noise, noise_variance, drawn)


def path_response(shape: tuple[int, ...], a: float, b: float, distance: float) -> NDArray[np.complex128]:
    """exp(iπ (ax + by − (x² + y² − (ax + by)²) / 2d)) for direction cosines (a, b) and range d.

    Lengths are in half wavelengths, and (x, y) is an antenna's row and column from the panel's centre.
    """
    x, y = _positions(shape)
    along = a * x + b * y
    return np.exp(1j * np.pi * (along - (x**2 + y**2 - along**2) / (2 * distance)))


def nearest_range(shape: tuple[int, ...]) -> float:
    """A sixteenth of the Rayleigh distance, and at least two panel widths, in half wavelengths."""
    side = max(shape)
    return max(side**2 / 16, 2 * side)


def nmse_db(estimate: ArrayLike, truth: ArrayLike) -> float:
    """10 log10(‖estimate − truth‖² / ‖truth‖²), over one channel or a stack of them.

    It is −inf for a perfect estimate, and NaN if the truth is all zero, as behind an empty mask.

    >>> round(nmse_db([1.1, 0], [1, 0]), 6)
    -20.0
    """
    estimate, truth = np.asarray(estimate), np.asarray(truth)
    if estimate.shape != truth.shape:
        raise ValueError(f"estimate must have the shape of truth, {truth.shape}, not {estimate.shape}")
    error, energy = np.sum(np.abs(estimate - truth) ** 2), np.sum(np.abs(truth) ** 2)
    if energy == 0:
        return math.nan
    return 10 * math.log10(error / energy) if error else -math.inf


def _positions(shape: tuple[int, ...]) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
    return np.arange(shape[0])[:, None] - (shape[0] - 1) / 2, np.arange(shape[1]) - (shape[1] - 1) / 2


def _rayleigh(random: np.random.Generator, shape: tuple[int, ...]) -> NDArray[np.complex128]:
    return random.normal(scale=math.sqrt(0.5), size=(*shape, 2)).view(np.complex128)[..., 0]


def _draw_paths(
    random: np.random.Generator, shape: tuple[int, ...], count: int
) -> tuple[NDArray[np.complex128], tuple[NearFieldPath, ...]]:
    """g, at unit mean power, and its paths."""
    total, paths = np.zeros(shape, np.complex128), []
    for _ in range(count):
        sine = math.sin(_WIDEST_ANGLE) * math.sqrt(random.random())
        azimuth = random.uniform(0, 2 * math.pi)
        distance = nearest_range(shape) * _RANGE_SPAN ** random.random()
        direction, gain = (sine * math.cos(azimuth), sine * math.sin(azimuth)), complex(_rayleigh(random, ()))
        paths.append(NearFieldPath(direction, distance, gain))
        total += gain * path_response(shape, *direction, distance)
    scale = math.sqrt(np.mean(np.abs(total) ** 2))
    return total / scale, strongest_first(replace(path, gain=path.gain / scale) for path in paths)
