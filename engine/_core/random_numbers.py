"""Random numbers that can be read in any order, since each is a hash of a key and a count.

The n-th number of the SplitMix64 generator is scramble(key + n · GOLDEN_STEP).
"""

from typing import Any

import numpy as np

from engine._core.compiling import kernel

GOLDEN_STEP = np.uint64(0x9E3779B97F4A7C15)


@kernel()
def scramble(word: np.uint64) -> np.uint64:
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@kernel()
def subkey(key: int, index: int) -> int:
    """The key of the index-th independent stream under `key`."""
    return np.int64(scramble(np.uint64(key) + np.uint64(index + 1) * GOLDEN_STEP))  # type: ignore[return-value]


@kernel()
def random_integer(key: int, site: int) -> np.int32:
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
def threshold_for(probability: float) -> np.int32:
    """A `random_integer` is at most this threshold with the given probability, to within 2^-32."""
    return np.int32(np.int64(probability * 2.0**31 + 0.5) - 1)
