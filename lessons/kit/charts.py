"""Charts: their layers, how each is drawn, and the points that fill them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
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
MARKERS = ("circle", "square", "triangle", "inverted_triangle", "diamond")
DASHES = ("solid", "dashed", "dotted", "dashdot")

Span = tuple[float | None, float | None]  # None fits that end to the data.
PLACEHOLDER = Points("", np.array([1.0, 2.0]), np.array([1.0, 2.0]), np.array([0.1, 0.1]))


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

    def elements(self, shown: Any = None, floor: float = -np.inf) -> list[hv.Element]:
        """What `Run.layer` holds, in the layer's style; or placeholders, for a live view to fill.

        Error bars end at `floor`, since one that reached zero would vanish from a logarithmic axis.
        """
        raise NotImplementedError

    def _styled(self, element: hv.Element, part: str, **style: Any) -> hv.Element:
        return element.opts(hooks=[named(f"{self.name}:{part}")], backend="bokeh", **style)

    def _through(self, kind: type[hv.Element], shown: Points | None) -> hv.Element:
        return kind((shown.x, shown.y), label=self.label) if shown else kind((PLACEHOLDER.x, PLACEHOLDER.y))

    def _line(self, shown: Points | None, width: float) -> hv.Element:
        curve = self._through(hv.Curve, shown)
        return self._styled(curve, "xy", color=self.colour, line_dash=self.dash, line_width=width)

    def _markers(self, shown: Points | None) -> hv.Element:
        scatter = self._through(hv.Scatter, shown)
        return self._styled(scatter, "xy", color=self.colour, marker=self.marker, size=self.size)


class Line(Layer):
    kind = "line"

    def elements(self, shown: Points | None = None, floor: float = -np.inf) -> list[hv.Element]:
        return [self._line(shown, width=2)]


class Dots(Layer):
    kind = "dots"

    def elements(self, shown: Points | None = None, floor: float = -np.inf) -> list[hv.Element]:
        return [self._markers(shown)]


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

    def elements(self, shown: Points | None = None, floor: float = -np.inf) -> list[hv.Element]:
        points = shown or PLACEHOLDER
        error = np.zeros_like(points.y) if points.error is None else points.error
        below = np.minimum(error, points.y - floor)
        bars = hv.ErrorBars((points.x, points.y, below, error), vdims=["y", "below", "above"])
        return [
            self._line(shown, width=1.5),
            self._styled(bars, "bars", line_color=self.colour, line_width=1.5, lower_head=None, upper_head=None),
            self._markers(shown),
        ]


class Shapes(Layer):
    """Tinted polygons, with NaN between one and the next."""

    kind = "shapes"

    def elements(self, shown: Points | None = None, floor: float = -np.inf) -> list[hv.Element]:
        # An area's glyph takes any outline later, but HoloViews itself would close it along the x axis.
        shapes = self._through(hv.Area, None)
        if shown:
            corners = np.column_stack([shown.x, shown.y])
            pieces = np.ma.clump_unmasked(np.ma.masked_invalid(shown.y))
            shapes = hv.Polygons([corners[piece] for piece in pieces], label=self.label)
        style = {
            "fill_color": self.colour,
            "fill_alpha": 0.18,
            "line_color": self.colour,
            "line_dash": self.dash,
        }
        return [self._styled(shapes, "xy", line_width=1.5, show_legend=True, **style)]


class Rule(Layer):
    """A vertical line across the chart, whose x axis widens to hold it."""

    kind = "rule"

    def at(self, x: float) -> Update:
        return Position(self.name, float(x))

    def elements(self, shown: Position | None = None, floor: float = -np.inf) -> list[hv.Element]:
        line = hv.VLine(shown.x if shown else 1.0)
        rule = self._styled(line, "rule", color=self.colour, line_dash=self.dash, line_width=1.5)
        if not shown:
            return [rule]
        # Bokeh's legend takes no rule, so a curve with nothing to draw stands in for it.
        return [rule, self._line(Points(self.name, _floats(shown.x), _floats(np.nan)), width=1.5)]


class Surface(Layer):
    """A function of both axes, dark where it is 0 and bright where it is 1."""

    kind = "surface"

    def heights(self, x: NDArray[Any], y: NDArray[Any], heights: NDArray[Any]) -> Update:
        """`heights[j, i]` belongs to `(x[i], y[j])`, on an even grid."""
        return Heights(self.name, _floats(x), _floats(y), _floats(heights))

    def elements(self, shown: Heights | None = None, floor: float = -np.inf) -> list[hv.Element]:
        image = hv.Image((shown.x, shown.y, shown.z) if shown else np.zeros((2, 2), np.uint8))
        return [self._styled(image, "image", cmap=list(Cividis256), clim=(0, 1 if shown else 255))]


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

    def without(self, hidden: Collection[str]) -> "Chart":
        return replace(self, layers=[layer for layer in self.layers if not set(layer.reveals) & set(hidden)])

    def note(self, text: str) -> Update:
        """Say on the chart why it has nothing to show. An empty text removes the note."""
        return Note(self.name, text)

    def plot(self, elements: Sequence[hv.Element] = ()) -> hv.Overlay:
        """These elements on the chart's axes, or else every layer's placeholders."""
        overlay = hv.Overlay(list(elements) or [element for layer in self.layers for element in layer.elements()])
        if self.description:
            return overlay.opts(xaxis=None, yaxis=None, border=0, backend="bokeh")
        return overlay.opts(xlabel=self.x_label, ylabel=self.y_label, logy=self.log_y, show_grid=True, backend="bokeh")


def diagram(name: str, title: str, description: str, layers: tuple[Layer, ...], reach: float) -> Chart:
    """A drawing in the square from −reach to reach."""
    return Chart(name, title, "", "", layers, (-reach, reach), (-reach, reach), description=description)


def _floats(values: ArrayLike) -> NDArray[np.float64]:
    return np.array(values, float, ndmin=1)
