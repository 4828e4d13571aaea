"""A run's figures as HoloViews objects, and the bare Bokeh plots that the live views fill."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import holoviews as hv
import holoviews.plotting.bokeh
import numpy as np
from bokeh.document import Document
from bokeh.models import BasicTickFormatter, Plot
from numpy.typing import NDArray

from lessons.kit.charts import GREY, Chart, Span
from lessons.kit.pictures import Picture, Scale, cells, cross_marks, cross_size, outline_marks
from lessons.kit.prose import Prose
from lessons.kit.results import Run
from lessons.kit.updates import Outline, Points, Position

FONT = "system-ui, sans-serif"
SIDE, THINNEST = 320, 8  # Pixels. Cells are square unless that would leave a thinner strip.
FEWEST_DECADES = 2.1  # A shorter logarithmic axis gets ticks that are not powers of ten.
NO_RESULTS = "No results to show yet."

Limits = tuple[float, float]


@cache
def prepare_notebook() -> None:
    """Give a notebook the scripts that draw, from the installed packages. Elsewhere this only chooses Bokeh."""
    hv.extension("bokeh", inline=True, logo=False)


def plot(run: Run, name: str) -> hv.HoloMap | hv.Overlay:
    figure, prose = run.figure(name), Prose(run.lesson.facts())
    prepare_notebook()
    return _picture(run, figure, prose) if isinstance(figure, Picture) else _chart(run, figure, prose)


def bare_plot(figure: hv.core.Dimensioned) -> Plot:
    """No tools, since the wheel and a swipe must scroll the page. Titles and legends are left to HTML, which wraps."""
    bare = figure.opts(responsive=True, toolbar=None, default_tools=[], show_legend=False, backend="bokeh")
    plot = hv.renderer("bokeh").get_plot(bare, doc=Document()).state  # Not the document of any session.
    plot.update(title=None, tools=[], background_fill_color=None, border_fill_color=None, outline_line_color=None)
    plot.update(sizing_mode="stretch_both", context_menu=None)
    for axis in plot.axis:
        axis.update(axis_label_text_font_style="normal", minor_tick_line_color=None, major_tick_in=0)
        axis.update(axis_label_text_font=FONT, axis_label_text_font_size="13px")
        axis.update(major_label_text_font=FONT, major_label_text_font_size="12px")
    for formatter in plot.select(BasicTickFormatter):
        formatter.use_scientific = False
    return plot


def lattice(scale: Scale, values: NDArray[Any], marks: Sequence[hv.Element] = (), **image_options: Any) -> hv.Overlay:
    """One frame, with the cell of row r and column c, counted from 1, at (c, r)."""
    rows, columns = values.shape
    bounds = (0.5, 0.5, columns + 0.5, rows + 0.5)
    image = hv.Image(on_scale(scale, values)[::-1].astype(float), ["column", "row"], "value", bounds=bounds)
    image = cells(image, scale.palette, (scale.low, scale.high)).opts(backend="bokeh", **image_options)
    axes = {"xlim": bounds[::2], "ylim": bounds[1::2], "invert_yaxis": True, "xaxis": None, "yaxis": None}
    return hv.Overlay([image, *marks]).opts(backend="bokeh", **axes)


def on_scale(scale: Scale, values: NDArray[Any]) -> NDArray[Any]:
    """A lesson may give a two-valued picture as booleans, whatever its two values are."""
    return np.where(values > 0, scale.high, scale.low) if scale.binary else values


def tooltips(scale: Scale) -> list[tuple[str, str]]:
    return [("row, column", "$y{0}, $x{0}"), ("value", "@image" if not scale.binary else "@image{0}")]


def cross_places(marked: NDArray[np.bool_]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    rows, columns = np.array(np.nonzero(marked), np.int32) + 1
    return columns, rows


def corners(cell: Outline) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """One side is drawn twice, so that the line has no gap where it closes."""
    return cell.column + 0.5 + np.array([0, 1, 1, 0, 0, 1]), cell.row + 0.5 + np.array([0, 0, 1, 1, 0, 0])


def at_frame(stack: NDArray[Any], frame: int) -> NDArray[Any]:
    """A stack that has ended keeps its last frame."""
    return stack[min(frame, len(stack) - 1)]


def drawn_layers(run: Run, chart: Chart) -> dict[str, Any]:
    """What each layer has to show, leaving out those with nothing."""
    held = {layer.name: run.layer(layer.name) for layer in chart.layers}
    return {
        name: shown
        for name, shown in held.items()
        if shown and (not isinstance(shown, Points) or np.isfinite(shown.y).any())
    }


def note_of(run: Run, chart: Chart) -> str:
    has_results = any(not isinstance(shown, Position) for shown in drawn_layers(run, chart).values())
    return run.note(chart.name) or ("" if has_results else NO_RESULTS)


def limits(run: Run, chart: Chart) -> tuple[Limits, Limits]:
    """The ends of both axes. Those that the chart leaves open fit the points and their bars, and x holds every rule."""
    shown = drawn_layers(run, chart).values()
    curves = [each for each in shown if isinstance(each, Points)]
    xs = [each.x for each in curves]
    ys = [each.y + sign * np.nan_to_num(0 if each.error is None else each.error) for each in curves for sign in (-1, 1)]
    left, right = _fit((0, run.timeline.frames - 1 or 1) if chart.by_frame else chart.x_span, xs, margin=0.03)
    rules = [each.x for each in shown if isinstance(each, Position)]
    room = 0.03 * np.ptp([left, right, *rules])
    left = min([left, *(at - room for at in rules if at <= left)])
    right = max([right, *(at + room for at in rules if at >= right)])
    return (left, right), _fit(chart.y_span, ys, margin=0.06, log=chart.log_y)


def _fit(span: Span, arrays: Sequence[NDArray[Any]], margin: float, log: bool = False) -> Limits:
    forward: Callable[..., Any] = np.log10 if log else np.asarray
    values = np.concatenate([[], *arrays])
    values = forward(values[np.isfinite(values) & (values > 0 if log else True)])
    least, most = (values.min(), values.max()) if values.size else (0, 1)
    low, high = span
    start = least if low is None else forward(low)
    end = max(most, start) if high is None else forward(high)
    room = max(margin * (end - start) if end > start else 1, (FEWEST_DECADES - (end - start)) / 2 if log else 0)
    fitted = [float(10.0**each if log else each) for each in (start - room, end + room)]
    return fitted[0] if low is None else low, fitted[1] if high is None else high


def _picture(run: Run, picture: Picture, prose: Prose) -> hv.HoloMap:
    frames, crosses, cell = run.frames(picture.name), run.crosses(picture.name), run.outline(picture.name)
    if not len(frames):
        raise ValueError(f"The picture {picture.name!r} has no frames in this run.")
    scale, (rows, columns) = picture.scale, frames.shape[1:]
    pixels = SIDE / max(rows, columns)
    image_options = {
        "colorbar": True,
        "colorbar_position": "bottom" if columns >= rows else "right",
        "cticks": list(zip((scale.low, scale.high), scale.ends, strict=True)),
        "colorbar_opts": {"height" if columns >= rows else "width": 10},
        "tools": ["hover"],
        "hover_tooltips": tooltips(scale),
    }
    size = {"frame_width": max(round(columns * pixels), THINNEST), "frame_height": max(round(rows * pixels), THINNEST)}

    def overlay(frame: int) -> hv.Overlay:
        marks = cross_marks(cross_places(at_frame(crosses, frame)), cross_size(pixels)) if len(crosses) else []
        marks += outline_marks(corners(cell)) if cell else []
        title = prose.unformatted(picture.title, run.numbers_at(frame))
        title += f" (× {picture.crosses_mean})" if len(crosses) else ""
        return lattice(scale, frames[frame], marks, **image_options).opts(title=_literal(title), border=24, **size)

    return hv.HoloMap({frame: overlay(frame) for frame in range(len(frames))}, kdims=run.timeline.noun or "Frame")


def _chart(run: Run, chart: Chart, prose: Prose) -> hv.Overlay:
    shown, (xlim, ylim) = drawn_layers(run, chart), limits(run, chart)
    elements = []
    for layer in chart.layers:
        if layer.name in shown:
            labelled = replace(layer, label=prose.unformatted(layer.label, run.numbers))
            elements += labelled.elements(shown[layer.name], floor=ylim[0] if chart.log_y else -np.inf)
    if note := note_of(run, chart):
        middle = np.sqrt(np.prod(ylim)) if chart.log_y else np.mean(ylim)
        elements.append(hv.Text(np.mean(xlim), middle, note).opts(text_color=GREY, text_font_size="13px"))
    return chart.plot(elements).opts(
        title=_literal(prose.unformatted(chart.title, run.numbers)),
        xlim=xlim,
        ylim=ylim,
        frame_width=SIDE if chart.description else 420,
        frame_height=SIDE if chart.description else 280,
        legend_position="right",
    )


def _literal(title: str) -> str:
    """HoloViews takes a title for a format string."""
    return title.replace("{", "{{").replace("}", "}}")
