"""Random numbers and exponentials in plain arithmetic, so that loops which use them run in SIMD lanes."""

import math
from typing import Any

import numpy as np

from engine.compiling import kernel
from engine.splitmix import GOLDEN_STEP, scramble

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
def subkey(key: int, index: int) -> int:
    """The key of the index-th independent stream under `key`."""
    return np.int64(scramble(np.uint64(key) + np.uint64(index + 1) * GOLDEN_STEP))  # type: ignore[return-value]


@kernel()
def random_ticket(key: int, site: int) -> np.int32:
    """A uniform integer below 2^31 that depends on the key and the site alone.

    Three rounds of shift and multiply, with the constants of the triple32 hash. Numba widens every
    result to 64 bits; the casts keep the lanes at 32.
    """
    bits: Any = np.uint32(site + key)
    bits = np.uint32(np.uint32(bits ^ (bits >> 17)) * np.uint32(0xED5AD4BB))
    bits = np.uint32(bits ^ np.uint32(key >> 32))
    bits = np.uint32(np.uint32(bits ^ (bits >> 11)) * np.uint32(0xAC4C1B51))
    bits = np.uint32(np.uint32(bits ^ (bits >> 15)) * np.uint32(0x31848BAB))
    return np.int32(np.uint32(bits ^ (bits >> 14)) >> 1)


@kernel()
def last_winner(probability: float) -> np.int32:
    """The largest winning ticket (−1 if none wins), which sets the chance of a win to within 2^-32."""
    return np.int32(np.int64(probability * 2.0**31 + 0.5) - 1)


@kernel()
def last_active(log_odds: float) -> np.int32:
    """The largest ticket that makes a site active, given its log-odds."""
    return last_winner(1 / (1 + odds(-log_odds)))
