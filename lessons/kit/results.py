"""The one reducer: it folds a lesson's updates into a `Run`, which every view of the lesson reads."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from lessons.kit.charts import Chart
from lessons.kit.lesson import Figure, Lesson, Stream, call
from lessons.kit.pictures import Picture
from lessons.kit.updates import (
    Axes,
    Crosses,
    Frames,
    Heights,
    Note,
    Outline,
    PerFrame,
    Points,
    Position,
    Progress,
    Quote,
    Step,
    Texts,
    Timeline,
    Update,
)

Kind = TypeVar("Kind", bound=Update)


class Run:
    """What a lesson has computed for one choice of its settings."""

    def __init__(
        self, lesson: Lesson, state: Mapping[str, Any], hidden: Collection[str] = (), frame: int | None = None
    ) -> None:
        """`hidden` and `frame` are a link's: the settings that its figures withhold, and where it is paused."""
        self.lesson, self.state, self.hidden, self.frame = lesson, state, hidden, frame
        self._held: dict[tuple[str, str], list[Update]] = {}

    def fold(self, step: Step) -> None:
        for update in step:
            if not isinstance(update, Update):
                raise TypeError("A stream must yield a flat list of updates. Is the * before numbers(...) missing?")
            if update.appends:
                self._held.setdefault((update.slot, update.name), []).append(update)
            else:
                self._held[update.slot, update.name] = [update]

    def follow(self, streams: Iterable[Stream]) -> Iterator[Step]:
        """Run the streams one after another, and yield each step once it is folded in."""
        for stream in streams:
            for step in call(stream, self.state):
                self.fold(step)
                yield step

    @property
    def updates(self) -> list[Update]:
        """All that no later update has replaced. Folded into an empty run, they give this one."""
        return [update for pieces in self._held.values() for update in pieces]

    @property
    def settings(self) -> dict[str, Any]:
        return {key: self.state[key] for key in self.lesson.linkable}

    @property
    def timeline(self) -> Timeline:
        return self._last(Timeline) or Timeline("")

    @property
    def progress(self) -> Progress:
        return self._last(Progress) or Progress("")

    def figure(self, name: str) -> Figure:
        """A picture, or a chart with the axes of this run and no layer that gives a hidden setting away."""
        figure, axes = self.lesson.figure(name), self._last(Axes, name)
        if isinstance(figure, Picture):
            return figure
        return replace(figure.without(self.hidden), **(axes.changes if axes else {}))

    def frames(self, picture: str) -> NDArray[Any]:
        """An array (frames, N1, N2) at full precision. It is empty until the first frame arrives."""
        if not isinstance(self.figure(picture), Picture):
            raise ValueError(f"{picture!r} is a chart, and has no frames. Its numbers are in curves({picture!r}).")
        return self._stack(Frames, picture)

    def crosses(self, picture: str) -> NDArray[np.bool_]:
        return self._stack(Crosses, picture).astype(bool, copy=False)

    def outline(self, picture: str) -> Outline | None:
        return self._last(Outline, picture)

    def layer(self, name: str) -> Points | Position | Heights | None:
        """What one layer of a chart shows, if anything."""
        if pieces := self._pieces(PerFrame, name):
            y = np.concatenate([piece.y for piece in pieces])
            return Points(name, np.arange(len(y), dtype=float), y)
        return self._last(Points, name) or self._last(Position, name) or self._last(Heights, name)

    def curves(self, chart: str) -> dict[str, Points]:
        """The `x`, `y` and `error` of each curve that the chart shows, by the name of its layer."""
        figure = self.figure(chart)
        if not isinstance(figure, Chart):
            raise ValueError(f"{chart!r} is a picture, and has no curves. Its numbers are in frames({chart!r}).")
        return {each.name: shown for each in figure.layers if isinstance(shown := self.layer(each.name), Points)}

    def note(self, chart: str) -> str:
        return note.text if (note := self._last(Note, chart)) else ""

    def texts(self, number: str) -> list[str]:
        """A live number's text in each frame, or its one text."""
        if quote := self._last(Quote, number):
            points = self._last(Points, quote.layer)
            text = points.quotes[quote.index] if points and points.quotes else None
            return [text] if text else []
        return [text for piece in self._pieces(Texts, number) for text in piece.texts]

    def numbers_at(self, frame: int) -> dict[str, str]:
        """The live numbers as the page prints them at one frame."""
        every = {name: self.texts(name) for slot, name in self._held if slot == Texts.slot}
        return {name: texts[min(frame, len(texts) - 1)] for name, texts in every.items() if texts}

    @property
    def numbers(self) -> dict[str, str]:
        return self.numbers_at(-1 if self.frame is None else self.frame)

    def plot(self, name: str) -> Any:
        """One figure for HoloViews: a HoloMap of a picture's frames, or an Overlay of a chart's layers."""
        from lessons.kit.plots import plot

        return plot(self, name)

    def save(self, name: str, path: str | PathLike[str], **options: Any) -> Path:
        """Write one figure as .gif, .svg, .pdf, .png or .csv."""
        from lessons.kit.files import save

        return save(self, name, path, **options)

    def __repr__(self) -> str:
        settings = ", ".join(f"{key}={value!r}" for key, value in self.settings.items())
        return f"<Run of {self.lesson.slug} ({settings}): {', '.join(each.name for each in self.lesson.figures)}>"

    def _pieces(self, kind: type[Kind], name: str) -> list[Kind]:
        return [piece for piece in self._held.get((kind.slot, name), []) if isinstance(piece, kind)]

    def _last(self, kind: type[Kind], name: str = "") -> Kind | None:
        return next(reversed(self._pieces(kind, name)), None)

    def _stack(self, kind: type[Frames], name: str) -> NDArray[Any]:
        pieces = self._pieces(kind, name)
        if len(pieces) > 1:  # Joined once, however often they are read.
            pieces = [replace(pieces[0], values=np.concatenate([piece.values for piece in pieces]))]
            self._held[kind.slot, name] = [*pieces]
        return pieces[0].values if pieces else np.empty((0, 0, 0))
