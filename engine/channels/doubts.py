"""When GBP's ln p(y) may be wrong. docs/methods-channels.md says how often these signs miss, or cry wolf."""

import math
from functools import lru_cache

import numpy as np

from engine.channels.exact import exact_log_densities, exact_work
from engine.channels.model import Channel, Floats, Signals
from engine.channels.signals import correlate
from engine.channels.strips import Run

TOLERANCE = 0.002  # Nats a site.

UNSETTLED = "GBP did not converge."
FLOORED = "GBP found no input that explains all the samples, so its answer rests on the floors of its messages."
LONG_PATTERNS = "Inputs that differ over more than a window give nearly the same samples, and GBP miscounts them."
CRITICAL = "The input is close to its critical coupling and the evidence is weak, so correlations outreach a window."

_LEAST_WEIGHT = 1e-92  # A window that weighs less than this may owe its weight to the floors.
_LARGEST_ECHO = 3e-4  # Nats a site that ln Z still moves after the first sweep.
_MOST_CHECKING_WORK = 2**26  # Under 0.1 s of exact inference.
_CLEAR_SYMBOL = 10  # Nats that the samples give against one wrong symbol.
_SINGULAR = 0.01  # The weakest gain of S, as a share of the stencil's norm.
_LARGEST_SINGULAR_LATTICE = 100  # Sites. A miscounted pattern costs under 1 nat, which matters on small lattices.


def find_doubts(channel: Channel, received: Signals, llr: Floats, run: Run, log_densities: Floats) -> list[str]:
    """A sentence, or "", for each lattice of a stack (count, N1, N2).

    A warning sign is dropped if a check shows that the number is right all the same.
    """
    floored = run.least_weight < _LEAST_WEIGHT
    # Messages that come back changed have gone round loops that no window holds.
    echoing = np.abs(run.log_z[:, 1] - run.last_log_z) > _LARGEST_ECHO * llr.size
    signs = ["" if converged else UNSETTLED for converged in run.converged]
    checkable = exact_work(channel, llr.shape) <= _MOST_CHECKING_WORK
    singular = checkable and _hides_patterns(channel, llr.shape)
    for lattice in np.flatnonzero(run.converged & (floored | echoing | singular)):
        if checkable:
            error = log_densities[lattice] - exact_log_densities(channel, received[lattice, None], llr)[0]
        else:
            error = run.last_log_z[lattice] - _log_weight(channel, received[lattice], llr, run.marginals[lattice])
        if not abs(error) <= TOLERANCE * llr.size:
            signs[lattice] = FLOORED if floored[lattice] else LONG_PATTERNS
    return signs


def _hides_patterns(channel: Channel, shape: tuple[int, ...]) -> bool:
    """Whether the samples show each symbol clearly, but not some pattern of them. Two levels seldom can form one."""
    if len(channel.levels) == 2 or math.prod(shape) > _LARGEST_SINGULAR_LATTICE:
        return False
    norm = np.linalg.norm(channel.stencil)
    clear = channel.sharpness * (norm * channel.alphabet.least_distance) ** 2 >= _CLEAR_SYMBOL
    return bool(clear and _weakest_gain(tuple(channel.stencil.ravel()), shape) < _SINGULAR * norm)


@lru_cache(maxsize=64)
def _weakest_gain(taps: tuple[complex, ...], shape: tuple[int, ...]) -> float:
    sites = math.prod(shape)
    matrix = correlate(np.eye(sites).reshape(sites, *shape), np.reshape(taps, (3, 3))).reshape(sites, sites)
    return float(np.linalg.svd(matrix, compute_uv=False)[-1])


def _log_weight(channel: Channel, received: Signals, llr: Floats, marginals: Floats) -> float:
    """The decided input's term of Z, or −∞ unless what it leaves of the samples is as small as noise."""
    decided = marginals.argmax(axis=-1)
    symbols = channel.levels[decided]
    misfit = channel.sharpness * np.sum(np.abs(received - correlate(symbols[None], channel.stencil)) ** 2)
    usual = channel.sharpness * channel.noise_variance * received.size  # The misfit's mean, and its variance too.
    if misfit > usual + 6 * math.sqrt(usual):
        return -math.inf
    bonds = np.sum(symbols[1:] * symbols[:-1]) + np.sum(symbols[:, 1:] * symbols[:, :-1])
    return float(np.sum(np.log(channel.prior)[decided] + llr * decided) + channel.coupling * bonds.real - misfit)
