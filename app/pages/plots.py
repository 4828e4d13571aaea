"""Renders each HoloViews figure once per server. Every page gets a copy, and fills it in the browser."""

import json
from functools import cache
from typing import Any

import holoviews as hv
import holoviews.plotting.bokeh
from bokeh.document import Document
from bokeh.embed import json_item
from bokeh.models import BasicTickFormatter

from app.pages.assets import Content
from lessons.kit import Lesson
from lessons.kit.lesson import Figure
from lessons.kit.pictures import Picture, picture_plot

FONT = "system-ui, sans-serif"


@cache
def lesson_plots(lesson: Lesson) -> Content:
    plots = {figure.name: _plot(figure) for figure in lesson.figures}
    return Content(json.dumps(plots).encode(), "application/json")


def _plot(figure: Figure) -> Any:
    if isinstance(figure, Picture):
        return _picture(figure.scale.palette, bool(figure.crosses_mean))
    return _render(figure.plot())


@cache
def _picture(palette: tuple[str, ...], with_crosses: bool) -> Any:
    return _render(picture_plot(palette, with_crosses))


def _render(figure: hv.core.Dimensioned) -> Any:
    # No tools: the wheel and a swipe must scroll the page. Legends are HTML, so that they wrap on a phone.
    bare = figure.opts(responsive=True, toolbar=None, default_tools=[], show_legend=False)
    plot = hv.renderer("bokeh").get_plot(bare, doc=Document()).state  # Not the document of any session.
    plot.update(title=None, tools=[], background_fill_color=None, border_fill_color=None, outline_line_color=None)
    plot.update(sizing_mode="stretch_both", context_menu=None)
    for axis in plot.axis:
        axis.update(axis_label_text_font_style="normal", minor_tick_line_color=None, major_tick_in=0)
        axis.update(axis_label_text_font=FONT, axis_label_text_font_size="13px")
        axis.update(major_label_text_font=FONT, major_label_text_font_size="12px")
    for formatter in plot.select(BasicTickFormatter):
        formatter.use_scientific = False
    return json_item(plot)
