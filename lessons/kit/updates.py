"""What a stream yields. Each update names the part of the lesson that it is for, and holds real values.

A lesson makes them through its figures (`picture.frames(...)`, `layer.points(...)`) and the functions at the end.
`Run` folds them into one result.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from lessons.kit.formats import true_minus

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Update:
    """It replaces what the run holds for the same `slot` and `name`, or adds to that if it `appends`."""

    slot: ClassVar[str]
    name: str

    @property
    def appends(self) -> bool:
        return False


@dataclass(frozen=True, eq=False)
class Frames(Update):
    slot = "picture"
    values: NDArray[Any]  # (frames, N1, N2)
    is_still: bool = False

    @property
    def appends(self) -> bool:
        return not self.is_still


class Crosses(Frames):
    """The marked cells of each frame."""

    slot = "crosses"


@dataclass(frozen=True, eq=False)
class Outline(Update):
    slot = "outline"
    row: int
    column: int


@dataclass(frozen=True, eq=False)
class Points(Update):
    slot = "layer"
    x: Floats
    y: Floats
    error: Floats | None = None  # One standard error.
    quotes: Sequence[str | None] = ()  # Each point as the text would give it.


@dataclass(frozen=True, eq=False)
class PerFrame(Update):
    slot = "layer"
    y: Floats

    @property
    def appends(self) -> bool:
        return True


@dataclass(frozen=True, eq=False)
class Position(Update):
    """Where a rule stands."""

    slot = "layer"
    x: float


@dataclass(frozen=True, eq=False)
class Heights(Update):
    """`z[j, i]` belongs to `(x[i], y[j])`, and lies between 0 and 1."""

    slot = "layer"
    x: Floats
    y: Floats
    z: Floats

    @property
    def box(self) -> dict[str, float]:
        """The corner and the size of the image, under Bokeh's names."""
        dx, dy = self.x[1] - self.x[0], self.y[1] - self.y[0]
        return {"x": self.x[0] - dx / 2, "y": self.y[0] - dy / 2, "dw": dx * len(self.x), "dh": dy * len(self.y)}


@dataclass(frozen=True, eq=False)
class Axes(Update):
    slot = "axes"
    changes: Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Note(Update):
    """Why a chart has nothing to show."""

    slot = "note"
    text: str


@dataclass(frozen=True, eq=False)
class Texts(Update):
    slot = "number"
    texts: Sequence[str]
    per_frame: bool

    @property
    def appends(self) -> bool:
        return self.per_frame


@dataclass(frozen=True, eq=False)
class Quote(Update):
    """A live number that is one of the `quotes` of a layer."""

    slot = "number"
    layer: str
    index: int


@dataclass(frozen=True, eq=False)
class Timeline(Update):
    slot = "timeline"
    frames: int = 1
    noun: str = ""
    names: Sequence[str] = ()

    def label(self, frame: int) -> str:
        return self.names[frame] if frame < len(self.names) else f"{self.noun} {frame} of {self.frames - 1}"


@dataclass(frozen=True, eq=False)
class Progress(Update):
    slot = "progress"
    fraction: float = 0.0
    text: str = ""


Step = Sequence[Update]  # Updates that reach the screen together.
Steps = Iterator[Step]


def timeline(frames: int, noun: str = "Sweep", names: Sequence[str] = ()) -> Update:
    """Tell the player how many frames are coming, and what to call them."""
    return Timeline("", frames, noun, list(names))


def numbers(**texts: str | Sequence[str]) -> list[Update]:
    """Fill each `{{name}}` in the text. A list holds one text per frame, and follows the player."""
    return [
        Texts(name, [true_minus(text)], per_frame=False)
        if isinstance(text, str)
        else Texts(name, [true_minus(each) for each in text], per_frame=True)
        for name, text in texts.items()
    ]


def progress(done: float, total: float, text: str) -> Update:
    """Move the progress bar of the demo that has one."""
    return Progress("", done / total, text)
