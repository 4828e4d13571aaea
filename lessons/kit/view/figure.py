"""What pictures and charts share in a view.

HoloViews renders each figure once, and later frames go straight into its data sources, as on the served page.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import holoviews as hv
import panel as pn

from lessons.kit.plots import bare_plot
from lessons.kit.view.layout import column, html, row


class LiveFigure:
    def __init__(self, placeholder: hv.Overlay, flex: dict[str, str]) -> None:
        self.plot: Any = bare_plot(placeholder)
        if self.plot.document:
            self.plot.document.remove_root(self.plot)
        self.plot.update(margin=0, width=None, height=None, min_width=0, min_height=0, sizing_mode="stretch_width")
        self.plot.output_backend = "canvas"  # For plots this small, WebGL only adds a copy.
        self.parts: list[Any] = [part for part in (*self.plot.renderers, *self.plot.center) if part.name]
        for part in self.parts:
            part.visible = False
        self.caption, self.legend = html(margin=(0, 0, 4, 0)), html(margin=(4, 0, 0, 0))
        self.pane = pn.pane.Bokeh(self.plot)
        # As rows of a shared grid would, this leaves the plots level under captions of different lengths.
        self.caption.styles = {"min-height": "2.5em", "align-content": "end"}
        self.layout = column(self.caption, self.pane, self.legend, styles=flex)

    def label(self, title: str, legend: str) -> None:
        self.caption.object = f'<div class="caption">{title}</div>'
        self.legend.object = f'<div class="legend">{legend}</div>'


def side_by_side(figures: Sequence[LiveFigure]) -> pn.FlexBox:
    return row(*(figure.layout for figure in figures), justify_content="center", align_items="flex-start")


@contextmanager
def drawing(figures: Sequence[LiveFigure]) -> Iterator[None]:
    """All that changes inside reaches the browser together, from a server or from a notebook's kernel."""
    with pn.io.hold():
        yield
    pn.io.push_notebook(*(figure.pane for figure in figures))
