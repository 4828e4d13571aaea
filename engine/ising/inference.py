"""Approximate posteriors over the mask: loopy belief propagation and mean field."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine._core import checks
from engine.ising import dead_antennas, limits, propagation
from engine.ising.chunks import frames_per_chunk
from engine.ising.prior import STRONGEST_COUPLING, IsingPrior, check_prior

METHODS = ("bp", "mean-field")
TOLERANCE = 0.001
_UNWATCHED = np.empty((0, 4))


@dataclass(frozen=True, slots=True)
class MaskInference:
    """The beliefs after each sweep. Frame 0 is the evidence alone, or with the messages of `start`."""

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
    *,
    start: ArrayLike | None = None,
) -> MaskInference:
    """Fuse each antenna's log-likelihood ratio ℓ, an (N1, N2) array, with its neighbours'. NaN counts as 0.

    P(m_a = 1) = sigmoid(2(h_a + Σ_c u_(c→a))) with h_a = h + ℓ_a/2. The messages are updated in checkerboard
    order: u_(a→b) = atanh(tanh J · tanh(h_a + Σ_(c≠b) u_(c→a))) for "bp", and J·(2P(m_a = 1) − 1) for
    "mean-field". With watch=(row, column) the result also holds the messages to that antenna.

    All messages start at zero, or at `start`: an array (4, N1, N2) of the messages u into each antenna from
    above, left, right and below, such as `final_messages` gives.

    >>> result = infer_mask(IsingPrior(coupling=0.6, field=0.0), [[3.0, 0.0]], sweeps=2)
    >>> result.probabilities[:, 0, 1].round(3), result.converged
    (array([0.5  , 0.743, 0.743]), True)
    """
    return next(_infer(prior, llr, sweeps, method, watch, start, streamed=False))


def stream_inference(
    prior: IsingPrior,
    llr: ArrayLike,
    sweeps: int = 8,
    method: str = "bp",
    watch: tuple[int, int] | None = None,
    *,
    start: ArrayLike | None = None,
) -> Iterator[MaskInference]:
    """The frames of `infer_mask` in consecutive chunks, each computed when it is asked for."""
    return _infer(prior, llr, sweeps, method, watch, start, streamed=True)


def final_beliefs(prior: IsingPrior, llr: ArrayLike, sweeps: int) -> NDArray[np.float64]:
    """The last frame of loopy BP, of shape (N1, N2), without the cost of keeping the others."""
    evidence, total = _checked(prior, llr, sweeps)
    state = propagation.start(prior.coupling, prior.field, evidence, False)
    last = np.empty((1, *evidence.shape))
    propagation.advance(prior.coupling, state, False, 0, 0, last, np.empty(total), _UNWATCHED)
    return last[0]


def final_messages(
    prior: IsingPrior, llr: ArrayLike, sweeps: int = 8, method: str = "bp", *, start: ArrayLike | None = None
) -> NDArray[np.float64]:
    """The messages u behind the last frame of `infer_mask`: (4, N1, N2), from above, left, right and below.

    Passed as `start`, they continue the run.

    >>> final_messages(IsingPrior(coupling=0.6, field=0.0), [[2.0, 0.0]], sweeps=1)[:, 0, 1].round(3)
    array([0.   , 0.434, 0.   , 0.   ])
    """
    evidence, total = _checked(prior, llr, sweeps)
    mean_field = checks.choice("method", method, METHODS) == "mean-field"
    first_messages = _checked_messages(start, evidence.shape)
    messages = np.zeros((4, *evidence.shape)) if first_messages is None else first_messages
    if sweeps > 0:
        state = _first_state(prior, evidence, mean_field, first_messages)
        no_frames = np.empty((0, *evidence.shape))
        propagation.advance(prior.coupling, state, mean_field, 0, 0, no_frames, np.empty(total - 1), _UNWATCHED)
        propagation.record_sweep(prior.coupling, state, mean_field, messages)
    return messages


def _infer(
    prior: IsingPrior,
    llr: ArrayLike,
    sweeps: int,
    method: str,
    watch: tuple[int, int] | None,
    start: ArrayLike | None,
    streamed: bool,
) -> Iterator[MaskInference]:
    """Check the arguments and take in the evidence now, and return the chunks to come."""
    evidence, total = _checked(prior, llr, sweeps)
    mean_field = checks.choice("method", method, METHODS) == "mean-field"
    site = 0 if watch is None else _site_number(watch, *evidence.shape)
    length = frames_per_chunk(evidence.size) if streamed else total
    limits.check_result_size("sweeps", length, evidence.nbytes)
    first_messages = _checked_messages(start, evidence.shape)
    state = _first_state(prior, evidence, mean_field, first_messages)
    first_heard = 0.0 if first_messages is None else first_messages.reshape(4, -1)[:, site]

    def chunks() -> Iterator[MaskInference]:
        for first in range(0, total, length):
            frames = min(length, total - first)
            probabilities, changes = np.empty((frames, *evidence.shape)), np.empty(frames)
            messages = _UNWATCHED if watch is None else np.zeros((frames, 4))
            propagation.advance(prior.coupling, state, mean_field, first, site, probabilities, changes, messages)
            if first == 0 and watch is not None:
                messages[0] = first_heard
            converged = first + frames > 1 and changes.item(-1) < TOLERANCE
            yield MaskInference(probabilities, changes, converged, None if watch is None else messages)

    return chunks()


def _checked(prior: IsingPrior, llr: ArrayLike, sweeps: int) -> tuple[NDArray[np.float64], int]:
    """The evidence, and the number of frames."""
    check_prior(prior)
    evidence = checks.read_only(checks.lattice("llr", dead_antennas.set_aside(llr)[0]))
    if max(evidence.shape) > limits.LONGEST_SIDE:
        raise ValueError(f"llr must have sides of at most {limits.LONGEST_SIDE}, not {evidence.shape}")
    return evidence, checks.whole_number("sweeps", sweeps, 0, limits.MOST_SWEEPS) + 1


def _checked_messages(start: ArrayLike | None, shape: tuple[int, ...]) -> NDArray[np.float64] | None:
    """A private copy. No message exceeds the coupling, so none may exceed the strongest one."""
    if start is None:
        return None
    messages = checks.numbers("start", start, -STRONGEST_COUPLING, STRONGEST_COUPLING).copy()
    if messages.shape != (4, *shape):
        raise ValueError(
            f"start must hold the messages from above, left, right and below, "
            f"in the shape {(4, *shape)}, not {messages.shape}"
        )
    rim = messages[0, 0], messages[1, :, 0], messages[2, :, -1], messages[3, -1]
    for side, beyond in zip(("above", "the left", "the right", "below"), rim, strict=True):
        if np.abs(beyond).max() > 1e-12:
            raise ValueError(f"start must be 0 where a rim antenna has no neighbour, but has a message from {side}")
    return messages


def _first_state(
    prior: IsingPrior, evidence: NDArray[np.float64], mean_field: bool, messages: NDArray[np.float64] | None
) -> NDArray[np.float64]:
    state = propagation.start(prior.coupling, prior.field, evidence, mean_field)
    if messages is not None:
        propagation.take_messages(prior.coupling, state, mean_field, messages)
    return state


def _site_number(watch: tuple[int, int], rows: int, columns: int) -> int:
    if not isinstance(watch, tuple | list) or len(watch) != 2:
        raise ValueError(f"watch must be a pair (row, column), not {watch!r}")
    row = checks.whole_number("the row of watch", watch[0], 0, rows - 1)
    return row * columns + checks.whole_number("the column of watch", watch[1], 0, columns - 1)
