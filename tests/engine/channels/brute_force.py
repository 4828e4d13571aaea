"""The channel as a matrix, and inference by trying every input: the tests' independent answer."""

import itertools

import numpy as np
from scipy.signal import correlate2d
from scipy.special import logsumexp


def matrix(channel, shape):
    units = np.eye(shape[0] * shape[1]).reshape(-1, *shape)
    # SciPy conjugates its second argument.
    return np.array([correlate2d(unit, channel.stencil.conj(), mode="same").ravel() for unit in units]).T


def enumerate_all(channel, received, llr=0):
    """ln p(y) and the posterior means, over every input."""
    states = np.array(list(itertools.product(range(len(channel.levels)), repeat=received.size)))
    symbols = channel.levels[states]
    spins = symbols.real.reshape(-1, *received.shape)
    bonds = (spins[:, 1:] * spins[:, :-1]).sum((1, 2)) + (spins[:, :, 1:] * spins[:, :, :-1]).sum((1, 2))
    priors = (np.log(channel.prior)[states] + states * np.ravel(llr)).sum(axis=1) + channel.coupling * bonds
    misfit = np.square(np.abs(received.ravel() - symbols @ matrix(channel, received.shape).T)).sum(axis=1)
    parts = 2 if channel.is_complex else 1
    variance = channel.noise_variance / parts
    logs = priors - logsumexp(priors) - misfit / (2 * variance)
    total = logsumexp(logs)
    means = (np.exp(logs - total) @ symbols).reshape(received.shape)
    return total - parts * received.size / 2 * np.log(2 * np.pi * variance), means
