"""Visibility regions of simple shapes, to serve as the truth in experiments."""

import math

import numpy as np
from numpy.typing import NDArray

from engine._core import checks
from engine.ising import limits

_REGION_STREAM = 2  # Keeps the shape independent of whatever else is drawn with the same seed.


def make_region(kind: str, shape: tuple[int, int], fraction: float, seed: int) -> NDArray[np.uint8]:
    """A "disc", a blockage "edge" or two "clusters": an (N1, N2) mask with round(fraction·N1·N2) 1s.

    Each kind gives every site a distance, and the nearest sites are active. The seed moves the shape.

    >>> int(make_region("disc", (10, 10), fraction=0.3, seed=1).sum())
    30
    """
    distances_of = _KINDS[checks.choice("kind", kind, _KINDS)]
    rows, columns = checks.lattice_shape("shape", shape, limits.LONGEST_SIDE)
    area = round(checks.number("fraction", fraction, 0, 1) * rows * columns)
    random = np.random.default_rng([_REGION_STREAM, limits.seed_number(seed)])
    distances = distances_of(rows, columns, area, random).ravel()
    mask = np.zeros(rows * columns, np.uint8)
    if area:
        mask[np.argpartition(distances, area - 1)[:area]] = 1
    return mask.reshape(rows, columns)


def _disc(rows: int, columns: int, area: int, random: np.random.Generator) -> NDArray[np.float64]:
    sides = np.array([rows, columns])
    room = sides / 2 - math.sqrt(area / math.pi) - 1
    # Even a disc with no room sits a little off centre, so that no two sites are equally far.
    reach = np.clip(room, 0.01, 0.15 * sides)
    return _squared_distances(rows, columns, sides / 2 + reach * random.uniform(-1, 1, 2))


def _edge(rows: int, columns: int, area: int, random: np.random.Generator) -> NDArray[np.float64]:
    tilt = random.choice([-1, 1]) * random.uniform(0.15, 0.6)
    return np.add.outer(math.sin(tilt) * np.arange(rows), math.cos(tilt) * np.arange(columns))


def _clusters(rows: int, columns: int, area: int, random: np.random.Generator) -> NDArray[np.float64]:
    places = np.array([[0.27, 0.27], [0.73, 0.73]]) + random.uniform(-0.04, 0.04, (2, 2))
    if random.random() < 0.5:
        places[:, 0] = 1 - places[:, 0]
    first, second = (_squared_distances(rows, columns, place * (rows, columns)) for place in places)
    return np.minimum(first, second)


def _squared_distances(rows: int, columns: int, centre: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.add.outer((np.arange(rows) + 0.5 - centre[0]) ** 2, (np.arange(columns) + 0.5 - centre[1]) ** 2)


_KINDS = {"disc": _disc, "edge": _edge, "clusters": _clusters}
