"""The fastest NumPy forms that we could write. They race the kernels, since `engine.textbook` is too easy to beat."""

import itertools
from functools import partial

import numpy as np


def numpy_bp(prior, llr, sweeps):
    """Loopy BP in float32 on whole arrays, with the frames and changes that `infer_mask` returns.

    Every site sends at once, which suits NumPy best and takes as many messages as a checkerboard sweep.
    """
    fields = (prior.field + llr / 2).astype(np.float32)
    strength = np.float32(np.tanh(prior.coupling))
    incoming = np.zeros((4, *llr.shape), np.float32)  # From above, left, right, below.
    outgoing = np.empty_like(incoming)
    totals = np.empty((sweeps + 1, *llr.shape), np.float32)
    totals[0] = fields
    for sweep in range(sweeps):
        np.subtract(totals[sweep], incoming, out=outgoing)
        np.tanh(outgoing, out=outgoing)
        outgoing *= strength
        np.arctanh(outgoing, out=outgoing)
        incoming[0, 1:] = outgoing[3, :-1]
        incoming[1, :, 1:] = outgoing[2, :, :-1]
        incoming[2, :, :-1] = outgoing[1, :, 1:]
        incoming[3, :-1] = outgoing[0, 1:]
        np.add(fields, incoming.sum(axis=0), out=totals[sweep + 1])
    probabilities = np.tanh(totals, out=totals)
    probabilities += 1
    probabilities /= 2
    moves = np.diff(probabilities, axis=0)
    return probabilities, np.abs(moves, out=moves).max(axis=(1, 2))


def _constant(channel, received):
    return -received.size * np.log(2 * np.sqrt(2 * np.pi * channel.noise_variance))


def eliminate(channel, received):
    """ln p(y) for one user by variable elimination in reading order, with one array axis for each live site."""
    live, table, log_z = [], np.ones(()), 0.0
    taps = [(row - 1, column - 1, gain) for (row, column), gain in np.ndenumerate(channel.stencil) if gain]
    hears = {
        (row, column): [
            ((row + down, column + right), gain)
            for down, right, gain in taps
            if 0 <= row + down < len(received) and 0 <= column + right < len(received.T)
        ]
        for row, column in np.ndindex(received.shape)
    }
    last_use = {site: sample for sample, sites in hears.items() for site, _ in sites}
    for sample, sites in hears.items():
        for site in (site for site, _ in sites if site not in live):
            live, table = [site, *live], table[None]
        mean = sum(gain * np.reshape([-1.0, 1.0], [2 if each == site else 1 for each in live]) for site, gain in sites)
        table = table * np.exp(-((received[sample] - mean) ** 2) / (2 * channel.noise_variance))
        for site in [site for site in live if last_use[site] == sample]:
            table = np.add(*np.moveaxis(table, live.index(site), 0))
            live.remove(site)
        total = table.sum()
        table, log_z = table / total, log_z + np.log(total)
    return log_z + _constant(channel, received)


def _window_factors(channel, received):
    """Logs of each window's own factor, as [strip, window, state]. A state is three columns of three bits."""
    rows, columns = received.shape
    bits = np.array(list(itertools.product((-1.0, 1.0), repeat=9))).reshape(512, 3, 3).transpose(0, 2, 1)
    framed = np.pad(bits, ((0, 0), (1, 1), (1, 1)))
    means = np.array(
        [
            [(framed[:, row : row + 3, column : column + 3] * channel.stencil).sum(axis=(1, 2)) for column in range(3)]
            for row in range(3)
        ]
    )
    row, column = np.indices(received.shape)
    strip, window = np.clip(row - 1, 0, rows - 3), np.clip(column - 1, 0, columns - 3)
    terms = -np.square(received[..., None] - means[row - strip, column - window]) / (2 * channel.noise_variance)
    terms = np.add.reduceat(terms, [0, *range(2, rows - 1)], axis=0)
    return np.add.reduceat(terms, [0, *range(2, columns - 1)], axis=1)


class Logs:
    """Arithmetic on logarithms, which is right at any SNR."""

    one, times, over = 0.0, np.add, np.subtract
    from_log = to_log = staticmethod(np.asarray)

    @staticmethod
    def total(table, axis=None):
        peak = table.max(axis=axis, keepdims=True)
        return np.log(np.exp(table - peak).sum(axis=axis)) + peak.squeeze(axis)

    @classmethod
    def step(cls, message, potential):
        return cls.total(message[..., None] + potential, 0)


class Numbers:
    """Plain arithmetic: quicker, but it underflows at a high SNR."""

    one, times, over, from_log, to_log = 1.0, np.multiply, np.divide, np.exp, np.log
    total = staticmethod(np.ndarray.sum)
    step = staticmethod(partial(np.einsum, "ab,abc->bc"))


def _chain(potentials, ops):
    """ln Z and the beliefs of a chain of potentials [window, left, middle, right]."""
    start = np.full(potentials.shape[1:3], ops.one)
    forward, backward, log_z = [start], [start], 0.0
    for potential, mirrored in zip(potentials, potentials[::-1].transpose(0, 3, 2, 1), strict=True):
        ahead, behind = ops.step(forward[-1], potential), ops.step(backward[-1], mirrored)
        weight = ops.total(ahead)
        log_z += ops.to_log(weight)
        forward.append(ops.over(ahead, weight))
        backward.append(ops.over(behind, ops.total(behind)))
    before, after = np.array(forward[:-1])[..., None], np.array(backward[-2::-1]).transpose(0, 2, 1)[:, None]
    beliefs = ops.times(ops.times(before, potentials), after)
    return log_z, ops.over(beliefs, ops.total(beliefs, (1, 2, 3))[:, None, None, None])


def strip_gbp(channel, received, sweeps, ops=Logs):
    """ln p(y) for one user, by 3×3 windows and the strip schedule."""
    factors = ops.from_log(_window_factors(channel, received)).reshape(len(received) - 2, -1, 8, 8, 8)
    strips, windows = factors.shape[:2]
    down, up = np.full((2, strips, windows, 4, 4, 4), ops.one)
    upper, lower = (np.ix_(*[rows] * 3) for rows in (np.arange(8) // 2, np.arange(8) % 4))

    def solve(strip):
        return _chain(ops.times(ops.times(factors[strip], down[strip][:, *upper]), up[strip][:, *lower]), ops)

    def message(strip, column, summed, opposing):
        blocks = ops.total(solve(strip)[1].reshape(-1, *column * 3), summed)
        blocks[1:] = ops.over(blocks[1:], ops.total(blocks[1:], 3)[..., None])
        return ops.over(blocks, opposing[strip])

    for _ in range(sweeps):
        for strip in range(strips - 1):
            down[strip + 1] = message(strip, (2, 4), (1, 3, 5), up)
        for strip in range(strips - 1, 0, -1):
            up[strip - 1] = message(strip, (4, 2), (2, 4, 6), down)
    overlaps = sum(_chain(ops.times(down[strip + 1], up[strip]), ops)[0] for strip in range(strips - 1))
    return sum(solve(strip)[0] for strip in range(strips)) - overlaps + _constant(channel, received)
