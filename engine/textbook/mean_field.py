"""Mean field: treat each neighbour as fixed at its mean spin."""

import numpy as np
from numpy import ndarray

from engine.textbook.lattice import black_squares, neighbour_sums, sigmoid


def mean_field_sweep(beliefs: ndarray, coupling: float, fields: ndarray) -> ndarray:
    """The beliefs after black squares, and then white ones, are updated.

    `fields` holds each antenna's own field, h + ℓ/2. Start from the evidence
    alone. Below, the left antenna has all the evidence there is, and yet grows
    surer: it hears its own opinion echoed back.

    >>> fields = np.array([[1.0, 0.0]])
    >>> beliefs = sigmoid(2 * fields)
    >>> for sweep in range(3):
    ...     beliefs = mean_field_sweep(beliefs, 0.6, fields)
    ...     print(beliefs.round(2))
    [[0.88 0.71]]
    [[0.93 0.73]]
    [[0.93 0.74]]
    """
    black = black_squares(fields.shape)
    for listeners in (black, ~black):
        mean_spins = 2 * beliefs - 1
        heard = coupling * neighbour_sums(mean_spins)
        beliefs = np.where(listeners, sigmoid(2 * fields + 2 * heard), beliefs)
    return beliefs
