"""The detectors as their formulas read, on the dense matrix S. They share no code with the engine's."""

import itertools

import numpy as np
from scipy.special import log_softmax, logsumexp, softmax

import engine


def matrix(channel, shape):
    def shift(side, by):
        return np.eye(side, k=by - 1)

    return sum(
        weight * np.kron(shift(shape[0], row), shift(shape[1], column))
        for (row, column), weight in np.ndenumerate(channel.stencil)
    )


def bonds(channel, shape):
    """J for each pair of neighbours, on both sides of the diagonal."""
    return channel.coupling * matrix(engine.Channel(stencil=[[0, 1, 0], [1, 0, 1], [0, 1, 0]]), shape)


def sharpness(channel):
    return 10 ** (channel.snr_db / 10) / (1 if channel.is_complex else 2)


def enumerated_means(channel, received, llr=0):
    digits = np.array(list(itertools.product(range(len(channel.levels)), repeat=received.size)))
    inputs = channel.levels[digits]
    misses = np.abs(received.ravel() - inputs @ matrix(channel, received.shape).T) ** 2
    logs = (np.log(channel.prior)[digits] + digits * np.ravel(llr) - sharpness(channel) * misses).sum(axis=1)
    logs += ((inputs @ bonds(channel, received.shape)) * inputs).real.sum(axis=1) / 2
    return (softmax(logs) @ inputs).reshape(received.shape)


def dense_lmmse(channel, received):
    """Cov(d, y) Cov(y)⁻¹ (y − E y), with real and imaginary parts stacked if there are any."""
    mixing, sites, mean = matrix(channel, received.shape), received.size, channel.prior @ channel.levels
    centred, points = received.ravel() - mean * mixing.sum(axis=1), channel.levels - mean
    if channel.is_complex:
        mixing = np.block([[mixing.real, -mixing.imag], [mixing.imag, mixing.real]])
        centred, points = np.r_[centred.real, centred.imag], [points.real, points.imag]
    points = np.atleast_2d(points)
    covariance = np.kron((points * channel.prior) @ points.T, np.eye(sites))
    noise = np.eye(len(centred)) / (2 * sharpness(channel))
    parts = covariance @ mixing.T @ np.linalg.solve(mixing @ covariance @ mixing.T + noise, centred)
    return mean + (parts[:sites] + 1j * parts[sites:] if channel.is_complex else parts).reshape(received.shape)


def pairwise_bp(channel, received, sweeps):
    """For ±1."""
    mixing, scale = matrix(channel, received.shape), 2 * sharpness(channel)
    couplings = bonds(channel, received.shape) - scale * (mixing.conj().T @ mixing).real
    np.fill_diagonal(couplings, 0)
    fields = scale * (mixing.conj().T @ received.ravel()).real + np.log(channel.prior[1] / channel.prior[0]) / 2
    messages = np.zeros(couplings.shape)  # [from, to]
    for _, site in np.ndindex(sweeps, received.size):
        cavities = fields[site] + messages[:, site].sum() - messages[:, site]
        messages[site] = np.arctanh(np.tanh(couplings[site]) * np.tanh(cavities))
    return np.tanh(fields + messages.sum(axis=0)).reshape(received.shape)


def factor_bp(channel, received, sweeps):
    """For independent inputs, in logarithms, with the engine's order."""
    mixing, levels = matrix(channel, received.shape), channel.levels
    order = sorted(range(received.size), key=lambda site: [at % 3 for at in divmod(site, received.shape[1])])
    messages = np.full((received.size, received.size, len(levels)), -np.log(len(levels)))  # [sample, symbol]
    beliefs = np.log(channel.prior) + messages.sum(axis=0)
    for sample in order * sweeps:
        heard = np.flatnonzero(mixing[sample])
        cavities = beliefs[heard] - messages[sample, heard]
        digits = np.indices([len(levels)] * len(heard)).reshape(len(heard), len(levels) ** len(heard))
        logs = -sharpness(channel) * np.abs(received.flat[sample] - mixing[sample, heard] @ levels[digits]) ** 2
        logs += np.take_along_axis(cavities, digits, axis=1).sum(axis=0)
        is_level = digits[:, None] == np.arange(len(levels))[:, None]
        fresh = log_softmax(logsumexp(np.where(is_level, logs, -np.inf), axis=2) - cavities, axis=1)
        messages[sample, heard] = fresh
        beliefs[heard] = cavities + messages[sample, heard]
    return (softmax(beliefs, axis=1) @ levels).reshape(received.shape)


def wrong_bits(channel):
    """Each of the engine's detectors' errors in per cent, over 20 lattices of 24×24."""
    uses = [channel.transmit((24, 24), seed) for seed in range(20)]
    solvers = {name: getattr(engine, name) for name in ("pairwise_bp", "lmmse", "factor_bp", "gbp")}
    soft = {"threshold": [use.received for use in uses]}
    soft |= {name: [solve(channel, use.received).means for use in uses] for name, solve in solvers.items()}
    return {name: 100 * np.mean(np.sign(each) != [use.sent for use in uses]) for name, each in soft.items()}
