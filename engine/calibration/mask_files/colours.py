"""Which of a picture's two colours means visible."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.calibration.mask_files.parts import Source, Unusable

Colour = tuple[float, ...]  # Red, green, blue and opacity.

_LUMA = (0.299, 0.587, 0.114)
_WHITES = (1, 255, 65535)


def has_first_colour(pixels: NDArray[Any], colours: list[Colour]) -> NDArray[np.bool_]:
    """Where the pixels (rows, columns, channels) have colours[0]. Adds those that it meets, and refuses a third."""
    unseen = np.ones(pixels.shape[:-1], bool)
    first = np.zeros_like(unseen)
    while unseen.any():
        place = np.unravel_index(unseen.argmax(), unseen.shape)
        values = pixels[place].tolist()
        colour = (*(values * 3)[:3], values[3] if len(values) == 4 else 255)
        if colour not in colours:
            colours.append(colour)
        if len(colours) > 2:
            raise Unusable(
                f"a mask has two colours, but row {place[0] + 1}, column {place[1] + 1} has a third. Save it with "
                "one pixel for each antenna and no smoothing, axes or further labels"
            )
        alike = np.ones_like(unseen)
        for channel, value in enumerate(values):
            alike &= pixels[..., channel] == value
        if not alike[place]:
            raise Unusable(f"row {place[0] + 1}, column {place[1] + 1} holds NaN")
        unseen &= ~alike
        if colour == colours[0]:
            first = alike
    return first


def first_is_visible(colours: list[Colour], source: Source) -> bool:
    """The more opaque colour is visible, or else the lighter. Unless that is white on black, a note says so."""
    if len(colours) == 1:
        if not _is_white(colours[0]) and any(colours[0][:3]):
            raise Unusable(f"the whole image is {_name(colours[0])}, which could mean visible or hidden")
        return _is_white(colours[0])
    hidden, visible = sorted(colours, key=lambda colour: (colour[3], np.dot(colour[:3], _LUMA), colour))
    if hidden[3] != visible[3]:
        source.note("took the more opaque pixels as visible, and the transparent ones as hidden")
    elif any(hidden[:3]) or not _is_white(visible):
        source.note(f"took the lighter colour, {_name(visible)}, as visible, and {_name(hidden)} as hidden")
    return visible == colours[0]


def _is_white(colour: Colour) -> bool:
    return colour[0] == colour[1] == colour[2] in _WHITES


def _name(colour: Colour) -> str:
    red, green, blue, _ = colour
    return f"grey level {red:g}" if red == green == blue else f"RGB ({red:g}, {green:g}, {blue:g})"
