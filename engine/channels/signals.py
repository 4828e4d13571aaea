"""Random symbols and noise, and their interference.

Realisation k depends on the seed and on k alone, so work can be split in any way.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine._core.compiling import kernel
from engine._core.random_numbers import GOLDEN_STEP, scramble
from engine.channels.inputs import Inputs, lone_site, users_of
from engine.ising.prior import IsingPrior
from engine.ising.sampling import numbered_masks

Floats = NDArray[np.float64]
Signals = NDArray[Any]  # Real or complex.


def draw_signals(
    inputs: Inputs, is_complex: bool, shape: tuple[int, int], seed: int, realisations: range
) -> tuple[Signals, Signals]:
    """Symbols and Gaussian noise of unit power, each of shape (realisations, N1, N2)."""
    key = np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]
    alphabet = lone_site(inputs)
    levels = np.empty((len(realisations), shape[0] * shape[1]), np.uint8)
    noise = np.empty((*levels.shape, 1 + is_complex))
    steps = np.cumsum(alphabet.probabilities[:-1])
    _fill_random(key, np.array(realisations, np.uint64), users_of(alphabet), steps, levels, noise)
    if isinstance(inputs, IsingPrior) and inputs.coupling:
        levels = numbered_masks(inputs, shape, int(key) >> 1, realisations)
    unit_noise = noise.view(np.complex128) / math.sqrt(2) if is_complex else noise
    return np.take(alphabet.points, levels).reshape(-1, *shape), unit_noise.reshape(-1, *shape)


def correlate(lattices: Signals, stencil: Signals) -> Signals:
    """S applied to each lattice of a stack (count, N1, N2). For Sᴴ, give `stencil[::-1, ::-1].conj()`."""
    kind = np.result_type(lattices, stencil, np.float64)
    mixed = np.zeros(np.shape(lattices), kind)
    _add_taps(np.array(lattices, kind, order="C"), np.array(stencil, kind, order="C"), mixed)
    return mixed


@kernel()
def _fill_random(
    key: np.uint64, numbers: NDArray[np.uint64], users: int, steps: Floats, levels: NDArray[np.uint8], noise: Floats
) -> None:
    """A level is the number of ones among the users' bits, or else the number of `steps` that a draw passes."""
    for lattice in range(len(numbers)):
        counter = scramble(key + numbers[lattice] * GOLDEN_STEP)
        for site in range(levels.shape[1]):
            first = scramble(counter + GOLDEN_STEP)
            counter += GOLDEN_STEP + GOLDEN_STEP
            second = scramble(counter)
            # Box-Muller takes the top 53 bits of each word, which leaves the low bits for the users.
            radius, angle = math.sqrt(-2 * math.log(1 - _uniform(first))), 2 * math.pi * _uniform(second)
            noise[lattice, site, 0] = radius * math.cos(angle)
            if noise.shape[2] == 2:
                noise[lattice, site, 1] = radius * math.sin(angle)
            level = 0
            for step in range(len(steps)):
                level += int((np.int64(first) >> step) & 1) if users else int(_uniform(scramble(first)) >= steps[step])
            levels[lattice, site] = level


@kernel()
def _uniform(word: np.uint64) -> float:
    return (word >> np.uint64(11)) * 2.0**-53


@kernel()
def _add_taps(lattices: Signals, stencil: Signals, mixed: Signals) -> None:
    count, rows, columns = lattices.shape
    for lattice in range(count):
        for down in range(-1, 2):
            for right in range(-1, 2):
                tap = stencil[1 + down, 1 + right]
                for row in range(max(0, -down), min(rows, rows - down) if tap else 0):
                    for column in range(max(0, -right), min(columns, columns - right)):
                        mixed[lattice, row, column] += tap * lattices[lattice, row + down, column + right]
