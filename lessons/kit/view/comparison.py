"""Any stacks of frames side by side, with their differences."""

from collections.abc import Mapping
from html import escape
from typing import Any

import numpy as np
import panel as pn
import param
from numpy.typing import ArrayLike, NDArray

from lessons.kit.formats import significant, true_minus
from lessons.kit.pictures import DIVERGING, PROBABILITY, TWO_TONES, Scale
from lessons.kit.plots import at_frame, prepare_notebook
from lessons.kit.updates import Timeline
from lessons.kit.view.figure import drawing, side_by_side
from lessons.kit.view.layout import column, html
from lessons.kit.view.picture import PictureView
from lessons.kit.view.player import Player

ROUNDING = 1e-9  # A smaller difference is the arithmetic's.

Stack = NDArray[np.float64]


class Comparison(pn.viewable.Viewer):
    frame = param.Integer(0, doc="The frame that is shown.")
    differences = param.Dict({}, constant=True, doc="The first stack less each other one, by the other's name.")

    def __init__(self, given: Mapping[str, ArrayLike]) -> None:
        stacks = _matching({name: _as_stack(name, values) for name, values in given.items()})
        notes = _spins_as_bits(stacks)
        first, *others = stacks
        count = max(map(len, stacks.values()))
        differences = {name: _padded(stacks[first], count) - _padded(stacks[name], count) for name in others}
        super().__init__(differences=differences)
        prepare_notebook()

        shared = _scale(list(stacks.values()))
        self._shown = [_pictured(name, stack, shared) for name, stack in stacks.items()]
        for name, difference in differences.items():
            limit = max(_largest(difference), 1000 * ROUNDING) if _largest(difference) > ROUNDING else 1
            self._shown.append(_pictured(f"{first} − {name}", difference, _between(-limit, limit)))
            notes.append(_verdict(first, name, difference))
        for name, stack in stacks.items():
            if 1 < len(stack) < count:
                notes.append(f"{name} ends at frame {len(stack) - 1}, and keeps that frame from there on.")
            if not np.isfinite(stack).all():
                notes.append(f"{name} holds values that are not finite. They are magenta.")

        self._player = Player()
        self._player.widget.link(self, value="frame", bidirectional=True)
        self._player.follow(Timeline("", count, "Frame"))
        self.param.frame.bounds = (0, count - 1)
        self.summary = " ".join(notes)
        pictures = side_by_side([picture for picture, _ in self._shown])
        self._layout = column(pictures, self._player.layout, html(f"<p>{escape(self.summary)}</p>"), max_width=1100)
        self._draw()

    def __panel__(self) -> pn.Column:
        return self._layout

    @param.depends("frame", watch=True)
    def _draw(self) -> None:
        with drawing([picture for picture, _ in self._shown]):
            for picture, stack in self._shown:
                values = at_frame(stack, self.frame)
                picture.draw(np.where(np.isfinite(values), values, np.nan))


def _as_stack(name: str, values: ArrayLike) -> Stack:
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"The frames of {name} are not all of one shape.") from None
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers or booleans, not {array.dtype.name} values.")
    if not 1 <= array.ndim <= 3 or not array.size:
        raise ValueError(
            f"{name} has the shape {array.shape}. It must be a stack (frames, N1, N2), a frame (N1, N2) or a row (N,)."
        )
    return np.array(array, float, ndmin=3)


def _matching(stacks: dict[str, Stack]) -> dict[str, Stack]:
    if not stacks:
        raise ValueError("There is nothing to play. Name each stack, as in play(mine=a, engine=b).")
    if len({stack.shape[1:] for stack in stacks.values()}) > 1:
        sizes = ", ".join(f"{name} has {stack.shape[1]} × {stack.shape[2]}" for name, stack in stacks.items())
        raise ValueError(f"The frames must be of one size, but {sizes}. A stack's shape is (frames, N1, N2).")
    return stacks


def _holds_only(stack: Stack, *values: float) -> bool:
    return bool(np.isin(stack, values).all())


def _spins_as_bits(stacks: dict[str, Stack]) -> list[str]:
    """Spins of ±1 beside masks of 0 and 1 mean the same two states. Converts them in place, and says so."""
    spins = [name for name, stack in stacks.items() if _holds_only(stack, -1, 1) and stack.min() < 0]
    if not any(_holds_only(stack, 0, 1) and stack.min() == 0 for stack in stacks.values()):
        return []
    for name in spins:
        stacks[name] = (stacks[name] + 1) / 2
    return [f"The spins of {name} are compared as a mask, with 0 for −1." for name in spins]


def _padded(stack: Stack, count: int) -> Stack:
    return stack[np.minimum(np.arange(count), len(stack) - 1)]


def _largest(stack: Stack) -> float:
    return float(np.abs(stack).max(initial=0, where=np.isfinite(stack)))


def _scale(stacks: list[Stack]) -> Scale:
    """One for all the stacks and all their frames, so that equal colours mean equal values."""
    for low in (0, -1):
        if all(_holds_only(stack, low, 1) for stack in stacks):
            return Scale(low, 1, (true_minus(str(low)), "1"), TWO_TONES, binary=True)
    high = max(map(_largest, stacks))
    if any((stack < -ROUNDING).any() for stack in stacks):
        return _between(-high or -1, high or 1)
    return PROBABILITY if high <= 1 + ROUNDING else _between(0, high)


def _between(low: float, high: float) -> Scale:
    ends = true_minus(significant(low, 2)), significant(high, 2)
    return Scale(low, high, ends, DIVERGING) if low < 0 else Scale(low, high, ends)


def _pictured(title: str, stack: Stack, scale: Scale) -> tuple[PictureView, Stack]:
    picture = PictureView(scale)
    picture.label(escape(title), picture.key)
    return picture, stack


def _verdict(first: str, other: str, difference: Stack) -> str:
    differs: NDArray[Any] = ~(np.abs(difference) <= ROUNDING)
    if not differs.any():
        return f"{first} and {other} agree in every frame{', up to rounding' if difference.any() else ''}."
    frame, row, column = np.unravel_index(differs.argmax(), differs.shape)
    verdict = f"{first} and {other} first differ in frame {frame}, at row {row + 1}, column {column + 1}."
    largest = _largest(difference)
    return verdict + (f" Their largest difference is {significant(largest, 2)}." if largest > ROUNDING else "")
