"""The channel as a matrix, and inference by trying every input: the tests' independent answer."""

import itertools

import numpy as np
from scipy.signal import correlate2d
from scipy.special import logsumexp


def matrix(channel, shape):
    units = np.eye(shape[0] * shape[1]).reshape(-1, *shape)
    return np.array([correlate2d(unit, channel.stencil, mode="same").ravel() for unit in units]).T


def enumerate_all(channel, received):
    """ln p(y) and the posterior means, over every input."""
    states = np.array(list(itertools.product(range(channel.users + 1), repeat=received.size)))
    symbols = channel.levels[states]
    misfit = np.square(received.ravel() - symbols @ matrix(channel, received.shape).T).sum(axis=1)
    logs = np.log(channel.prior)[states].sum(axis=1) - misfit / (2 * channel.noise_variance)
    total = logsumexp(logs)
    means = (np.exp(logs - total) @ symbols).reshape(received.shape)
    return total - received.size / 2 * np.log(2 * np.pi * channel.noise_variance), means
