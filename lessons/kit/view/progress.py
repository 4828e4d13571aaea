"""How far the studies have come, with a button that stops or resumes them."""

from html import escape

import panel as pn

from lessons.kit.updates import Progress
from lessons.kit.view.computing import Computation
from lessons.kit.view.layout import button, html, row


class ProgressView:
    def __init__(self, computation: Computation) -> None:
        self._computation = computation
        self._bar = pn.indicators.Progress(value=0, max=100, bar_color="primary", width=110, margin=0, align="center")
        self._text = html(styles={"flex": "1 1 100px"})
        self._button = button("Stop", computation.stop_or_resume)
        self.layout = row(self._bar, self._text, self._button, margin=(8, 0, 0, 0))

    def draw(self, progress: Progress) -> None:
        is_left, is_stopped = self._computation.has_studies_left, self._computation.is_stopped
        self._bar.value = min(round(100 * progress.fraction), 100) if is_left else 100
        text = progress.text or ("The slow charts are not complete yet." if is_left else "All is computed.")
        self._text.object = f'<div class="small">{escape(text)}</div>'
        self._button.param.update(label="Resume" if is_stopped and is_left else "Stop", disabled=not is_left)
