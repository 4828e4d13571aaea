"""A run as the page reads it: one bit a site for masks, one byte for any other picture, and curves in full."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from lessons.kit.pictures import PROBABILITY, Picture, Scale
from lessons.kit.results import Run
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
    Texts,
    Timeline,
    Update,
)

# The names under which `page.js` keeps the parts of a page.
TARGETS = {
    "crosses": "{}.crosses",
    "outline": "{}.outline",
    "note": "{}.note",
    "number": "number:{}",
    "timeline": "timeline",
    "progress": "progress",
}


@dataclass(frozen=True)
class Batch:
    """Updates as JSON, in which each array is a reference into `payload`."""

    updates: str
    payload: bytes
    done: bool
    steps: int  # How far the stream has come.
    problem: str = ""

    @property
    def size(self) -> int:
        return len(self.updates) + len(self.payload)


def pack(run: Run, done: bool, steps: int, problem: str = "") -> Batch:
    payload = bytearray()

    def refer_to(array: np.ndarray | np.generic) -> Any:
        if isinstance(array, np.generic):
            return array.item()
        payload.extend(bytes(-len(payload) % 8))  # A typed array must start on a multiple of its item size.
        reference = {"dtype": array.dtype.name, "offset": len(payload), "length": array.size}
        payload.extend(array.tobytes())
        return reference

    entries = [
        {"target": TARGETS.get(each.slot, "{}").format(each.name), "appends": each.appends, **_content(run, each)}
        for each in run.updates
    ]
    return Batch(json.dumps(entries, default=refer_to, allow_nan=False), bytes(payload), done, steps, problem)


def picture_bytes(run: Run) -> int:
    """What the run's pictures will weigh once they are packed."""
    pictures = [each for each in run.updates if isinstance(each, Frames)]
    return sum(each.values.size // (1 if _scale(run, each) else 8) for each in pictures)


def _content(run: Run, update: Update) -> dict[str, Any]:
    match update:
        case Frames(values=values) if scale := _scale(run, update):
            return {"shape": values.shape[1:], "bytes": scale.levels(values)}
        case Frames(values=values):
            return {"shape": values.shape[1:], "bits": np.packbits(values.reshape(len(values), -1) != 0, axis=1)}
        case Outline(row=row, column=column):
            return {"row": row, "column": column}
        case Points(x=x, y=y, error=error, quotes=quotes):
            return {"x": x, "y": y, "error": error, "quotes": quotes}
        case PerFrame(y=y):
            return {"y": y}
        case Position(x=x):
            return {"at": x}
        case Heights(z=z, box=box):
            return {"box": box, "shape": z.shape, "bytes": PROBABILITY.levels(z)}
        case Axes(changes=changes):
            return dict(changes)
        case Note(text=text):
            return {"text": text}
        case Texts(texts=texts):
            return {"texts": texts}
        case Quote(layer=layer, index=index):
            return {"layer": layer, "index": index}
        case Timeline(frames=frames, noun=noun, names=names):
            return {"frames": frames, "noun": noun, "names": names}
        case Progress(fraction=fraction, text=text):
            return {"fraction": fraction, "text": text}
    raise TypeError(f"The page cannot show a {type(update).__name__}.")


def _scale(run: Run, frames: Frames) -> Scale | None:
    """None for frames of two values, which need one bit a site."""
    picture = run.lesson.figure(frames.name)
    assert isinstance(picture, Picture)
    return None if isinstance(frames, Crosses) or picture.scale.binary else picture.scale
