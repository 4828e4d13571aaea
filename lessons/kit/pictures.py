"""Pictures of a lattice: their colours, how they are drawn, and the frames that fill them."""

from dataclasses import dataclass
from typing import Any

import holoviews as hv
import numpy as np
from bokeh.palettes import Cividis256, interp_palette
from numpy.typing import NDArray

from lessons.kit.hooks import named
from lessons.kit.updates import Crosses, Frames, Outline, Update


@dataclass(frozen=True)
class Scale:
    """A fixed colour range, with words for its ends."""

    low: float
    high: float
    ends: tuple[str, str]
    palette: tuple[str, ...] = Cividis256
    binary: bool = False
    clips: bool = False  # Values may lie beyond the ends.
    decimals: int = 2

    def levels(self, values: NDArray[Any]) -> NDArray[np.uint8]:
        """Each value's place on the scale, from 0 to 255. NaN gets 0."""
        if self.binary:
            return (values != 0) * np.uint8(255)
        levels = np.subtract(values, self.low, dtype=np.float32)
        levels *= 255 / (self.high - self.low)
        levels += 0.5
        return np.fmin(np.fmax(levels, 0, out=levels), 255, out=levels).astype(np.uint8)


DIVERGING = interp_palette(("#0b3d82", "#5b9bd5", "#f4f1ea", "#ee9a4d", "#8f3400"), 256)
TWO_TONES = (Cividis256[0], Cividis256[-1])
MASK = Scale(0, 1, ("hidden", "active"), TWO_TONES, binary=True)
PROBABILITY = Scale(0, 1, ("0", "1"))

# Each mark is drawn twice, dark on white, so that it shows on every colour. A cross's widths are shares of its size.
CROSS = {"halo": ("white", 0.4), "crosses": ("#c1121f", 0.2)}
OUTLINE = {"rim": ("white", 5), "outline": ("#ff5c8a", 2.5)}


def signed(limit: int) -> Scale:
    return Scale(-limit, limit, (f"−{limit}", f"+{limit}"), DIVERGING, clips=True, decimals=1)


@dataclass(frozen=True)
class Picture:
    name: str
    title: str
    scale: Scale
    description: str  # For screen readers; may hold {{numbers}}.
    crosses_mean: str = ""  # Set this to mark cells with crosses.
    picks: str = ""  # The key of a Cell setting that a click sets.
    paints: str = ""  # The key of a Painting setting that a drag changes.

    def frames(self, values: NDArray[Any]) -> Update:
        """Add one frame (N1, N2) or several (count, N1, N2)."""
        return Frames(self.name, _stack(values))

    def still(self, values: NDArray[Any]) -> Update:
        """Replace all frames by this one."""
        return Frames(self.name, _stack(values), is_still=True)

    def crosses(self, marked: NDArray[Any]) -> Update:
        return Crosses(self.name, _stack(marked))

    def outline(self, row: int, column: int) -> Update:
        """Draw a frame round one cell, counted from 0."""
        return Outline(self.name, row, column)


def _stack(values: NDArray[Any]) -> NDArray[Any]:
    """A copy, since a lesson may go on to change its array in place."""
    return np.array(values, ndmin=3)


def cells(image: hv.Image, palette: tuple[str, ...], limits: tuple[float, float]) -> hv.Image:
    return image.opts(cmap=list(palette), clim=limits, hooks=[named("image")], backend="bokeh")


def cross_size(cell_pixels: float) -> float:
    return min(0.7 * cell_pixels, 16)


def cross_marks(places: Any, size: float) -> list[hv.Points]:
    style = {"marker": "x", "size": size, "backend": "bokeh"}
    return [
        hv.Points(places).opts(color=colour, line_width=share * size, hooks=[named(name)], **style)
        for name, (colour, share) in CROSS.items()
    ]


def outline_marks(corners: Any) -> list[hv.Curve]:
    return [
        hv.Curve(corners).opts(color=colour, line_width=width, hooks=[named(name)], backend="bokeh")
        for name, (colour, width) in OUTLINE.items()
    ]


def picture_plot(palette: tuple[str, ...], with_crosses: bool) -> hv.core.Dimensioned:
    """An empty picture on the unit square, with row 0 at the top, for the served page to fill with bytes."""
    image = cells(hv.Image(np.zeros((2, 2), np.uint8), bounds=(0, 0, 1, 1)), palette, (0, 255))
    plot = hv.Overlay([image, *cross_marks([(0, 0)], size=9)]) if with_crosses else image
    return plot.opts(xaxis=None, yaxis=None, border=0, xlim=(0, 1), ylim=(0, 1), invert_yaxis=True, backend="bokeh")
