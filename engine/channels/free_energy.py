"""The free energy of random square lattices, exactly or by GBP."""

from dataclasses import dataclass

import numpy as np

from engine._core import checks
from engine.channels.exact import exact_log_densities, require_feasible
from engine.channels.gbp import Flags, fitted_window, gbp_log_densities
from engine.channels.model import LONGEST_SIDE, Channel, Floats, checked_channel

_WINDOWS = {"gbp3": 3, "gbp4": 4, "exact": 0}
_SITES_AT_ONCE = 20_000
_MOST_REALISATIONS = 10**7


@dataclass(frozen=True)
class FreeEnergies:
    values: Floats  # F in nats per site, for each realisation
    converged: Flags
    trusted: Flags  # GBP can converge to a wrong value


def sample_free_energies(
    channel: Channel, size: int, realisations: int | range, seed: int = 1, method: str = "gbp3"
) -> FreeEnergies:
    """F = −ln Z / size², by "gbp3", "gbp4" (the window's side) or "exact".

    `realisations` is a count or a range of their numbers. Number k is the same lattice in every call.

    >>> exact, close = (sample_free_energies(Channel(), 5, 3, method=each).values for each in ("exact", "gbp3"))
    >>> bool(np.abs(exact - close).max() < 1e-3)
    True
    """
    checked_channel(channel)
    size, seed = checks.whole_number("size", size, 1, LONGEST_SIDE), checks.whole_number("seed", seed)
    window = _WINDOWS[checks.choice("method", method, _WINDOWS)]
    if not isinstance(realisations, range):
        realisations = range(checks.whole_number("realisations", realisations, 1, _MOST_REALISATIONS))
    if not 0 < len(realisations) <= _MOST_REALISATIONS or min(realisations[0], realisations[-1]) < 0:
        raise ValueError(f"realisations must hold 1 to {_MOST_REALISATIONS:,} numbers, none negative")
    if window:
        fitted_window(channel, (size, size), window)
    else:
        require_feasible(channel, (size, size))

    log_densities, (converged, trusted) = np.empty(len(realisations)), np.ones((2, len(realisations)), bool)
    step = 1 + _SITES_AT_ONCE // size**2
    for batch in (slice(start, start + step) for start in range(0, len(realisations), step)):
        received = channel.receive(*channel.draw((size, size), seed, realisations[batch]))
        if window:
            log_densities[batch], converged[batch], trusted[batch] = gbp_log_densities(channel, received, window)
        else:
            log_densities[batch] = exact_log_densities(channel, received)
    return FreeEnergies(channel.free_energy(log_densities, size * size), converged, trusted)
