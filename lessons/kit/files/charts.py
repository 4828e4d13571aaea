"""Draws a chart, a diagram or a surface on a sheet."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox

from lessons.kit.charts import Chart, Dots, Estimates, Layer, Line, Shapes
from lessons.kit.files.colours import level_colours
from lessons.kit.files.sheet import FAINT, INK, MUTED, Sheet
from lessons.kit.files.wording import literal
from lessons.kit.pictures import Scale
from lessons.kit.plots import drawn_layers, limits, note_of
from lessons.kit.updates import Heights, Points, Position

SURFACE = Scale(0, 1, ("low", "high"))
ASPECT, LEAST_HEIGHT = 0.64, 2.6  # Of the plot with its axis labels; the second is in inches.
PIXEL = 0.75  # One of the page's, in points.
MARKERS = {"circle": "o", "square": "s", "triangle": "^", "inverted_triangle": "v", "diamond": "d"}
BROKEN_STROKE = Path([(0, y) for y in (-5, -3, -1, 1, 3, 5)], [Path.MOVETO, Path.LINETO] * 3)


def draw_chart(sheet: Sheet, chart: Chart) -> None:
    contents = sheet.contents
    chart = replace(chart, layers=contents.layers)  # Not even the axes may give a withheld layer away.
    held = drawn_layers(contents.run, chart)
    drawn = [(layer, held[layer.name]) for layer in chart.layers if layer.name in held]
    sheet.add_line(lambda _: literal(note_of(contents.run, chart)), 9, MUTED)
    sheet.add_legend([(_swatch(layer, shown), layer.label) for layer, shown in drawn if layer.label])
    if any(isinstance(shown, Heights) for _, shown in drawn):
        sheet.add_colour_bar(SURFACE, SURFACE.ends)

    axes = sheet.add_axes(sheet.room, sheet.room if chart.description else max(ASPECT * sheet.room, LEAST_HEIGHT))
    across, up = limits(contents.run, chart)
    axes.set(yscale="log" if chart.log_y else "linear", xlim=across, ylim=up)
    if chart.description:
        axes.set_axis_off()
    else:
        _label(sheet, axes, chart)
    for layer, shown in drawn:
        _draw(axes, layer, shown)

    has_cursor = contents.is_moving and (contents.is_paused or len(sheet.frames) > 1)
    if has_cursor:
        cursor = axes.axvline(contents.frame, color=INK, linewidth=1.1, clip_on=False, zorder=4)
        sheet.moving[cursor] = lambda frame: cursor.set_xdata([frame, frame])
    sheet.finish(is_labelled=has_cursor)


def _label(sheet: Sheet, axes: Axes, chart: Chart) -> None:
    """Then shrink the axes, so that their labels fit in the room that they had."""
    axes.set(xlabel=literal(chart.x_label), ylabel=literal(chart.y_label), axisbelow=True)
    axes.grid(color=FAINT, linewidth=0.6)
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[:].set_zorder(1)  # A curve at zero lies on top of the axis.
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=chart.by_frame))
    if not chart.log_y:
        axes.yaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    room = sheet.boxes[axes].get_points()
    for _ in range(2):  # The smaller axes may get other ticks.
        spare = room - sheet.measure(axes).get_points()
        sheet.place(axes, Bbox(sheet.boxes[axes].get_points() + spare))


def _style(layer: Layer) -> dict[str, Any]:
    if isinstance(layer, Shapes):
        return {"facecolor": to_rgba(layer.colour, 0.18), "edgecolor": layer.colour, "linestyle": layer.dash}
    return {
        "color": layer.colour,
        "linestyle": "none" if isinstance(layer, Dots) else layer.dash,
        "linewidth": PIXEL * (2 if isinstance(layer, Line) else 1.5),
        "marker": MARKERS[layer.marker] if isinstance(layer, Dots | Estimates) else "none",
        "markersize": PIXEL * layer.size,
        "markeredgewidth": 0,
    }


def _swatch(layer: Layer, shown: Points | Position | Heights) -> Patch | Line2D:
    if isinstance(layer, Shapes):
        return Patch(**_style(layer))
    style: dict[str, Any] = _style(layer) | {"markersize": PIXEL * min(layer.size, 10)}
    if isinstance(shown, Position):
        stroke = "|" if layer.dash == "solid" else BROKEN_STROKE
        style |= {"linestyle": "none", "marker": stroke, "markersize": 9, "markeredgewidth": style["linewidth"]}
    return Line2D([], [], **style)


def _draw(axes: Axes, layer: Layer, shown: Points | Position | Heights) -> None:
    """All but a surface share one z-order, so that they stack as the lesson lists them."""
    match shown:
        case Position(x=x):
            axes.axvline(x, zorder=2, **_style(layer))
        case Heights(z=z, box=box):
            extent = (box["x"], box["x"] + box["dw"], box["y"], box["y"] + box["dh"])
            colours = level_colours(SURFACE)[SURFACE.levels(z)]
            axes.imshow(colours, extent=extent, origin="lower", aspect="auto", interpolation="nearest", zorder=0.9)
        case Points(x=x, y=y) if isinstance(layer, Shapes):
            for corners in np.ma.clump_unmasked(np.ma.masked_invalid(x + y)):
                axes.fill(x[corners], y[corners], zorder=2, **_style(layer))
        case Points(x=x, y=y, error=error):
            (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
            if error is not None and isinstance(layer, Estimates):
                # A bar that reaches zero would vanish from a logarithmic axis.
                axes.vlines(x, np.maximum(y - error, bottom), y + error, layer.colour, linewidth=1.5 * PIXEL, zorder=2)
            # Unless it must be, the curve is not clipped: that would halve a marker on the edge.
            leaves = bool(np.any((x < left) | (x > right) | (y < bottom) | (y > top)))
            axes.plot(x, y, zorder=2, clip_on=leaves, **_style(layer))
