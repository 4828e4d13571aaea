"""Approximate posteriors over the mask: loopy belief propagation and mean field."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine import checks
from engine.visibility import arguments, propagation
from engine.visibility.chunks import frames_per_chunk
from engine.visibility.prior import IsingPrior, check_prior

METHODS = ("bp", "mean-field")
TOLERANCE = 0.001
_UNWATCHED = np.empty((0, 4))


@dataclass(frozen=True, slots=True)
class MaskInference:
    """The beliefs after each sweep. Frame 0 is the evidence alone."""

    probabilities: NDArray[np.float64]  # P(m = 1), of shape (frames, N1, N2)
    changes: NDArray[np.float64]  # the largest move of a probability in each sweep; 0 for frame 0
    converged: bool  # whether a sweep was made, and the last one moved no probability by 0.001
    messages: NDArray[np.float64] | None  # to the watched antenna: (frames, 4), above, left, right, below


def infer_mask(
    prior: IsingPrior,
    llr: ArrayLike,
    sweeps: int = 8,
    method: str = "bp",
    watch: tuple[int, int] | None = None,
) -> MaskInference:
    """Fuse each antenna's log-likelihood ratio ℓ, an (N1, N2) array, with its neighbours'.

    P(m_a = 1) = sigmoid(2(h_a + Σ_c u_(c→a))) with h_a = h + ℓ_a/2. The messages are updated in checkerboard
    order: u_(a→b) = atanh(tanh J · tanh(h_a + Σ_(c≠b) u_(c→a))) for "bp", and J·(2P(m_a = 1) − 1) for
    "mean-field". With watch=(row, column) the result also holds the messages to that antenna.

    >>> result = infer_mask(IsingPrior(coupling=0.6, field=0.0), [[3.0, 0.0]], sweeps=2)
    >>> result.probabilities[:, 0, 1].round(3), result.converged
    (array([0.5  , 0.743, 0.743]), True)
    """
    return next(_infer(prior, llr, sweeps, method, watch, streamed=False))


def stream_inference(
    prior: IsingPrior,
    llr: ArrayLike,
    sweeps: int = 8,
    method: str = "bp",
    watch: tuple[int, int] | None = None,
) -> Iterator[MaskInference]:
    """The frames of `infer_mask` in consecutive chunks, each computed when it is asked for."""
    return _infer(prior, llr, sweeps, method, watch, streamed=True)


def final_beliefs(prior: IsingPrior, llr: ArrayLike, sweeps: int) -> NDArray[np.float64]:
    """The last frame of loopy BP, of shape (N1, N2), without the cost of keeping the others."""
    evidence, total = _checked(prior, llr, sweeps)
    state = propagation.start(prior.coupling, prior.field, evidence, False)
    last = np.empty((1, *evidence.shape))
    propagation.advance(prior.coupling, state, False, 0, 0, last, np.empty(total), _UNWATCHED)
    return last[0]


def _infer(
    prior: IsingPrior, llr: ArrayLike, sweeps: int, method: str, watch: tuple[int, int] | None, streamed: bool
) -> Iterator[MaskInference]:
    """Check the arguments and take in the evidence now, and return the chunks to come."""
    evidence, total = _checked(prior, llr, sweeps)
    mean_field = checks.choice("method", method, METHODS) == "mean-field"
    site = 0 if watch is None else _site_number(watch, *evidence.shape)
    length = frames_per_chunk(evidence.size) if streamed else total
    arguments.check_result_size("sweeps", length, evidence.nbytes)
    state = propagation.start(prior.coupling, prior.field, evidence, mean_field)

    def chunks() -> Iterator[MaskInference]:
        for first in range(0, total, length):
            frames = min(length, total - first)
            probabilities, changes = np.empty((frames, *evidence.shape)), np.empty(frames)
            messages = _UNWATCHED if watch is None else np.zeros((frames, 4))
            propagation.advance(prior.coupling, state, mean_field, first, site, probabilities, changes, messages)
            converged = first + frames > 1 and changes.item(-1) < TOLERANCE
            yield MaskInference(probabilities, changes, converged, None if watch is None else messages)

    return chunks()


def _checked(prior: IsingPrior, llr: ArrayLike, sweeps: int) -> tuple[NDArray[np.float64], int]:
    """The evidence, and the number of frames."""
    check_prior(prior)
    evidence = arguments.read_only(checks.lattice("llr", llr))
    if max(evidence.shape) > arguments.LONGEST_SIDE:
        raise ValueError(f"llr must have sides of at most {arguments.LONGEST_SIDE}, not {evidence.shape}")
    return evidence, checks.whole_number("sweeps", sweeps, 0, arguments.MOST_SWEEPS) + 1


def _site_number(watch: tuple[int, int], rows: int, columns: int) -> int:
    if not isinstance(watch, tuple | list) or len(watch) != 2:
        raise ValueError(f"watch must be a pair (row, column), not {watch!r}")
    row = checks.whole_number("the row of watch", watch[0], 0, rows - 1)
    return row * columns + checks.whole_number("the column of watch", watch[1], 0, columns - 1)
