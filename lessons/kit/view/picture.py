"""A lattice in a view: one frame at a time, with its crosses and its picked cell."""

from collections.abc import Callable
from html import escape
from typing import Any

import numpy as np
from bokeh.events import PointEvent
from bokeh.models import CustomJS, HoverTool
from numpy.typing import NDArray

from lessons.kit.pictures import CROSS, OUTLINE, Scale, cross_marks, outline_marks
from lessons.kit.plots import corners, cross_places, lattice, on_scale, tooltips
from lessons.kit.updates import Outline
from lessons.kit.view.figure import LiveFigure

WIDEST = 24  # Cells are square up to this ratio of width to height. A thinner strip could not be seen.
NOT_A_NUMBER = "#e000e0"
# Only the browser knows how large a cell is.
FIT_CROSSES = """
const size = Math.min(0.7 * plot.inner_width / (plot.x_range.end - plot.x_range.start), 16);
for (const [glyph, share] of strokes) glyph.setv({size, line_width: share * size}, {sync: false});
"""


class PictureView(LiveFigure):
    def __init__(self, scale: Scale, crosses_mean: str = "", has_outline: bool = False) -> None:
        marks = cross_marks([(1, 1)], size=5) if crosses_mean else []
        marks += outline_marks([(1, 1)]) if has_outline else []
        placeholder = lattice(scale, np.zeros((2, 2)), marks).opts(border=0, backend="bokeh")
        super().__init__(placeholder, {"flex": "1 1 96px", "max-width": "330px"})
        self.shape = (1, 1)
        self.key = _key(scale, crosses_mean)
        self._scale = scale
        self._named = {part.name: part for part in self.parts}
        self._drawn: dict[str, Any] = {}

        image = self._named["image"]
        image.glyph.color_mapper.nan_color = NOT_A_NUMBER
        self.plot.update(sizing_mode="scale_width", aspect_ratio=1, outline_line_color="#8791a1", min_border=1)
        self.plot.add_tools(HoverTool(renderers=[image], tooltips=tooltips(scale)))
        if crosses_mean:
            strokes = [(self._named[name].glyph, share) for name, (_, share) in CROSS.items()]
            fit = CustomJS(args={"plot": self.plot, "strokes": strokes}, code=FIT_CROSSES)
            self.plot.js_on_change("inner_width", fit)
            self.plot.x_range.js_on_change("end", fit)

    def draw(
        self, values: NDArray[Any] | None, crosses: NDArray[np.bool_] | None = None, outline: Outline | None = None
    ) -> None:
        if self._is_new("image", values):
            self._draw_cells(values)
        if self._is_new("crosses", crosses):
            self._mark(CROSS, None if crosses is None else cross_places(crosses))
        if self._is_new("outline", outline and (outline.row, outline.column)):
            self._mark(OUTLINE, corners(outline) if outline else None)

    def on(self, event: type[PointEvent], act: Callable[[int, int], None]) -> None:
        """Call `act` with the row and column, counted from 0, of the cell nearest to the pointer."""

        def locate(point: Any) -> None:
            row, column = np.clip(np.rint([point.y, point.x]), 1, self.shape).astype(int) - 1
            act(int(row), int(column))

        self.plot.on_event(event, locate)

    def _is_new(self, part: str, content: Any) -> bool:
        is_new = not np.array_equal(self._drawn.get(part, np.array(None)), content)
        self._drawn[part] = content
        return is_new

    def _draw_cells(self, values: NDArray[Any] | None) -> None:
        image = self._named["image"]
        image.visible = values is not None
        if values is None:
            return
        rows, columns = values.shape
        sent = on_scale(self._scale, values).astype(np.int8 if self._scale.binary else np.float32, order="C")
        image.data_source.data = {"image": [sent], "x": [0.5], "y": [0.5], "dw": [columns], "dh": [rows]}
        if values.shape != self.shape or "shape" not in self._drawn:
            self.shape = self._drawn["shape"] = (rows, columns)
            width = min(max(rows, columns), WIDEST * columns)  # A tall lattice stands in the middle of a square.
            self.plot.x_range.update(start=(columns + 1 - width) / 2, end=(columns + 1 + width) / 2)
            self.plot.y_range.update(start=rows + 0.5, end=0.5)
            self.plot.update(aspect_ratio=min(max(columns / rows, 1), WIDEST))

    def _mark(self, names: Any, places: tuple[NDArray[Any], NDArray[Any]] | None) -> None:
        for mark in (self._named[name] for name in names if name in self._named):
            mark.visible = places is not None
            if places is not None:
                mark.data_source.data = dict(zip("xy", places, strict=True))


def _key(scale: Scale, crosses_mean: str) -> str:
    low, high = map(escape, scale.ends)
    if len(scale.palette) <= 3:
        ends = ((scale.palette[0], low), (scale.palette[-1], high))
        key = "".join(f'<span><i style="background: {colour}"></i>{word}</span>' for colour, word in ends)
    else:
        ramp = ", ".join(scale.palette[:: max(len(scale.palette) // 5, 1)])
        key = f'<span>{low}<i class="ramp" style="background: linear-gradient(90deg, {ramp})"></i>{high}</span>'
    return key + (f"<span><b>×</b>{escape(crosses_mean)}</span>" if crosses_mean else "")
