"""The SplitMix64 generator: its n-th number is scramble(key + n · GOLDEN_STEP), so any one can be read at will."""

import numpy as np

from engine.compiling import kernel

GOLDEN_STEP = np.uint64(0x9E3779B97F4A7C15)


@kernel()
def scramble(word: np.uint64) -> np.uint64:
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))
