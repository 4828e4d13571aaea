"""From log-odds to odds in plain arithmetic, so that loops which need them run in SIMD lanes."""

import math

import numpy as np

from engine._core.compiling import kernel
from engine._core.random_numbers import threshold_for

# Four neighbours shift the log-odds by 80 at most, so past this bound a site is certain to within e^-48.
CERTAIN_LOG_ODDS = 128.0
_TAYLOR_TERMS = tuple(1 / math.factorial(power) for power in range(11, -1, -1))


@kernel(fastmath={"contract", "nnan", "nsz"})
def odds(log_odds: float) -> float:
    """e^x to 13 digits, as 2^k · e^r with |r| ≤ ln(2)/2, and with x held within the bound of certainty."""
    held = min(max(log_odds, -CERTAIN_LOG_ODDS), CERTAIN_LOG_ODDS)
    doublings = np.rint(held * (1 / math.log(2)))
    remainder = held - doublings * math.log(2)
    series = 0.0
    for term in _TAYLOR_TERMS:
        series = series * remainder + term
    exponent_bits = np.int64(np.int32(doublings) + 1023) << 52
    return series * np.int64(exponent_bits).view(np.float64)


@kernel()
def active_threshold(log_odds: float) -> np.int32:
    """The largest random integer that makes a site active, given its log-odds."""
    return threshold_for(1 / (1 + odds(-log_odds)))
