"""The linear equaliser with the least mean squared error (LMMSE)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine.channels.model import Channel, Floats, checked_channel, checked_samples
from engine.channels.signals import Signals, correlate

_TOLERANCE = 1e-6  # The root mean square of the solver's error, in standard deviations of a symbol.
_MOST_STEPS = 20_000
_MOST_SITE_STEPS = 2**31  # A large lattice gives up sooner, after about a minute.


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
    from scipy.sparse.linalg import LinearOperator, cg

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
    system = LinearOperator(
        (target.size,) * 2, lambda parts: parts + back(correlate(spread(parts), stencil)), dtype=float
    )
    # No eigenvalue is below 1, so the error is at most the residual.
    steps = min(_MOST_STEPS, _MOST_SITE_STEPS // target.size)
    parts, unfinished = cg(system, target, rtol=0, atol=_TOLERANCE * math.sqrt(samples.size), maxiter=steps)
    return LmmseResult(mean + spread(parts)[0], not unfinished)


def _principal_axes(deviations: Signals, prior: Floats) -> Signals:
    """One number for real points, and two for complex ones, along which the points vary independently by ±1."""
    if not np.iscomplexobj(deviations):
        return np.sqrt([prior @ deviations**2])
    variances, directions = np.linalg.eigh(np.cov(deviations.real, deviations.imag, aweights=prior, bias=True))
    return np.sqrt(variances.clip(0)) * ([1, 1j] @ directions)
