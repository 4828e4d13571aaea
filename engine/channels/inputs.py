"""What a channel sends: independent symbols from an `Alphabet`, or the ±1 spins of an `IsingPrior`."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine._core import checks
from engine.ising.prior import IsingPrior

MOST_POINTS = 4
MOST_USERS = MOST_POINTS - 1
LARGEST_AMPLITUDE = 100.0
STRONGEST_INPUT_COUPLING = 1.0


@dataclass(frozen=True, init=False)
class Alphabet:
    """Two to four points, real or complex, equally likely unless `probabilities` says otherwise.

    The points are kept in rising order, by real and then by imaginary part.

    >>> Alphabet([1, 0], [0.3, 0.7])
    Alphabet(points=(0.0, 1.0), probabilities=(0.7, 0.3))
    """

    points: tuple[complex, ...]
    probabilities: tuple[float, ...]

    def __init__(self, points: ArrayLike, probabilities: ArrayLike | None = None) -> None:
        values = checks.amplitudes("points", points, LARGEST_AMPLITUDE)
        if values.ndim != 1 or not 2 <= len(np.unique(values)) == len(values) <= MOST_POINTS:
            raise ValueError(f"points must be a list of 2 to {MOST_POINTS} different numbers, not {points!r}")
        chances = np.full(len(values), 1 / len(values)) if probabilities is None else probabilities
        chances = checks.numbers("probabilities", chances, 0, 1)
        if chances.shape != values.shape:
            raise ValueError(f"probabilities must be a list of {len(values)}, one a point, not {probabilities!r}")
        if not chances.all():
            raise ValueError("probabilities must be above 0: leave out a point that is never sent")
        if abs(chances.sum() - 1) > 0.0101:  # Thirds are typed as 0.33.
            raise ValueError(f"probabilities must add up to 1, not {chances.sum():g}")
        order, total = np.argsort(values), round(math.fsum(chances), 12)
        object.__setattr__(self, "points", tuple(values[order].tolist()))
        object.__setattr__(self, "probabilities", tuple((chances[order] / total).tolist()))

    @staticmethod
    def users(count: int) -> "Alphabet":
        """The sum of `count` independent ±1 bits.

        >>> Alphabet.users(2)
        Alphabet(points=(-2.0, 0.0, 2.0), probabilities=(0.25, 0.5, 0.25))
        """
        return _sum_of_bits(checks.whole_number("users", count, 1, MOST_USERS))

    @property
    def least_distance(self) -> float:
        return min(abs(first - second) for first, second in combinations(self.points, 2))

    @property
    def entropy(self) -> float:
        """Bits a symbol."""
        return -sum(chance * math.log2(chance) for chance in self.probabilities)


Inputs = Alphabet | IsingPrior


@cache
def _sum_of_bits(count: int) -> Alphabet:
    return Alphabet(range(-count, count + 1, 2), [math.comb(count, ones) / 2**count for ones in range(count + 1)])


def checked_inputs(inputs: Any) -> Inputs:
    if not isinstance(inputs, Inputs):
        raise ValueError(f"inputs must be an Alphabet or an IsingPrior, not {inputs!r}")
    if isinstance(inputs, IsingPrior):
        checks.number("the coupling of inputs", inputs.coupling, -STRONGEST_INPUT_COUPLING, STRONGEST_INPUT_COUPLING)
    return inputs


def lone_site(inputs: Inputs) -> Alphabet:
    """What a site would send if it had no neighbours."""
    if isinstance(inputs, Alphabet):
        return inputs
    return Alphabet([-1, 1], 1 / (1 + np.exp([2 * inputs.field, -2 * inputs.field])))


def users_of(alphabet: Inputs) -> int:
    """How many ±1 bits add up to this alphabet, or 0 if it is no such sum."""
    return next((count for count in range(1, MOST_USERS + 1) if alphabet == _sum_of_bits(count)), 0)
