"""The linear equaliser with the least mean squared error (LMMSE)."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine.channels.model import Channel, Floats, checked_channel, checked_samples
from engine.channels.signals import Signals, correlate

_TOLERANCE = 1e-6  # The root mean square of the solver's error, in standard deviations of a symbol.
_MOST_STEPS = 20_000
_MOST_SITE_STEPS = 2**31  # A large lattice gives up sooner, after about a minute.
_SITE_STEPS_BETWEEN_PAUSES = 2**22


@dataclass(frozen=True)
class LmmseResult:
    means: Signals  # the linear estimate of d, of shape (N1, N2); it may lie outside the alphabet's range
    converged: bool


def lmmse(channel: Channel, received: ArrayLike) -> LmmseResult:
    """μ + (SᴴS + σ²/v · I)⁻¹ Sᴴ(y − Sμ), for independent symbols of mean μ and variance v.

    The estimate is linear in the real and imaginary parts of y taken apart. That is the formula above for a real
    channel or circular points such as QPSK, and better than it for others, such as ±1 through a complex stencil.

    >>> lmmse(Channel(alpha=0.0, snr_db=0), [[1.0, -3.0]]).means.round(6).tolist()
    [[0.5, -1.5]]
    """
    return deque(stream_lmmse(channel, received), maxlen=1)[0]


def stream_lmmse(channel: Channel, received: ArrayLike) -> Iterator[LmmseResult]:
    """Ever better results, a few hundredths of a second apart. The last is that of `lmmse`."""
    samples = checked_samples(received, checked_channel(channel))
    if channel.coupling:
        raise ValueError("LMMSE needs independent inputs, since an Ising field's covariance has no closed form")
    stencil, mean = channel.stencil, channel.prior @ channel.levels
    axes = _principal_axes(channel.levels - mean, channel.prior)[:, None, None]
    matched = 2 * channel.sharpness * stencil[::-1, ::-1].conj()

    # Write d = μ + Σ axis · u with real, white u. Then u solves (I + back ∘ S ∘ spread) u = back(y − Sμ).
    def spread(parts: Floats) -> Signals:
        return (axes * parts.reshape(-1, *samples.shape)).sum(axis=0, keepdims=True)

    def back(lattice: Signals) -> Floats:
        return (axes.conj() * correlate(lattice, matched)).real.ravel()

    target = back(samples - correlate(np.full((1, *samples.shape), mean), stencil))
    solutions = _conjugate_gradients(lambda parts: parts + back(correlate(spread(parts), stencil)), target)
    return (LmmseResult(mean + spread(parts)[0], converged) for parts, converged in solutions)


def _conjugate_gradients(system: Callable[[Floats], Floats], target: Floats) -> Iterator[tuple[Floats, bool]]:
    """The solution so far, and whether it is final. SciPy's solver cannot pause, and a page must be able to."""
    solution, residual, direction = np.zeros(target.size), target.copy(), target.copy()
    left = residual @ residual
    allowed = _TOLERANCE**2 * target.size  # No eigenvalue is below 1, so the error is at most the residual.
    for step in range(1, min(_MOST_STEPS, _MOST_SITE_STEPS // target.size)):
        if left <= allowed:
            break
        image = system(direction)
        length = left / (direction @ image)
        solution += length * direction
        residual -= length * image
        before, left = left, residual @ residual
        direction *= left / before
        direction += residual
        if step % (_SITE_STEPS_BETWEEN_PAUSES // target.size) == 0:
            yield solution, False
    yield solution, bool(left <= allowed)


def _principal_axes(deviations: Signals, prior: Floats) -> Signals:
    """One number for real points, and two for complex ones, along which the points vary independently by ±1."""
    if not np.iscomplexobj(deviations):
        return np.sqrt([prior @ deviations**2])
    variances, directions = np.linalg.eigh(np.cov(deviations.real, deviations.imag, aweights=prior, bias=True))
    return np.sqrt(variances.clip(0)) * ([1, 1j] @ directions)
