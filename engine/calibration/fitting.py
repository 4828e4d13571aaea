"""Learn J and h from masks, by maximum pseudo-likelihood.

Π_a P(s_a | neighbours) is a logistic regression of each antenna on its neighbour sum S, with log-odds
2 J S + 2 h. It depends on the masks only through the histogram that `count_patterns` makes.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine._core import checks
from engine._core.compiling import kernel
from engine.calibration.patterns import NEIGHBOUR_SUMS, count_patterns
from engine.ising.prior import IsingPrior

__all__ = [
    "PriorFit",
    "StandardErrors",
    "count_patterns",
    "fit_counts",
    "fit_prior",
    "log_pseudo_likelihood",
    "track_prior",
]

Floats = NDArray[np.float64]

_MOST_STEPS = 100
_FADED = 0.01  # A running sum has forgotten a pattern once it holds less than this much of an antenna.
_BOUND_WEIGHT = 2  # In the standard errors, the model's own bound counts as much as this many masks.
_CLEARLY_NEGATIVE = 4  # Standard errors below zero.

_UNIFORM, _ONE_SUM, _TOO_SMOOTH, _ALTERNATING, _UNSETTLED = -1, -2, -3, -4, -5
_NO_FIT = {
    _UNIFORM: "the masks have no finite fit: every antenna is in the same state, so h grows without limit. "
    "Add masks with both visible and hidden antennas",
    _ONE_SUM: "the masks cannot tell J from h: every antenna has the same neighbour sum. Add larger masks",
    _TOO_SMOOTH: "the masks have no finite fit: they are so smooth that the neighbours always predict an "
    "antenna, so J grows without limit. Add masks with rougher edges or stray antennas",
    _ALTERNATING: "the masks have no finite fit: neighbours only ever point to the opposite state, so J "
    "falls without limit, and the prior needs J ≥ 0. Add masks with clusters",
    _UNSETTLED: f"the fit to the masks did not settle in {_MOST_STEPS} steps",
}


class StandardErrors(NamedTuple):
    coupling: float
    field: float


@dataclass(frozen=True)
class PriorFit:
    """A fit to `masks` masks. `path`, shape (steps + 1, 2), is the optimiser's (J, h) from (0, 0) on."""

    prior: IsingPrior
    standard_errors: StandardErrors
    path: Floats
    masks: int


def fit_prior(masks: Any) -> PriorFit:
    """The J ≥ 0 and h that maximise Π_a P(s_a | neighbours), with their standard errors.

    `masks` is one mask (N1, N2), a stack (count, N1, N2), or a list of either, of any sizes, holding
    0/1, ±1 or booleans. Masks with no finite fit raise ValueError, and so do those whose best J is
    clearly negative; a J that is negative by chance gives the best fit at J = 0.

    The errors come from the scatter between masks. With one mask there is none, and they are an upper
    bound that holds if the mask is an Ising sample; with a few masks they are a blend of the two.

    >>> fit = fit_prior([[1, 1, 0, 0, 0], [1, 1, 1, 0, 1], [1, 1, 0, 0, 0], [0, 1, 0, 0, 0]])
    >>> round(fit.prior.coupling, 3), fit.masks
    (0.218, 1)
    """
    return fit_counts(count_patterns(masks))


def fit_counts(counts: ArrayLike) -> PriorFit:
    """`fit_prior` for masks that `count_patterns` has counted, shape (count, 2, 9)."""
    histograms = _histograms(counts)
    path = np.zeros((_MOST_STEPS + 1, 2))
    steps = _climb(histograms.sum(axis=0), path)
    if steps < 0:
        raise ValueError(_NO_FIT[steps])
    coupling, field = path[steps].tolist()
    errors, further = _errors_and_next_step(histograms, coupling, field)
    if coupling == 0 and further < -_CLEARLY_NEGATIVE * errors.coupling:
        raise ValueError(
            f"the masks call for a negative coupling, about {further:.3f} ± {errors.coupling:.3f}: "
            "neighbours differ more often than by chance, and the prior needs J ≥ 0"
        )
    return PriorFit(IsingPrior(coupling, field), errors, path[: steps + 1], len(histograms))


def log_pseudo_likelihood(counts: ArrayLike, couplings: ArrayLike, fields: ArrayLike) -> Floats:
    """The mean of ln P(s_a | neighbours) over all antennas, shape (len(fields), len(couplings))."""
    hidden, visible = _histograms(counts).sum(axis=0)
    coupling_axis, field_axis = _axis("couplings", couplings), _axis("fields", fields)
    log_odds = 2 * (coupling_axis[:, None] * NEIGHBOUR_SUMS + field_axis[:, None, None])
    total = visible * log_odds - (hidden + visible) * np.logaddexp(0, log_odds)
    return total.sum(axis=-1) / (hidden + visible).sum()


def track_prior(counts: ArrayLike, memory: float) -> Floats:
    """(J, h) after each mask, shape (count, 2), with a mask of age t weighted by exp(−t / memory).

    A row is NaN where the remembered masks have no finite fit. J stops at 0.
    """
    histograms = _histograms(counts)
    if checks.number("memory", memory) <= 0:
        raise ValueError(f"memory must be a positive number of masks, not {memory!r}")
    track = np.full((len(histograms), 2), np.nan)
    _track(histograms, math.exp(-1 / memory), track)
    return track


def _histograms(counts: ArrayLike) -> Floats:
    array = np.asarray(counts)
    if array.dtype.kind not in "iuf" or array.shape[-2:] != (2, 9) or array.ndim > 3:
        raise ValueError(f"counts must be numbers of shape (count, 2, 9), not of shape {array.shape}")
    if array.size == 0 or array.min() < 0 or not 0 < array.max() < math.inf:
        raise ValueError("counts must be finite and not negative, and count at least one antenna")
    return np.array(array, np.float64, order="C").reshape(-1, 2, 9)


def _axis(name: str, values: ArrayLike) -> Floats:
    array = np.asarray(values)
    if array.dtype.kind not in "iuf" or array.ndim != 1 or not np.isfinite(array).all():
        raise ValueError(f"{name} must be a 1-D array of finite numbers")
    return array.astype(np.float64)


def _errors_and_next_step(histograms: Floats, coupling: float, field: float) -> tuple[StandardErrors, float]:
    """Sandwich errors, from H⁻¹ B H⁻¹, and how far one more Newton step would move J.

    H is the curvature and B the variance of the gradient. Antennas of one checkerboard colour are
    independent given the other colour, so B ≤ 2H. That bound is pooled with the scatter of the masks'
    own gradients, which has one degree of freedom fewer than there are masks.
    """
    features = 2 * np.stack([NEIGHBOUR_SUMS, np.ones(9)])
    visible = 1 / (1 + np.exp(-2 * (coupling * NEIGHBOUR_SUMS + field)))
    antennas = histograms[:, 0] + histograms[:, 1]
    curvature = np.einsum("is,js,s->ij", features, features, antennas.sum(axis=0) * visible * (1 - visible))
    inverse = np.linalg.inv(curvature)
    pulls = np.einsum("is,ks->ik", inverse @ features, histograms[:, 1] - antennas * visible)
    shares = antennas.sum(axis=1) / antennas.sum()
    step = pulls.sum(axis=1)
    scatter = np.square(pulls - step[:, None] * shares).sum(axis=1)
    masks = 1 / np.square(shares).sum()  # One large mask among tiny ones is still about one mask.
    variances = (masks * scatter + _BOUND_WEIGHT * 2 * inverse.diagonal()) / (masks - 1 + _BOUND_WEIGHT)
    return StandardErrors(*np.sqrt(variances).tolist()), float(step[0])


@kernel()
def _obstacle(histogram: Floats) -> int:
    """Why there is no finite maximum, or 0. There is one if the two states' neighbour sums overlap."""
    lowest_hidden, highest_hidden, lowest_visible, highest_visible = 9, -1, 9, -1
    for column in range(9):
        if histogram[0, column] > _FADED:
            lowest_hidden, highest_hidden = min(lowest_hidden, column), column
        if histogram[1, column] > _FADED:
            lowest_visible, highest_visible = min(lowest_visible, column), column
    if highest_hidden < 0 or highest_visible < 0:
        return _UNIFORM
    if highest_hidden <= lowest_visible:
        return _ONE_SUM if highest_visible <= lowest_hidden else _TOO_SMOOTH
    return _ALTERNATING if highest_visible <= lowest_hidden else 0


@kernel()
def _climb(histogram: Floats, path: Floats) -> int:
    """Newton's method from path[0]. Returns the number of steps, or a key of _NO_FIT."""
    obstacle = _obstacle(histogram)
    if obstacle:
        return obstacle
    hidden = visible = hidden_sum = visible_sum = 0.0
    for column in range(9):
        hidden += histogram[0, column]
        visible += histogram[1, column]
        hidden_sum += histogram[0, column] * (column - 4)
        visible_sum += histogram[1, column] * (column - 4)
    if visible_sum / visible <= hidden_sum / hidden:  # The surface falls from J = 0 on, and is concave.
        path[1, 0], path[1, 1] = 0.0, math.log(visible / hidden) / 2
        return 1

    coupling, field = path[0, 0], path[0, 1]
    for step in range(1, len(path)):
        slope_j = slope_h = bend_jj = bend_jh = bend_hh = 0.0
        for column in range(9):
            neighbours = column - 4
            antennas = histogram[0, column] + histogram[1, column]
            chance = 1 / (1 + math.exp(-2 * (coupling * neighbours + field)))
            surplus = histogram[1, column] - antennas * chance
            bend = 2 * antennas * chance * (1 - chance)
            slope_j += surplus * neighbours
            slope_h += surplus
            bend_jj += bend * neighbours * neighbours
            bend_jh += bend * neighbours
            bend_hh += bend
        determinant = bend_jj * bend_hh - bend_jh * bend_jh
        move_j = (bend_hh * slope_j - bend_jh * slope_h) / determinant
        move_h = (bend_jj * slope_h - bend_jh * slope_j) / determinant
        # If no log-odds moves by more than d, the share ln(1 + d)/d of the step is sure to go uphill.
        reach = 8 * abs(move_j) + 2 * abs(move_h)
        share = math.log1p(reach) / reach if reach > 0 else 1.0
        coupling += share * move_j
        field += share * move_h
        path[step, 0], path[step, 1] = max(coupling, 0.0), field
        if reach < 1e-5:  # The error left is about the square of this.
            return step
    return _UNSETTLED


@kernel()
def _track(histograms: Floats, decay: float, track: Floats) -> None:
    remembered = np.zeros((2, 9))
    path = np.zeros((_MOST_STEPS + 1, 2))
    for index in range(len(histograms)):
        for state in range(2):
            for column in range(9):
                remembered[state, column] *= decay
                remembered[state, column] += histograms[index, state, column]
        steps = _climb(remembered, path)
        for axis in range(2):
            if steps > 0:
                track[index, axis] = path[steps, axis]
            path[0, axis] = path[max(steps, 0), axis]
