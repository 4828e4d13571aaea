"""Charts: HoloViews overlays that are rendered once, and the points that fill their layers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import holoviews as hv
import numpy as np
from bokeh.palettes import Cividis256
from numpy.typing import ArrayLike, NDArray

from lessons.kit.formats import true_minus
from lessons.kit.hooks import named
from lessons.kit.updates import Axes, Heights, Note, PerFrame, Points, Position, Quote, Update

# Distinct under the common kinds of colour blindness, and clear on both the light and the dark page.
BLUE, ORANGE, GREEN, PINK, GREY = "#2a7fd4", "#d55e00", "#009e73", "#c4609b", "#7f8898"

Span = tuple[float | None, float | None]  # None fits that end to the data.
PLACEHOLDER = [(1.0, 1.0), (2.0, 2.0)]


@dataclass(frozen=True)
class Layer:
    """One entry of a chart's legend. An empty label keeps it out of the legend and the table."""

    kind: ClassVar[str]
    name: str
    label: str
    colour: str = BLUE
    dash: str = "solid"
    marker: str = "circle"
    size: float = 7
    reveals: Sequence[str] = ()  # The settings that it gives away. A link that hides one of them hides the layer.

    def points(self, x: ArrayLike, y: ArrayLike, error: ArrayLike | None = None) -> Update:
        """Replace the layer's points. NaN leaves a gap, and `error` is one standard error."""
        return Points(self.name, _floats(x), _floats(y), None if error is None else _floats(error))

    def per_frame(self, y: ArrayLike) -> Update:
        """Add one point for each new frame."""
        return PerFrame(self.name, _floats(y))

    def elements(self) -> list[hv.Element]:
        raise NotImplementedError

    def _styled(self, element: hv.Element, part: str, **style: Any) -> hv.Element:
        return element.opts(hooks=[named(f"{self.name}:{part}")], **style)


class Line(Layer):
    kind = "line"

    def elements(self) -> list[hv.Element]:
        return [self._styled(hv.Curve(PLACEHOLDER), "xy", color=self.colour, line_dash=self.dash, line_width=2)]


class Dots(Layer):
    kind = "dots"

    def elements(self) -> list[hv.Element]:
        return [self._styled(hv.Scatter(PLACEHOLDER), "xy", color=self.colour, marker=self.marker, size=self.size)]


class Estimates(Layer):
    """Markers joined by a line, with bars of one standard error each way."""

    kind = "estimates"

    def points(self, x: ArrayLike, y: ArrayLike, error: ArrayLike | None = None, quotes: Sequence[str] = ()) -> Update:
        """A point whose error is still NaN is left out, since it would pass for exact. See `quote` for `quotes`."""
        x, y = _floats(x), _floats(y if error is None else np.where(np.isnan(error), np.nan, y))
        texts = [true_minus(text) if np.isfinite(y[index]) else None for index, text in enumerate(quotes)]
        return Points(self.name, x, y, None if error is None else _floats(error), texts)

    def quote(self, name: str, index: int) -> Update:
        """Make `{{name}}` show the text that comes with this point, whichever stream draws it."""
        return Quote(name, self.name, index)

    def elements(self) -> list[hv.Element]:
        bars = hv.ErrorBars([(1.0, 1.0, 0.1)])
        return [
            self._styled(hv.Curve(PLACEHOLDER), "xy", color=self.colour, line_dash=self.dash, line_width=1.5),
            self._styled(bars, "bars", line_color=self.colour, line_width=1.5, lower_head=None, upper_head=None),
            self._styled(hv.Scatter(PLACEHOLDER), "xy", color=self.colour, marker=self.marker, size=self.size),
        ]


class Shapes(Layer):
    """Tinted polygons, with NaN between one and the next."""

    kind = "shapes"

    def elements(self) -> list[hv.Element]:
        style = {
            "fill_color": self.colour,
            "fill_alpha": 0.18,
            "line_color": self.colour,
            "line_dash": self.dash,
        }
        return [self._styled(hv.Area(PLACEHOLDER), "xy", line_width=1.5, **style)]


class Rule(Layer):
    """A vertical line across the chart, whose x axis widens to hold it."""

    kind = "rule"

    def at(self, x: float) -> Update:
        return Position(self.name, float(x))

    def elements(self) -> list[hv.Element]:
        return [self._styled(hv.VLine(1.0), "rule", color=self.colour, line_dash=self.dash, line_width=1.5)]


class Surface(Layer):
    """A function of both axes, dark where it is 0 and bright where it is 1."""

    kind = "surface"

    def heights(self, x: NDArray[Any], y: NDArray[Any], heights: NDArray[Any]) -> Update:
        """`heights[j, i]` belongs to `(x[i], y[j])`, on an even grid."""
        return Heights(self.name, x, y, heights)

    def elements(self) -> list[hv.Element]:
        return [self._styled(hv.Image(np.zeros((2, 2), np.uint8)), "image", cmap=list(Cividis256), clim=(0, 255))]


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    x_label: str
    y_label: str
    layers: Sequence[Layer]
    x_span: Span = (None, None)
    y_span: Span = (None, None)
    log_y: bool = False
    by_frame: bool = False  # The x axis counts the player's frames, and a cursor marks the one shown.
    description: str = ""  # Set this for a diagram: it is square, and has no axes and no table.

    def axes(self, **changes: str | Span) -> Update:
        """Change `x_label`, `x_span` or `y_span` for this run."""
        return Axes(self.name, changes)

    def note(self, text: str) -> Update:
        """Say on the chart why it has nothing to show. An empty text removes the note."""
        return Note(self.name, text)

    def plot(self) -> hv.Overlay:
        overlay = hv.Overlay([element for layer in self.layers for element in layer.elements()])
        if self.description:
            return overlay.opts(xaxis=None, yaxis=None, border=0)
        return overlay.opts(xlabel=self.x_label, ylabel=self.y_label, logy=self.log_y, show_grid=True)


def diagram(name: str, title: str, description: str, layers: tuple[Layer, ...], reach: float) -> Chart:
    """A drawing in the square from −reach to reach."""
    return Chart(name, title, "", "", layers, (-reach, reach), (-reach, reach), description=description)


def _floats(values: ArrayLike) -> NDArray[np.float64]:
    return np.array(values, float, ndmin=1)
