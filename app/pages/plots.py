"""Renders each HoloViews figure once per server. Every page gets a copy, and fills it in the browser."""

import json
from functools import cache
from typing import Any

import holoviews as hv
from bokeh.embed import json_item

from app.pages.assets import Content
from lessons.kit import Lesson
from lessons.kit.lesson import Figure
from lessons.kit.pictures import Picture, picture_plot
from lessons.kit.plots import bare_plot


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
    return json_item(bare_plot(figure))
