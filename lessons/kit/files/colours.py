"""A value's colour on a fixed scale, as the page shows it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from lessons.kit.pictures import Scale

Bytes = NDArray[np.uint8]

LEVELS = 256


def rgb(colours: Sequence[str]) -> Bytes:
    return np.array([ImageColor.getrgb(colour)[:3] for colour in colours], np.uint8).reshape(-1, 3)


def level_colours(scale: Scale) -> Bytes:
    """One row of red, green and blue for each level."""
    return rgb(scale.palette).take(np.arange(LEVELS) * len(scale.palette) // (LEVELS - 1), axis=0, mode="clip")
