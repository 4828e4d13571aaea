"""Strip bounds on the information rate of the infinite plane, after Chen and Siegel.

Cut m lines of samples Y_1 … Y_m from the plane. They hear the lines of symbols X_0 … X_(m+1), and per site

    h(Y_m | Y_1 … Y_(m−1), X_0, X_1)  ≤  h(Y)  ≤  h(Y_m | Y_1 … Y_(m−1))

Each side is the entropy of a strip of m lines less that of m − 1, and an exact recursion along a strip gives
those. The recursion runs down the rows, so here the stencil is transposed, and a line is a column.
"""

import math
from dataclasses import dataclass

import numpy as np

from engine._core import checks
from engine.channels.covariance import whitened_energies
from engine.channels.evidence import Columns
from engine.channels.exact import log_steps
from engine.channels.model import Channel, Floats, checked_channel
from engine.channels.regression import allow_for_rare_events, controlled_mean

_BLOCK = 64  # Steps whose sum counts as one independent sample.
_PIECE = 2048  # Steps simulated at once.
_END = 16  # Steps dropped at each end of a piece, which lacks neighbours there.


@dataclass(frozen=True)
class RateBounds:
    """In bits per site, each with its standard error."""

    lower: float
    upper: float
    lower_error: float
    upper_error: float


def strip_bounds(channel: Channel, rows: int = 3, columns: int = 16_384, seed: int = 1) -> RateBounds:
    """Bounds for a real stencil and fair, independent bits, from strips `rows` samples high and about `columns` long.

    They tighten with `rows`.

    >>> bounds = strip_bounds(Channel("isi", alpha=0.5, snr_db=0))
    >>> round(bounds.lower, 1), round(bounds.upper, 1)
    (0.6, 0.6)
    """
    channel = _transposed_binary(checked_channel(channel))
    rows, seed = checks.whole_number("rows", rows, 2, 6), checks.whole_number("seed", seed)
    pieces = math.ceil(checks.whole_number("columns", columns, 1, 10**7) / _PIECE)
    tables: tuple[list[Floats], list[Floats]] = [], []
    for piece in range(pieces):
        sent, noise = channel.draw((_PIECE + 2 * _END, rows + 2), seed, range(piece, piece + 1))
        for table, known in zip(tables, (2, 0), strict=True):
            table.append(_blocks(channel, sent, noise, known))

    results = []
    for blocks in map(np.concatenate, tables):
        bits, error = controlled_mean(blocks[:, 0], blocks[:, 1:])
        results.append((min(bits, 1.0), allow_for_rare_events(error, 1 - bits, pieces * _PIECE)))
    (lower, lower_error), (upper, upper_error) = results
    return RateBounds(lower, upper, lower_error, upper_error)


def _transposed_binary(channel: Channel) -> Channel:
    """The same channel with its rows as columns, and its two points moved to ±1."""
    if channel.is_complex:
        raise ValueError("strip bounds need a real stencil and real inputs, and this channel is complex")
    if channel.coupling or channel.alphabet.probabilities != (0.5, 0.5):
        given = f"users={channel.users}" if channel.users > 1 else channel.inputs
        raise ValueError(f"strip bounds need independent inputs with two equally likely points, not {given}")
    return Channel(stencil=channel.stencil.T * np.ptp(channel.levels) / 2, snr_db=channel.snr_db)


def _blocks(channel: Channel, sent: Floats, noise: Floats, known: int) -> Floats:
    """Each block's rate and control variates, when the first `known` lines of symbols are given."""
    lines = sent.shape[2] - 2
    sending = np.arange(lines + 2) >= known
    received = channel.receive(sent * sending, noise)  # What is known can be subtracted.
    first = 1 if known else 0
    log_densities, whitened = [], []
    for height in (lines, lines - 1):
        kept = slice(first, height + 2)
        heard = np.array([1 <= line <= height for line in range(lines + 2)])
        columns = Columns(tuple(sending[kept].tolist()), tuple(heard[kept].tolist()))
        samples = np.ascontiguousarray((received * heard)[:, :, kept])
        log_densities.append(log_steps(channel, samples, columns)[0].sum(axis=1))
        whitened.append(whitened_energies(channel, samples, columns)[0].sum(axis=1) - height)
    bits = channel.rate_bits(log_densities[0] - log_densities[1], 1)
    per_step = np.column_stack([bits, *whitened, noise[0, :, 1:-1] ** 2 - 1])
    return per_step[_END:-_END].reshape(-1, _BLOCK, per_step.shape[1]).mean(axis=1)
