"""A dead antenna is written as NaN, or masked in a masked array. It gives no evidence."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def set_aside(values: ArrayLike) -> tuple[ArrayLike, Any]:
    """The values with 0 for each dead one, and where those are."""
    try:
        array = np.asarray(values)
        dead = np.isnan(array) | np.ma.getmask(values)
    except (TypeError, ValueError):  # Not numbers at all: the caller's own check will say so.
        return values, False
    return np.where(dead, 0, array) if dead.any() else array, dead
