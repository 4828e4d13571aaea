"""A Panel widget for each kind of setting. Each follows its param, and sets it through the one check of values."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import Any

import panel as pn
import param

from lessons.kit.controls import kind_of
from lessons.kit.lesson import Lesson
from lessons.kit.refusals import explain
from lessons.kit.values import check
from lessons.kit.view.brush import Brush
from lessons.kit.view.layout import WIDE, button, column, html, row
from lessons.kit.workers import SLOW

SIDES = ("above", "left", "right", "below")
HALF, WHOLE = {"flex": "1 1 140px"}, {"flex": "1 1 100%"}


class Controls:
    def __init__(
        self, lesson: Lesson, settings: param.Parameterized, complain: Callable[[Sequence[str]], None]
    ) -> None:
        self.brushes: dict[str, Brush] = {}
        self._lesson, self._settings, self._complain = lesson, settings, complain
        self._stencils: dict[str, Callable[[str], None]] = {}
        self._boxes: dict[str, list[pn.Column]] = {}

    def make(self, key: str) -> pn.Column:
        parameter = self._lesson.parameters[key]
        kind = kind_of(parameter)
        parts = getattr(self, f"_{kind}")(key, parameter)
        box = column(*parts, styles=HALF if kind in ("slider", "menu", "cell") else WHOLE, name=key)
        self._boxes.setdefault(key, []).append(box)
        return box

    def hide(self, unused: Sequence[str]) -> None:
        for key, boxes in self._boxes.items():
            for box in boxes:
                box.visible = key not in unused

    def show_stand_ins(self, texts: Mapping[str, str]) -> None:
        for key, show in self._stencils.items():
            show(texts[key])

    def is_offered(self, key: str) -> bool:
        return any(box.visible for box in self._boxes.get(key, ()))

    def enter(self, key: str, typed: Any) -> None:
        if typed != getattr(self._settings, key):
            # A slider's steps add up to values such as 0.6000000000000001.
            good, problems = check(self._lesson, {key: round(typed, 12) if isinstance(typed, float) else typed})
            self._complain(problems)
            self._settings.param.update(good)

    def _bound(
        self, key: str, widget: Any, shown: Callable[[Any], Any] = lambda value: value, typed: Any = lambda value: value
    ) -> Any:
        """`shown` turns the setting into the widget's value, and `typed` turns that back."""
        is_entering = False

        def from_widget(change: Any) -> None:
            nonlocal is_entering
            is_entering = True
            try:
                self.enter(key, typed(change.new))
            finally:
                is_entering = False

        def from_setting(change: Any) -> None:
            if not is_entering:  # An echo would pull a slider back from under the finger.
                widget.value = shown(change.new)

        widget.value = shown(getattr(self._settings, key))
        widget.param.watch(from_widget, "value")
        self._settings.param.watch(from_setting, key)
        return widget

    def _slider(self, key: str, parameter: Any) -> list[Any]:
        kind = pn.widgets.IntSlider if isinstance(parameter, param.Integer) else pn.widgets.FloatSlider
        (start, end), step = parameter.bounds, parameter.step or 1
        options = WIDE | {"margin": (0, 6), "format": "0[.][000000]"}
        return [self._bound(key, kind(label=parameter.label, start=start, end=end, step=step, **options))]

    def _menu(self, key: str, parameter: Any) -> list[Any]:
        menu = pn.widgets.Select(label=parameter.label, options=dict(parameter.get_range()), **WIDE)
        return [self._bound(key, menu)]

    def _cell(self, key: str, parameter: Any) -> list[Any]:
        return [self._bound(key, pn.widgets.TextInput(label=parameter.label, placeholder="row,column", **WIDE))]

    def _seed(self, key: str, parameter: Any) -> list[Any]:
        box = self._bound(key, pn.widgets.TextInput(label=parameter.label, width=110, margin=0), shown=str)
        return [
            row(
                box,
                button("New draw", lambda: self.enter(key, (getattr(self._settings, key) + 1) % 10**9), align="end"),
            )
        ]

    def _neighbours(self, key: str, parameter: Any) -> list[Any]:
        buttons = self._bound(
            key,
            pn.widgets.CheckButtonGroup(options=list(SIDES), color="primary", variant="outline", **WIDE),
            shown=lambda code: [side for side, digit in zip(SIDES, code, strict=True) if digit == "1"],
            typed=lambda active: "".join(str(int(side in active)) for side in SIDES),
        )
        return [_label(f"{parameter.label} (filled is active)"), buttons]

    def _stencil(self, key: str, parameter: Any) -> list[Any]:
        box = pn.widgets.TextAreaInput(label=parameter.label, rows=3, height=None, **WIDE)
        back = button("Back to topology and α", lambda: self.enter(key, ""))
        shown = ""

        def show(stand_in: str) -> None:
            nonlocal shown
            own = getattr(self._settings, key)
            if shown != (rows := (own or stand_in).replace("; ", "\n")):
                shown = box.value = rows
            back.visible = bool(own)

        box.param.watch(lambda change: self.enter(key, change.new) if change.new != shown else None, "value")
        self._stencils[key] = show
        return [box, back]

    def _painting(self, key: str, parameter: Any) -> list[Any]:
        brush = self.brushes.setdefault(key, Brush(self._settings, key))
        return [_label(parameter.label), row(button("Undo", brush.undo), button("Clear", brush.clear))]

    def _upload(self, key: str, parameter: Any) -> list[Any]:
        chooser = pn.widgets.FileInput(multiple=True, **WIDE)
        remove = button("Remove my files", lambda: setattr(self._settings, key, None))

        async def read(change: Any) -> None:
            if not change.new:
                return
            files = list(zip(chooser.filename, change.new, strict=True))
            try:
                value, problems = await asyncio.wrap_future(SLOW.submit(parameter.read, files)), []
            except Exception as failure:
                value, problems = getattr(self._settings, key), [explain(failure)]
            if chooser.value is change.new:  # Else newer files have been chosen.
                self._complain(problems)
                setattr(self._settings, key, value)
                chooser.clear()

        def offer_removal(*_: Any) -> None:
            remove.visible = getattr(self._settings, key) is not None

        offer_removal()
        self._settings.param.watch(offer_removal, key)
        chooser.param.watch(read, "value")
        return [_label(f"{parameter.label} (up to 7 MB)"), row(chooser, remove)]


def _label(text: str) -> pn.pane.HTML:
    return html(f'<div class="small">{escape(text)}</div>')
