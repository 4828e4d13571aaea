"""The panes and boxes that every part of a view is laid out with. They follow their container's width."""

from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import Any

import panel as pn

STYLE = Path(__file__).with_name("style.css").read_text(encoding="utf-8")
WIDE: dict[str, Any] = {"sizing_mode": "stretch_width", "margin": 0}


def html(content: str = "", **options: Any) -> pn.pane.HTML:
    return pn.pane.HTML(str(content), stylesheets=[STYLE], disable_math=True, **WIDE | options)


def column(*parts: Any, styles: dict[str, str] | None = None, **options: Any) -> pn.Column:
    return pn.Column(*parts, styles={"min-width": "0"} | (styles or {}), **WIDE | options)


def centred(widest: int) -> dict[str, str]:
    return {"width": "100%", "max-width": f"{widest}px", "margin-inline": "auto"}


def row(*parts: Any, **options: Any) -> pn.FlexBox:
    """It wraps when there is no room."""
    return pn.FlexBox(*parts, **WIDE | {"gap": "6px 10px", "align_items": "center"} | options)


def button(label: str, on_click: Any, **options: Any) -> pn.widgets.Button:
    return pn.widgets.Button(label=label, on_click=lambda _: on_click(), margin=0, **options)


def problems(texts: Iterable[str]) -> str:
    return "".join(f'<p class="message problem" role="alert">{escape(text)}</p>' for text in texts)
