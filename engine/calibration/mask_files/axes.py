"""Along which axis a 3-D array stacks its masks.

Under the prior, neighbours differ equally often down and across a mask. From one mask to the next, antennas are
usually independent, though a slow trace makes them alike. So each axis is charged, in squared standard errors, for
how far the data are from these two claims if it were the stack's. Either may be false of real data, so each charge
has a ceiling; and the format's own axis stands unless another is clearly cheaper.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_SAMPLE = 2**19
_MOST_FOR_UNEQUAL_SIDES, _MOST_FOR_ALIKE_MASKS = 16, 12
_CLEAR_LEAD = 6
_LEAD_OF_ONE_MASK = 4  # An axis of length 1 is likely to be a stack of one, wherever it lies.
_FEWEST_ANTENNAS = 16
_WIDE_GAP = 0.6
_ACROSS_AN_EDGE = 0.75  # A straight edge that stands still may cut one side's correlation to this share.
_SLACK = 0.03  # Free edges and the like move a correlation by about this much.


class StackAxis(NamedTuple):
    axis: int
    is_clear: bool


class _Correlation(NamedTuple):
    """Of `pairs` neighbours. `profiles` holds, for each axis, what each slice along it contributes."""

    value: float
    pairs: float
    profiles: list[NDArray[np.float64]]

    @property
    def error(self) -> float:
        """The largest that any axis suggests, since slices are seldom independent along all three."""
        scatters = [profile.std() / math.sqrt(len(profile) - 1) for profile in self.profiles if len(profile) > 1]
        return max([1 / math.sqrt(self.pairs), *scatters])

    def minus(self, other: "_Correlation") -> "_Correlation":
        """Slice by slice, so that what the two have in common leaves the error."""
        both = zip(self.profiles, other.profiles, strict=True)
        profiles = [ours[: len(theirs)] - theirs[: len(ours)] for ours, theirs in both]
        return _Correlation(self.value - other.value, 1 / (1 / self.pairs + 1 / other.pairs), profiles)


def stack_axis(array: NDArray[Any], usual: int) -> StackAxis:
    """The axis, 0, 1 or 2, that the masks are stacked along, and whether the data show it."""
    usual %= 3
    sample = _sample(array)
    if sample.all() or not sample.any():
        return StackAxis(usual, True)
    correlations = [_correlation(sample, axis) for axis in range(3)]
    charges = [_charge(correlations, axis) for axis in range(3)]
    # A middle axis of length 1 is a side of 1 × N masks, and is never taken for a stack of one.
    rivals = [2 - usual] + [1] * (array.shape[1] > 1)
    charges[1] += _CLEAR_LEAD  # No format stacks along it.
    rival = min(rivals, key=charges.__getitem__)
    lead = charges[usual] - charges[rival]
    if array.shape[usual] == 1 and lead < _LEAD_OF_ONE_MASK:
        return StackAxis(usual, True)
    if not _differ(correlations[usual], correlations[rival]):
        return StackAxis(usual, False)
    is_plausible = array.size // array.shape[rival] >= _FEWEST_ANTENNAS
    if is_plausible and lead > (_LEAD_OF_ONE_MASK if array.shape[rival] == 1 else _CLEAR_LEAD):
        return StackAxis(rival, True)
    return StackAxis(usual, lead < -_CLEAR_LEAD)


def _differ(usual: _Correlation | None, rival: _Correlation | None) -> bool:
    """Whether the data tell two axes apart at all. A wide gap does, though a few masks leave its error large."""
    if not usual or not rival:
        return True
    if _ACROSS_AN_EDGE * usual.value < rival.value < usual.value:
        return False
    gap = usual.minus(rival)
    return abs(gap.value) > min(2.5 * gap.error, _WIDE_GAP)


def _sample(array: NDArray[Any]) -> NDArray[np.bool_]:
    """The middle of a large array: enough to tell, in a time that does not grow."""
    while array.size > _SAMPLE:
        longest = int(np.argmax(array.shape))
        quarter = array.shape[longest] // 4
        array = array[(slice(None),) * longest + (slice(quarter, -quarter),)]
    return array > 0


def _correlation(sample: NDArray[np.bool_], axis: int) -> _Correlation | None:
    if sample.shape[axis] == 1:
        return None
    ahead, behind = (sample[(slice(None),) * axis + (part,)] for part in (slice(1, None), slice(-1)))
    share = np.float32(sample.mean())
    products = (ahead - share) * (behind - share) / (share * (1 - share))
    profiles = [products.mean(axis=others, dtype=float) for others in ((1, 2), (0, 2), (0, 1))]
    return _Correlation(profiles[0].mean(), products.size, profiles)


def _charge(correlations: list[_Correlation | None], axis: int) -> float:
    between, down, across = correlations[axis], correlations[axis - 1], correlations[axis - 2]
    charge = 0.0
    if between:
        charge += min((max(between.value, 0) / between.error) ** 2, _MOST_FOR_ALIKE_MASKS)
    if down and across:
        gap = down.minus(across)
        error = math.hypot(gap.error, _SLACK * max(down.value, across.value, 0))
        charge += min((gap.value / error) ** 2, _MOST_FOR_UNEQUAL_SIDES)
    return charge
