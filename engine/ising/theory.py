"""The infinite square lattice with no field: exact results, and what two approximations predict.

Each function takes a coupling J, or an array of them. A magnetisation is the mean spin in the limit h → 0+.
"""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine._core.checks import numbers
from engine.ising.prior import STRONGEST_COUPLING

CRITICAL_COUPLING = math.log(1 + math.sqrt(2)) / 2
MEAN_FIELD_CRITICAL_COUPLING = 1 / 4
BETHE_CRITICAL_COUPLING = math.log(2) / 2


def onsager_log_z(coupling: ArrayLike) -> Any:
    """ln Z per site = ln(2 cosh 2J) + (1/π) ∫_0^(π/2) ln((1 + √(1 − κ² sin²θ)) / 2) dθ.

    Here κ = 2 sinh 2J / cosh² 2J.

    >>> print(f"{onsager_log_z(CRITICAL_COUPLING):.6f}")
    0.929695
    """
    doubled = 2 * _couplings(coupling)
    modulus = np.minimum(2 * np.tanh(doubled) / np.cosh(doubled), 1)
    sines, weights = _quadrature()
    roots = np.sqrt(1 - np.multiply.outer(modulus, sines) ** 2)
    return np.log(2 * np.cosh(doubled)) + np.log((1 + roots) / 2) @ weights / np.pi


def yang_magnetisation(coupling: ArrayLike) -> Any:
    """The exact magnetisation: (1 − sinh(2J)^−4)^(1/8) above the critical coupling, and 0 up to it.

    >>> print(f"{yang_magnetisation(0.5):.6f}")
    0.911319
    """
    couplings = _couplings(coupling)
    order = 1 - np.maximum(np.sinh(2 * couplings), 1) ** -4
    return (couplings > CRITICAL_COUPLING) * order ** (1 / 8)


def mean_field_magnetisation(coupling: ArrayLike) -> Any:
    """The largest solution of μ = tanh(4Jμ)."""
    gain = 4 * _couplings(coupling)
    ordered = gain > 1
    gain = np.where(ordered, gain, 2.0)
    # Newton's method descends to the root from any upper bound; this one is tight near the critical point.
    mean = np.minimum(np.sqrt(3 * (gain - 1)), 1)
    for _ in range(8):
        response = np.tanh(gain * mean)
        mean = mean - (mean - response) / np.maximum(1 - gain * (1 - response**2), gain * 1e-12)
    return ordered * mean


def bethe_magnetisation(coupling: ArrayLike) -> Any:
    """What loopy BP finds: tanh 4u, where u = atanh(tanh J · tanh 3u), that is cosh 2u = e^(2J) / 2."""
    excess = np.maximum(_couplings(coupling) - BETHE_CRITICAL_COUPLING, 0)
    return np.tanh(2 * np.arccosh(np.exp(2 * excess)))


def _couplings(coupling: ArrayLike) -> NDArray[np.float64]:
    return numbers("coupling", coupling, 0, STRONGEST_COUPLING)


@functools.cache
def _quadrature() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """sin θ and the weight at each Gauss–Legendre node of [0, π/2]."""
    nodes, weights = np.polynomial.legendre.leggauss(96)
    return np.sin((nodes + 1) * np.pi / 4), weights * np.pi / 4
