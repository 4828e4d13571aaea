"""The five detectors, each as a soft decision for every bit after every sweep."""

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

import engine
from lessons.kit import Update

Floats = NDArray[np.float64]

LABELS = {"gbp": "GBP", "factor": "factor-graph BP", "bp": "pairwise BP", "lmmse": "LMMSE", "threshold": "thresholding"}
ITERATIVE = "gbp", "factor", "bp"  # Their frame 0 is `engine.lone_means`.


@dataclass(frozen=True)
class Detection:
    history: Floats  # (sweeps + 1, N1, N2), from −1 to 1
    verdict: str = ""  # GBP's, on itself


def detect(
    name: str, channel: engine.Channel, received: Floats, sweeps: int
) -> Generator[list[Update], None, Detection]:
    """For `yield from`: the slow detectors pause now and then, so that a new run need not wait for them."""
    frames: list[Floats] = []
    verdict = ""
    match name:
        case "threshold":
            frames = [threshold(channel.stencil, received)]
        case "lmmse":
            for estimate in engine.stream_lmmse(channel, received):
                frames = [estimate.means.clip(-1, 1)]
                yield []
        case "bp":
            frames = list(engine.pairwise_bp(channel, received, sweeps).history)
        case "factor":
            for means in engine.stream_factor_bp(channel, received, sweeps):
                frames.append(means)
                yield []
        case "gbp":
            result = engine.gbp(channel, received, max_sweeps=sweeps)
            frames, verdict = list(result.history), _verdict(result, sweeps)
    # A detector that has finished keeps its last answer.
    return Detection(np.take(frames, np.arange(sweeps + 1), axis=0, mode="clip"), verdict)


def threshold(stencil: Floats, received: Floats) -> Floats:
    """Each bit from the sign of the one sample that hears it loudest, flipped if that weight is negative.

    Its own sample wins a tie, and a bit that no sample hears gets 0.
    """
    rows, columns = received.shape
    signs, decisions = np.pad(np.sign(received), 1), np.zeros(received.shape)
    for row, column in sorted(np.ndindex(3, 3), key=lambda tap: (-abs(stencil[tap]), tap != (1, 1))):
        heard = signs[2 - row : 2 - row + rows, 2 - column : 2 - column + columns]
        decisions = np.where(decisions, decisions, np.sign(stencil[row, column]) * heard)
    return decisions


def _verdict(result: engine.GbpResult, sweeps: int) -> str:
    if not result.converged:
        return f"By sweep {sweeps}, GBP has not yet converged, so do not trust its beliefs."
    return f"By sweep {sweeps}, GBP has converged." if result.trusted else f"Do not trust GBP here. {result.doubt}"
