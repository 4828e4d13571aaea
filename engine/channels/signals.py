"""Random symbols and noise, and their interference.

Realisation k depends on the seed and on k alone, so work can be split in any way.
"""

import math

import numpy as np
from numpy.typing import NDArray

from engine._core.compiling import kernel
from engine._core.random_numbers import GOLDEN_STEP, scramble

Floats = NDArray[np.float64]


def draw(users: int, shape: tuple[int, int], seed: int, realisations: range) -> tuple[Floats, Floats]:
    """Symbols and unit Gaussian noise, each of shape (realisations, N1, N2)."""
    key = np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]
    sent, noise = np.empty((2, len(realisations), shape[0] * shape[1]))
    _fill_random(key, np.array(realisations, np.uint64), users, sent, noise)
    return sent.reshape(-1, *shape), noise.reshape(-1, *shape)


def interfere(lattices: Floats, neighbours: NDArray[np.int64], alpha: float) -> Floats:
    """S applied to each lattice of a stack (count, N1, N2). S is symmetric, so this is Sᵀ too."""
    mixed = np.array(lattices, np.float64, order="C")
    _add_leaks(mixed.copy(), neighbours, alpha, mixed)
    return mixed


@kernel()
def _fill_random(key: np.uint64, numbers: NDArray[np.uint64], users: int, sent: Floats, noise: Floats) -> None:
    for lattice in range(len(numbers)):
        counter = scramble(key + numbers[lattice] * GOLDEN_STEP)
        for site in range(sent.shape[1]):
            first = scramble(counter + GOLDEN_STEP)
            counter += GOLDEN_STEP + GOLDEN_STEP
            second = scramble(counter)
            # Box-Muller takes the top 53 bits of each word, which leaves the low bits for the users.
            radius = math.sqrt(-2 * math.log(1 - (first >> np.uint64(11)) * 2.0**-53))
            noise[lattice, site] = radius * math.cos(2 * math.pi * (second >> np.uint64(11)) * 2.0**-53)
            symbol = 0.0
            for user in range(users):
                symbol += 2.0 * ((first >> np.uint64(user)) & np.uint64(1)) - 1.0
            sent[lattice, site] = symbol


@kernel()
def _add_leaks(lattices: Floats, neighbours: NDArray[np.int64], alpha: float, mixed: Floats) -> None:
    count, rows, columns = lattices.shape
    for lattice in range(count):
        for neighbour in range(len(neighbours)):
            down, right = neighbours[neighbour, 0], neighbours[neighbour, 1]
            for row in range(max(0, -down), min(rows, rows - down)):
                for column in range(max(0, -right), min(columns, columns - right)):
                    mixed[lattice, row, column] += alpha * lattices[lattice, row + down, column + right]
