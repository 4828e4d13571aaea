"""The forward recursion: the exact ln p(y) of a narrow lattice, row by row.

A row of samples hears three rows of symbols: above, here and below. So we keep
a table over the patterns of the last two rows, and sum out all older rows.
Each further column makes a step eight times as long: stay within about six.
"""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
from numpy import ndarray


def forward_step(log_forward: ndarray, log_factor: ndarray) -> ndarray:
    """From a table [above, here] to one [here, below], all in logarithms.

    new(here, below) = Σ_above forward(above, here) · factor(above, here, below)
    """
    log_joint = log_forward[:, :, None] + log_factor
    return np.logaddexp.reduce(log_joint, axis=0)


def forward_log_density(
    received: ndarray,
    stencil: ndarray,
    noise_variance: float,
    levels: Sequence[float] = (-1, 1),
    prior: Sequence[float] = (0.5, 0.5),
    step: Callable[[ndarray, ndarray], ndarray] = forward_step,
) -> float:
    """ln p(y), for independent symbols and a 3 × 3 stencil.

    One sample at 0 is equally far from −1 and +1, so p(y) = e^(−1/2) / √(2π):

    >>> stencil = np.array([[0, 0.5, 0], [0.5, 1, 0.5], [0, 0.5, 0]])
    >>> round(forward_log_density(np.zeros((1, 1)), stencil, 1.0), 3)
    -1.419
    """
    rows, columns = received.shape
    patterns = np.array(list(product(levels, repeat=columns)))
    log_priors = np.log(list(product(prior, repeat=columns))).sum(axis=1)
    silence = np.zeros((1, columns))  # The only pattern beyond the lattice.

    above, here = silence, patterns
    log_forward = np.zeros((1, len(patterns)))
    for row in range(rows):
        below = patterns if row < rows - 1 else silence
        expected = (  # [above, here, below, column]
            _heard(above, stencil[0])[:, None, None]
            + _heard(here, stencil[1])[None, :, None]
            + _heard(below, stencil[2])[None, None, :]
        )
        misfit = ((received[row] - expected) ** 2).sum(axis=-1)
        log_factor = log_priors[None, :, None] - misfit / (2 * noise_variance)
        log_forward = step(log_forward, log_factor)
        above, here = here, below

    log_z = np.logaddexp.reduce(log_forward, axis=None)
    return float(log_z - received.size / 2 * np.log(2 * np.pi * noise_variance))


def _heard(patterns: ndarray, weights: ndarray) -> ndarray:
    """What one row of symbols adds to a row of samples, for each pattern."""
    framed = np.pad(patterns, ((0, 0), (1, 1)))
    left, middle, right = weights
    return left * framed[:, :-2] + middle * patterns + right * framed[:, 2:]
