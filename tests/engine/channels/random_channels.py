"""Seeded channels of every kind."""

import numpy as np

from engine import Alphabet, Channel, IsingPrior

KINDS = "binary", "ising", "on-off", "three", "four", "complex"


def random_channel(kind, seed, snr_db):
    """A stencil of unit energy, with about a quarter of its weights 0."""
    random = np.random.default_rng([seed, KINDS.index(kind)])
    stencil = random.normal(size=(3, 3)) + (1j * random.normal(size=(3, 3)) if kind == "complex" else 0)
    stencil *= random.random((3, 3)) < 0.75
    stencil[1, 1] += 1.5
    inputs = {
        "binary": None,
        "ising": IsingPrior(random.uniform(-0.6, 0.6), random.uniform(-0.3, 0.3) * (seed % 2)),
        "on-off": Alphabet([0, 1.5], random.dirichlet([4, 4])),
        "three": Alphabet([-1.5, 0, 1], random.dirichlet([4] * 3)),
        "four": Alphabet([-1.5, -0.5, 0.5, 1.5], random.dirichlet([4] * 4)),
        "complex": Alphabet([1, 1j, -1, -1j][: 2 + seed % 3]),
    }[kind]
    return Channel(stencil=stencil / np.linalg.norm(stencil), snr_db=snr_db, inputs=inputs)
