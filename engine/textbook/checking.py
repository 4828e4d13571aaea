"""Compare one sweep of your own with ours, and learn why they differ.

The likely cause is found by making the usual slips on purpose, and seeing which one gives your result.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine._core import checks
from engine.textbook import slips
from engine.textbook.bp import bp_beliefs, checkerboard_sweep, flooding_sweep
from engine.textbook.gibbs import gibbs_sweep

_TOLERANCE = 1e-5  # Leaves room for single precision.
_SCHEDULES = {"checkerboard": checkerboard_sweep, "flooding": flooding_sweep}
_SIDES = "above", "the left", "the right", "below"


@dataclass(frozen=True, repr=False)
class StepCheck:
    """True if the two agree. Print it to read where they do not, by how much, and the likely cause."""

    agrees: bool
    message: str

    def __bool__(self) -> bool:
        return self.agrees

    def __repr__(self) -> str:
        return self.message


def check_gibbs_sweep(
    mine: ArrayLike, mask: ArrayLike, coupling: float, field: float, uniforms: ArrayLike, order: str = "checkerboard"
) -> StepCheck:
    """Compare `mine`, your mask after one sweep, with `gibbs_sweep` of the other arguments.

    >>> mask, uniforms = np.array([[1, 0]]), np.array([[0.5, 0.5]])
    >>> check_gibbs_sweep([[0, 0]], mask, 1.0, 0.0, uniforms)
    Your sweep agrees with ours.
    """
    before = checks.lattice("mask", mask)
    if not np.isin(before, (0, 1)).all():
        raise ValueError("mask must hold 0s and 1s only")
    numbers = _shaped("uniforms", checks.numbers("uniforms", uniforms, 0, 1), before.shape)
    given = before, checks.number("coupling", coupling), checks.number("field", field), numbers
    order = checks.choice("order", order, ("checkerboard", "raster"))
    return _compare(_result(mine), gibbs_sweep(*given, order), slips.of_gibbs(*given, order))


def check_bp_sweep(
    mine: ArrayLike, messages: ArrayLike, coupling: float, fields: ArrayLike, schedule: str = "checkerboard"
) -> StepCheck:
    """Compare `mine`, your messages (4, N1, N2) or beliefs (N1, N2) after one sweep from `messages`, with ours.

    >>> given = np.zeros((4, 1, 3)), 0.6, np.array([[1.0, 0.0, 0.0]])
    >>> check_bp_sweep(flooding_sweep(*given), *given)  # doctest: +ELLIPSIS
    1 of 12 values differs, most at [1, 0, 2], a message from the left: yours is 0, ours 0.2233 (off by 0.22).
    Likely cause: this matches flooding, ...
    """
    own = checks.lattice("fields", fields)
    before = _shaped("messages", checks.numbers("messages", messages, -np.inf, np.inf), (4, *own.shape))
    given = before, checks.number("coupling", coupling, -10, 10), own
    schedule = checks.choice("schedule", schedule, _SCHEDULES)
    result, ours, slipped = _result(mine), _SCHEDULES[schedule](*given), slips.of_bp(*given, schedule)
    if result.ndim == 2:
        return _compare(result, bp_beliefs(ours, own), ((cause, bp_beliefs(each, own)) for cause, each in slipped))
    return _compare(result, ours, slipped)


def _result(mine: ArrayLike) -> np.ndarray:
    result = np.asarray(mine)
    if result.dtype.kind not in "biuf":
        raise ValueError(f"mine must be the array that your sweep returns, not {type(mine).__name__}")
    return result.astype(float)


def _shaped(name: str, array: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    if array.shape != shape:
        raise ValueError(f"{name} must have the shape {shape}, not {array.shape}")
    return array


def _compare(mine: np.ndarray, ours: np.ndarray, slipped: Iterator[tuple[str, np.ndarray]]) -> StepCheck:
    if mine.shape != ours.shape:
        return StepCheck(False, f"Your result has the shape {mine.shape}, and ours {ours.shape}.")
    gaps = np.abs(mine - ours)
    wrong = np.count_nonzero(~(gaps <= _TOLERANCE))  # NaN counts as wrong.
    if not wrong:
        return StepCheck(True, "Your sweep agrees with ours.")

    worst = np.unravel_index(gaps.argmax(), gaps.shape)
    place = str(list(map(int, worst))) + (f", a message from {_SIDES[worst[0]]}" if len(worst) == 3 else "")
    where = (
        f"{wrong} of {gaps.size} values {'differs' if wrong == 1 else 'differ'}, most at {place}: "
        f"yours is {mine[worst]:.4g}, ours {ours[worst]:.4g} (off by {gaps[worst]:.2g})."
    )
    for cause, result in slipped:
        if np.abs(mine - result).max() <= _TOLERANCE:
            return StepCheck(False, f"{where}\nLikely cause: {cause}.")
    return StepCheck(False, f"{where}\nIt matches none of the usual slips. Work that value out by hand.")
