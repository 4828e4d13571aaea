"""Presets, "try this" steps and reset. Each sets the controls, and a note by its demo says what to look for."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import panel as pn
import param

from lessons.kit.lesson import Lesson
from lessons.kit.links import Link
from lessons.kit.notes import Preset
from lessons.kit.painting import Painting
from lessons.kit.view.layout import button
from lessons.kit.view.wording import Wording


class Presets:
    def __init__(self, lesson: Lesson, link: Link, settings: param.Parameterized, words: Wording) -> None:
        self.guides = {demo: words.pane(visible=False) for demo in lesson.demos}
        self._settings, self._words = settings, words
        self._start = {key: link.values[key] for key in lesson.linkable}
        self._lesson, self._hidden = lesson, link.hidden
        self._paintings = [key for key, each in lesson.linkable.items() if isinstance(each, Painting)]
        self._buttons: list[tuple[pn.widgets.Button, Preset]] = []
        settings.param.watch(self._hide_guides, list(lesson.parameters))

    def button(self, preset: Preset) -> pn.widgets.Button:
        self._buttons.append((made := button(preset.label, lambda: self._apply(preset)), preset))
        return made

    def reset(self) -> None:
        """A painting is the student's work: only the instructor's own painting replaces it."""
        self._set({key: value for key, value in self._start.items() if key not in self._paintings or value})

    def disable_those_that_set(self, keys: Sequence[str]) -> None:
        for made, preset in self._buttons:
            made.disabled = any(key in preset.set for key in keys)

    def _apply(self, preset: Preset) -> None:
        """A note was written for the lesson's defaults, with the preset's changes."""
        meant = {key: value for key, value in self._lesson.defaults.items() if key not in self._paintings} | dict(
            preset.set
        )
        self._set({key: value for key, value in meant.items() if key not in self._hidden})
        note = f"<strong>{escape(preset.label)}.</strong> {self._words.line(preset.text)}"
        now = self._settings.param.values()
        if any(now[key] != meant.get(key) for key in self._lesson.parameters if key not in self._paintings):
            note += " <em>With your files or hidden values, the result may differ from this note.</em>"
        self._words.write(self.guides[preset.demo], f'<p class="message guide" role="status">{note}</p>')
        self.guides[preset.demo].visible = True

    def _set(self, values: Mapping[str, Any]) -> None:
        self._hide_guides()
        self._settings.param.update(dict(values))

    def _hide_guides(self, *changes: Any) -> None:
        """A note stays while the student paints, since it would move the picture from under the brush."""
        if not changes or any(change.name not in self._paintings for change in changes):
            for guide in self.guides.values():
                guide.visible = False
