"""Rates with an Ising input, and the search for the best coupling."""

from collections.abc import Iterator, Sequence

import numpy as np

import engine
from lessons.kit.draws import draw_seed
from lessons.kit.stencils import Taps

SIZE = 30
TRIED = tuple(step / 10 for step in range(-4, 5))
TRIAL_SIZE, MOST_TRIALS = 20, 24  # The top of the curve is broad, so a few small lattices find it.

Rounds = Iterator[list[engine.RateEstimate]]


def shaped(taps: Taps, snr_db: float, coupling: float) -> engine.Channel:
    return taps.channel(snr_db, inputs=engine.IsingPrior(coupling, 0))


def plane_rates(taps: Taps, snr_db: float, couplings: Sequence[float], realisations: int, seed: int) -> Rounds:
    channels = [shaped(taps, snr_db, each) for each in couplings]
    return engine.refine_rates(channels, SIZE, realisations, seed, edge_corrected=True)


def trials(taps: Taps, snr_db: float, realisations: int, seed: int) -> Rounds:
    """Rough rates at the couplings `TRIED`, on other draws than those of `plane_rates`.

    The highest of several noisy rates is partly lucky, so the draws that choose a coupling must not also measure it.
    """
    channels, count = [shaped(taps, snr_db, each) for each in TRIED], min(realisations, MOST_TRIALS)
    return engine.refine_rates(channels, TRIAL_SIZE, count, draw_seed(seed + 1, 0), edge_corrected=True)


def best_coupling(rates: Sequence[engine.RateEstimate]) -> float:
    """The top of the parabola through the highest of the `trials` and its two neighbours."""
    bits = [each.bits for each in rates]
    top = int(np.argmax(bits))
    if top in (0, len(bits) - 1):
        return TRIED[top]
    rise, fall = bits[top] - bits[top - 1], bits[top] - bits[top + 1]
    return round(TRIED[top] + (TRIED[1] - TRIED[0]) * (rise - fall) / (rise + fall) / 2, 2)
