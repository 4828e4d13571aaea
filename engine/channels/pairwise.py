"""Loopy belief propagation on the pairwise graph, whose triangles lead it astray."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine._core import checks
from engine._core.compiling import kernel
from engine.channels.evidence import lone_means
from engine.channels.model import Channel, Floats, checked_channel, checked_samples
from engine.channels.signals import Signals, correlate
from engine.ising.odds import odds

_TOLERANCE = 1e-4
_MOST_SITES = 256 * 256
_PATCH = 5  # Symbols that share a sample are at most two apart.
_LINKS = _PATCH**2 - 1
_ATANH_TERMS = tuple(1 / power for power in range(27, 0, -2))


@dataclass(frozen=True)
class PairwiseResult:
    """`history` holds the means after each sweep, (sweeps + 1, N1, N2), with frame 0 as in `gbp`."""

    means: Signals
    history: Signals
    converged: bool


def pairwise_bp(channel: Channel, received: ArrayLike, sweeps: int = 20) -> PairwiseResult:
    """Loopy BP for inputs of two points. For ±1 the couplings are J = −SᵀS/σ², and the fields h = Sᵀy/σ².

    Sites take turns in reading order, sending u = atanh(tanh J · tanh(h + the other messages)).

    >>> pairwise_bp(Channel(alpha=0.0), [[1.0, -1.0]], sweeps=2).means.round(4).tolist()
    [[0.7616, -0.7616]]
    """
    samples = checked_samples(received, checked_channel(channel))
    sweeps = checks.whole_number("sweeps", sweeps, 0, 1000)
    if len(channel.levels) != 2:
        raise ValueError(
            f"pairwise BP needs inputs of two points, such as users=1, not {len(channel.levels)}: use factor_bp"
        )
    if samples.size > _MOST_SITES:
        raise ValueError(f"received must have at most {_MOST_SITES} sites for pairwise BP, not {samples.size}")

    # Any two points are middle + step · spin.
    middle, step = channel.levels.mean(), np.diff(channel.levels)[0] / 2
    stencil = step * channel.stencil
    centred = samples - correlate(np.full((1, *samples.shape), middle), channel.stencil)
    fields = 2 * channel.sharpness * correlate(centred, stencil[::-1, ::-1].conj())[0].real
    totals = np.pad(fields + np.diff(np.log(channel.prior)) / 2, _PATCH // 2)
    couplings = _couplings(channel, stencil, np.minimum(samples.shape, _PATCH))
    fields_by_sweep = np.zeros((sweeps + 1, *samples.shape))
    row_kinds, column_kinds = map(_kinds, samples.shape)
    _propagate(couplings, row_kinds, column_kinds, totals, np.zeros((totals.size, _LINKS)), fields_by_sweep)
    spins = np.tanh(fields_by_sweep, out=fields_by_sweep)
    history = middle + step * spins
    history[0] = lone_means(channel, samples)
    converged = sweeps > 1 and np.abs(spins[-1] - spins[-2]).max() <= _TOLERANCE
    return PairwiseResult(history[-1], history, bool(converged))


def _kinds(side: int) -> NDArray[np.int64]:
    """For each row, the row of a lattice cut down to five that lies as near to the edges."""
    rows = np.arange(side)
    return np.maximum(np.minimum(rows, _PATCH // 2), rows - max(side - _PATCH, 0))


def _couplings(channel: Channel, stencil: Signals, shape: NDArray[np.int64]) -> Floats:
    """J[row, column, link] on a small lattice. The links run over a 5×5 patch, so link −1 − k is the reverse of k."""
    rows, columns = shape
    impulses = np.eye(rows * columns).reshape(-1, rows, columns)
    gram = correlate(correlate(impulses, stencil), stencil[::-1, ::-1].conj()).real
    bonds = correlate(impulses, channel.coupling * np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]]))
    reach = _PATCH // 2
    around = np.pad(bonds - 2 * channel.sharpness * gram, ((0, 0), (reach, reach), (reach, reach)))
    patches = [
        around[site, row : row + _PATCH, column : column + _PATCH]
        for site, (row, column) in enumerate(np.ndindex(rows, columns))
    ]
    return np.delete(np.reshape(patches, (rows, columns, -1)), _LINKS // 2, axis=2).copy()


@kernel(fastmath={"contract", "nnan", "nsz"}, inline="always")
def _message(coupling: float, cavity: float) -> float:
    """atanh(tanh J · tanh h) = ½ ln(cosh(h + J) / cosh(h − J)), in plain arithmetic that cannot overflow."""
    aligned, opposed = abs(cavity + coupling), abs(cavity - coupling)
    above, below = odds(-2 * aligned), odds(-2 * opposed)
    ratio = (above - below) / (2 + above + below)  # Its atanh is ½ ln((1 + above)/(1 + below)), and it is within ±1/3.
    series = 0.0
    for term in _ATANH_TERMS:
        series = series * (ratio * ratio) + term
    return 0.5 * (aligned - opposed) + ratio * series


@kernel(fastmath={"contract", "nnan", "nsz"})
def _propagate(
    couplings: Floats,
    row_kinds: NDArray[np.int64],
    column_kinds: NDArray[np.int64],
    totals: Floats,
    inbox: Floats,
    history: Floats,
) -> None:
    """`totals`, which has a margin of two, always holds each field plus the messages in that site's inbox."""
    width, flat, outbox = totals.shape[1], totals.reshape(-1), np.empty(_LINKS)
    reach = _PATCH // 2
    strides = np.empty(_LINKS, np.int64)
    for link in range(_LINKS):
        down, right = divmod(link + (link >= _LINKS // 2), _PATCH)
        strides[link] = (down - reach) * width + right - reach
    for sweep in range(1, len(history)):
        for row in range(len(row_kinds)):
            for column in range(len(column_kinds)):
                site = (row + reach) * width + column + reach
                own, heard, total = couplings[row_kinds[row], column_kinds[column]], inbox[site], flat[site]
                for link in range(len(own)):
                    outbox[link] = _message(own[link], total - heard[link])
                for link in range(_LINKS):
                    other = np.uintp(site + strides[link])
                    flat[other] += outbox[link] - inbox[other, _LINKS - 1 - link]
                    inbox[other, _LINKS - 1 - link] = outbox[link]
        for row in range(len(row_kinds)):
            for column in range(len(column_kinds)):
                history[sweep, row, column] = totals[row + reach, column + reach]
