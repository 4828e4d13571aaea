"""The HoloViews hook by which the browser finds the parts of a plot."""

from collections.abc import Callable
from typing import Any


def named(name: str) -> Callable[[Any, Any], None]:
    """Name the Bokeh model that draws an element, so that the page can give it new data."""

    def hook(plot: Any, _element: Any) -> None:
        # Rules and error bars are annotations, which have no renderer.
        plot.handles.get("glyph_renderer", plot.handles["glyph"]).name = name

    return hook
