"""A chart in a view: fills each layer's placeholders, and marks the frame that the player shows."""

from collections.abc import Callable
from html import escape
from typing import Any

import numpy as np
from bokeh.models import HoverTool
from bokeh.models.annotations.geometry import Span

from lessons.kit.charts import GREY, Chart, Layer
from lessons.kit.pictures import PROBABILITY
from lessons.kit.plots import drawn_layers, limits, note_of
from lessons.kit.results import Run
from lessons.kit.view.figure import LiveFigure

HEIGHT = 250
INK = "#717b8b"  # Legible on a light and on a dark host.
MARKERS = {"circle": "●", "square": "■", "triangle": "▲", "inverted_triangle": "▼", "diamond": "◆"}
BORDERS = {"solid": "solid", "dashed": "dashed", "dotted": "dotted", "dashdot": "double"}


class ChartView(LiveFigure):
    def __init__(self, chart: Chart, line: Callable[[str], str]) -> None:
        """`line` renders the layers' labels."""
        flex = {"flex": "1 1 140px", "max-width": "330px"} if chart.description else {"flex": "1 1 290px"}
        super().__init__(chart.plot(), flex)
        self.key = ""
        self._name = chart.name
        self._entries = {layer.name: _entry(layer, line(layer.label)) for layer in chart.layers if layer.label}
        self._drawn: dict[str, Any] = {}
        self._cursor = Span(dimension="height", location=0, line_color=GREY, line_width=1.5, visible=chart.by_frame)
        self.plot.add_layout(self._cursor)

        if chart.description:
            self.plot.update(sizing_mode="scale_width", aspect_ratio=1)
            return
        self.plot.height = HEIGHT
        for axis in self.plot.axis:
            axis.update(axis_label_text_color=INK, major_label_text_color=INK)
            axis.update(axis_line_color=INK, major_tick_line_color=INK)
        for grid in self.plot.grid:
            grid.update(grid_line_color=INK, grid_line_alpha=0.18)
        curves = {part.name: part for part in self.parts if part.name.endswith(":xy")}  # One for each layer.
        self.plot.add_tools(HoverTool(renderers=list(curves.values()), tooltips="$snap_x, $snap_y"))

    def draw(self, run: Run) -> None:
        chart = run.figure(self._name)
        assert isinstance(chart, Chart)
        shown, (xlim, ylim) = drawn_layers(run, chart), limits(run, chart)
        for axis, (start, end) in ((self.plot.x_range, xlim), (self.plot.y_range, ylim)):
            axis.update(start=start, end=end)
        self.plot.xaxis.axis_label = chart.x_label
        floor = ylim[0] if chart.log_y else -np.inf
        for part in self.parts:
            layer, role = part.name.split(":")
            content = shown.get(layer)
            part.visible = content is not None and (role != "bars" or content.error is not None)
            if part.visible and self._drawn.get(part.id) != (content, floor):
                self._drawn[part.id] = content, floor
                _fill(part, role, content, floor)
        self.key = "".join(entry for name, entry in self._entries.items() if name in shown)
        if note := note_of(run, chart):
            self.key += f"<em>{escape(note)}</em>"

    def mark(self, frame: int) -> None:
        if self._cursor.visible:
            self._cursor.location = frame


def _fill(part: Any, role: str, shown: Any, floor: float) -> None:
    if role == "xy":
        part.data_source.data = {"x": shown.x, "y": shown.y}
    elif role == "bars":
        lower, upper = np.maximum(shown.y - shown.error, floor), shown.y + shown.error
        part.source.data = {"base": shown.x, "lower": lower, "upper": upper}
    elif role == "rule":
        part.location = shown.x
    else:
        image = shown.box | {"image": PROBABILITY.levels(shown.z)}
        part.data_source.data = {name: [value] for name, value in image.items()}


def _entry(layer: Layer, label: str) -> str:
    swatch = ""
    if layer.kind == "shapes":
        swatch = f'<i style="background: {layer.colour}30; outline: 1px {BORDERS[layer.dash]}"></i>'
    elif layer.kind in ("line", "rule", "estimates"):
        swatch = f'<hr style="color: inherit; border-top-style: {BORDERS[layer.dash]}">'
    if layer.kind in ("dots", "estimates"):
        swatch += f"<span>{MARKERS[layer.marker]}</span>"
    return f'<span><span class="swatch" style="color: {layer.colour}">{swatch}</span><span>{label}</span></span>'
