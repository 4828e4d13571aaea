"""What one antenna's energy says about its visibility.

The energy T is the matched filter's, over the noise power. The SNR ρ is linear. A visible antenna's signal
either fades ("rayleigh") or has a constant amplitude ("fixed"). A dead antenna's energy is NaN.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine._core import checks
from engine.ising import dead_antennas, limits

MODELS = ("rayleigh", "fixed")
HIGHEST_SNR = 1e30
HIGHEST_ENERGY = 1e100
_ENERGY_STREAM = 1  # Keeps the noise independent of whatever else is drawn with the same seed.


def from_db(decibels: float) -> float:
    """A ratio in decibels as a linear one."""
    return 10 ** (checks.number("decibels", decibels, -300, 300) / 10)


def antenna_llr(energy: ArrayLike, snr: ArrayLike, model: str = "rayleigh") -> Any:
    """ℓ = ln p(T | visible) − ln p(T | hidden), for numbers or arrays.

    With fading ℓ = ρT/(1 + ρ) − ln(1 + ρ); with a fixed amplitude ℓ = ln I0(2√(ρT)) − ρ. A dead antenna has ℓ = 0.

    >>> print(f"{antenna_llr(6.2, snr=3.0):.3f}")
    3.264
    """
    energies, snrs, fading = _checked(energy, snr, model)
    if fading:
        return snrs / (1 + snrs) * energies - np.log1p(snrs)
    argument = 2 * np.sqrt(snrs * energies)
    return np.log(_scaled_bessel(argument)) + argument - snrs


def snapshot_llr(energies: ArrayLike, snr: ArrayLike, model: str = "rayleigh") -> Any:
    """ℓ for several snapshots of one mask, stacked along the first axis: the sum of each one's `antenna_llr`.

    The noise is new in each snapshot, and so is the fading, or the phase of a fixed amplitude.

    >>> print(f"{snapshot_llr([6.2, 0.5, np.nan], snr=3.0):.3f}")
    2.252
    """
    each = antenna_llr(energies, snr, model)
    if np.ndim(energies) == 0 or each.shape != np.shape(energies):
        raise ValueError(
            f"energies must have the snapshots along its first axis, and snr must broadcast to its shape, "
            f"but they have the shapes {np.shape(energies)} and {np.shape(snr)}"
        )
    return each.sum(axis=0)


def energy_density(energy: ArrayLike, snr: ArrayLike, model: str = "rayleigh") -> Any:
    """p(T | visible), which at ρ = 0 is a hidden antenna's e^−T.

    With fading it is e^(−T/(1 + ρ)) / (1 + ρ); with a fixed amplitude e^(−T − ρ) I0(2√(ρT)).
    A dead antenna's likelihood is 1 at any ρ.
    """
    energies, snrs, fading = _checked(energy, snr, model)
    if fading:
        return np.exp(-energies / (1 + snrs)) / (1 + snrs)
    return np.exp(-((np.sqrt(energies) - np.sqrt(snrs)) ** 2)) * _scaled_bessel(2 * np.sqrt(snrs * energies))


def draw_energies(mask: ArrayLike, snr: float, seed: int, model: str = "rayleigh") -> NDArray[np.float64]:
    """An energy for each antenna of an (N1, N2) mask. A seed fixes the noise, whatever the mask and SNR."""
    power = checks.number("snr", snr, 0, HIGHEST_SNR) * limits.binary("mask", mask, dimensions=2)
    random = np.random.default_rng([_ENERGY_STREAM, limits.seed_number(seed)])
    if checks.choice("model", model, MODELS) == "rayleigh":
        return (1 + power) * random.standard_exponential(power.shape)
    in_phase, quadrature = random.normal(scale=np.sqrt(0.5), size=(2, *power.shape))
    return (np.sqrt(power) + in_phase) ** 2 + quadrature**2


def _checked(energy: ArrayLike, snr: ArrayLike, model: str) -> tuple[NDArray[np.float64], NDArray[np.float64], bool]:
    """A dead antenna becomes T = 0 at ρ = 0, where both states have the likelihood 1."""
    energies, dead = dead_antennas.set_aside(energy)
    return (
        checks.numbers("energy", energies, 0, HIGHEST_ENERGY),
        np.where(dead, 0.0, checks.numbers("snr", snr, 0, HIGHEST_SNR)),
        checks.choice("model", model, MODELS) == "rayleigh",
    )


def _scaled_bessel(argument: NDArray[np.float64]) -> Any:
    """e^−x I0(x), which stays finite where I0 overflows."""
    from scipy.special import i0e

    return i0e(argument)
