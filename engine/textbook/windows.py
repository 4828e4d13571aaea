"""A channel's samples, as one table of factors for each 3 × 3 window."""

from collections.abc import Sequence

import numpy as np
from numpy import ndarray


def window_factors(
    received: ndarray,
    stencil: ndarray,
    noise_variance: float,
    levels: Sequence[float] = (-1, 1),
    prior: Sequence[float] = (0.5, 0.5),
) -> ndarray:
    """Tables [strip, window, a, b, …, i] whose product is P(symbols) · p(y | symbols).

    Each site gives its prior and its sample's likelihood to the window that is
    centred on it. A site on the rim gives them to the nearest window.

    >>> window_factors(np.zeros((4, 5)), np.eye(3), 1.0).shape
    (2, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2)
    """
    rows, columns = received.shape
    table_shape = (len(levels),) * 9
    # Every pattern of a window, as [pattern, row, column].
    patterns = np.array(list(np.ndindex(table_shape))).reshape(-1, 3, 3)
    priors = np.array(prior)[patterns]
    framed = np.pad(np.array(levels)[patterns], ((0, 0), (1, 1), (1, 1)))

    factors = np.ones((rows - 2, columns - 2, len(patterns)))
    for (row, column), sample in np.ndenumerate(received):
        strip = np.clip(row - 1, 0, rows - 3)
        window = np.clip(column - 1, 0, columns - 3)
        down, across = row - strip, column - window  # Its place in the window.

        around = framed[:, down : down + 3, across : across + 3]
        noise = sample - (around * stencil).sum(axis=(1, 2))
        likelihood = np.exp(-(noise**2) / (2 * noise_variance))
        likelihood /= np.sqrt(2 * np.pi * noise_variance)
        factors[strip, window] *= priors[:, down, across] * likelihood
    return factors.reshape(rows - 2, columns - 2, *table_shape)
