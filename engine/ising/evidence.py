"""What one antenna's energy says about its visibility.

The energy T is the matched filter's, over the noise power. The SNR ρ is linear. A visible antenna's signal
either fades ("rayleigh") or has a constant amplitude ("fixed").
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine._core import checks
from engine.ising import limits

MODELS = ("rayleigh", "fixed")
HIGHEST_SNR = 1e30
HIGHEST_ENERGY = 1e100
_ENERGY_STREAM = 1  # Keeps the noise independent of whatever else is drawn with the same seed.


def from_db(decibels: float) -> float:
    """A ratio in decibels as a linear one."""
    return 10 ** (checks.number("decibels", decibels, -300, 300) / 10)


def antenna_llr(energy: ArrayLike, snr: ArrayLike, model: str = "rayleigh") -> Any:
    """ℓ = ln p(T | visible) − ln p(T | hidden), for numbers or arrays.

    With fading ℓ = ρT/(1 + ρ) − ln(1 + ρ); with a fixed amplitude ℓ = ln I0(2√(ρT)) − ρ.

    >>> print(f"{antenna_llr(6.2, snr=3.0):.3f}")
    3.264
    """
    energies, snrs, fading = _checked(energy, snr, model)
    if fading:
        return snrs / (1 + snrs) * energies - np.log1p(snrs)
    argument = 2 * np.sqrt(snrs * energies)
    return np.log(_scaled_bessel(argument)) + argument - snrs


def energy_density(energy: ArrayLike, snr: ArrayLike, model: str = "rayleigh") -> Any:
    """p(T | visible), which at ρ = 0 is a hidden antenna's e^−T.

    With fading it is e^(−T/(1 + ρ)) / (1 + ρ); with a fixed amplitude e^(−T − ρ) I0(2√(ρT)).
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
    return (
        checks.numbers("energy", energy, 0, HIGHEST_ENERGY),
        checks.numbers("snr", snr, 0, HIGHEST_SNR),
        checks.choice("model", model, MODELS) == "rayleigh",
    )


def _scaled_bessel(argument: NDArray[np.float64]) -> Any:
    """e^−x I0(x), which stays finite where I0 overflows."""
    from scipy.special import i0e

    return i0e(argument)
