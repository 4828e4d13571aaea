"""What a lesson tells the page. Each update names a target on the page and carries its new content."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from lessons.kit.formats import true_minus


@dataclass(frozen=True)
class Update:
    target: str
    content: dict[str, Any]
    appends: bool = False  # True adds to what the run has sent to this target; False replaces it.


Step = Sequence[Update]  # Updates that reach the screen together.
Steps = Iterator[Step]


def timeline(frames: int, noun: str = "Sweep", names: Sequence[str] = ()) -> Update:
    """Tell the player how many frames are coming, and what to call them."""
    return Update("timeline", {"frames": frames, "noun": noun, "names": list(names)})


def numbers(**texts: str | Sequence[str]) -> list[Update]:
    """Fill each `{{name}}` in the text. A list holds one text per frame, and follows the player."""
    return [
        Update(f"number:{name}", {"texts": [true_minus(text)]})
        if isinstance(text, str)
        else Update(f"number:{name}", {"texts": [true_minus(each) for each in text]}, appends=True)
        for name, text in texts.items()
    ]


def progress(done: float, total: float, text: str) -> Update:
    """Move the progress bar of the demo that has one."""
    return Update("progress", {"fraction": done / total, "text": text})
