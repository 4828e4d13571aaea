"""What goes into a figure's file, whatever its format."""

import operator
from collections.abc import Collection
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from lessons.kit.charts import Chart, Layer
from lessons.kit.files import wording
from lessons.kit.lesson import Lesson, call
from lessons.kit.links import names_in
from lessons.kit.maths import NUMBER
from lessons.kit.results import Run
from lessons.kit.updates import Heights, Points, Position
from lessons.kit.values import find_key


class Contents:
    """One figure of a run, at one frame, without what a hidden setting withholds."""

    def __init__(
        self,
        run: Run,
        name: str,
        frame: int | None = None,
        hide: str | Collection[str] = (),
        title: str | None = None,
        reported: Collection[str] = (),
    ) -> None:
        self.run, self.figure = run, run.figure(name)
        self.title = self.figure.title if title is None else title
        frame = run.frame if frame is None else frame
        self.is_paused = frame is not None
        self.frame = _frame(-1 if frame is None else frame, run.timeline.frames)
        self.hidden = sorted({*run.hidden, *_keys(run.lesson, hide)})
        self.reported = [*run.lesson.reported, *reported]

    @property
    def layers(self) -> list[Layer]:
        return list(self.figure.without(self.hidden).layers) if isinstance(self.figure, Chart) else []

    @cached_property
    def filled(self) -> list[tuple[Layer, Points | Position | Heights]]:
        return [(layer, shown) for layer in self.layers if (shown := self.run.layer(layer.name))]

    @property
    def is_moving(self) -> bool:
        """Whether the player changes the figure, beyond its texts."""
        figure = self.figure
        changes = figure.by_frame if isinstance(figure, Chart) else len(self.run.frames(figure.name)) > 1
        return changes and self.run.timeline.frames > 1

    @property
    def is_complete(self) -> bool:
        """Whether every part that the figure declares has been given its values."""
        run, figure = self.run, self.figure
        if isinstance(figure, Chart):
            has_parts = len(self.filled) == len(self.layers)
        else:
            has_parts = len(run.frames(figure.name)) > 0 and (
                not figure.crosses_mean or len(run.crosses(figure.name)) > 0
            )
        texts = " ".join([self.title, *(layer.label for layer in self.layers)])
        return has_parts and all(self._texts(name) for name in (*NUMBER.findall(texts), *self.reported))

    def numbers(self, frame: int) -> wording.Numbers:
        def text(name: str) -> str:
            texts = self._texts(name) or ["…"]
            return texts[min(frame, len(texts) - 1)]

        return text

    def plain(self, text: str) -> str:
        return wording.plain(text, self.numbers(self.frame))

    @cached_property
    def settings(self) -> dict[str, Any]:
        """As in the page's downloads, one is None if it has no effect or would give a withheld layer away."""
        lesson = self.run.lesson
        blank = {*lesson.secrets(self.hidden), *call(lesson.unused, self.run.state)}
        return {key: None if key in blank else value for key, value in self.run.settings.items()}

    @property
    def report(self) -> dict[str, str]:
        return {name: self.numbers(self.frame)(name) for name in self.reported}

    @property
    def description(self) -> str:
        """The link that shows this figure, and then the lesson's own account of its data."""
        layout = {"frame": self.frame if self.is_paused else None, "hide": ",".join(self.hidden) or None}
        query = urlencode({key: value for key, value in (self.settings | layout).items() if value is not None})
        return "\n".join([f"{self.run.lesson.slug}?{query}", *(f"{key}: {text}" for key, text in self.report.items())])

    def _texts(self, name: str) -> list[str]:
        return self.run.texts(name) or ([self._facts[name]] if name in self._facts else [])

    @cached_property
    def _facts(self) -> dict[str, str]:
        return dict(self.run.lesson.facts())


def _frame(frame: Any, count: int) -> int:
    try:
        return range(count)[operator.index(frame)]
    except (TypeError, IndexError):
        choices = f"Its frames are 0 to {count - 1}" if count > 1 else "Its only frame is 0"
        raise ValueError(f"This run has no frame {frame!r}. {choices}.") from None


def _keys(lesson: Lesson, hide: str | Collection[str]) -> list[str]:
    keys = []
    for name in names_in(hide) if isinstance(hide, str) else hide:
        if (key := find_key(lesson, name)) is None:
            raise ValueError(f"There is no setting {name!r} to hide. The settings are {', '.join(lesson.linkable)}.")
        keys.append(key)
    return keys
