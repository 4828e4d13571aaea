"""What the readers of all formats hand on."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from numpy.typing import NDArray

from engine.calibration.mask_files.limits import Allowance

Content = bytes | bytearray

FIRST, LAST = 0, -1
STATED_AXIS = "stack_axis"  # A variable of this name settles the axis of the stacks beside it.


class Unusable(ValueError):
    """A sound file that we cannot use, as opposed to a library's complaint about a broken one."""


class Variable(NamedTuple):
    """A named array, which may or may not be a mask. None stands for text, an object and the like."""

    name: str
    values: NDArray[Any] | None


@dataclass(frozen=True)
class Masks:
    """A 0/1 stack (count, N1, N2), and the place in the files that it comes from."""

    place: str
    stack: NDArray[Any]
    is_picture: bool = False


@dataclass(frozen=True)
class Source:
    """A file, or a part of one. The allowance and the notes, as (place, remark), are shared by all."""

    place: str
    allowance: Allowance
    remarks: list[tuple[str, str]]

    def part(self, name: str) -> "Source":
        return Source(f"{self.place} {quoted(name)}", self.allowance, self.remarks)

    def note(self, remark: str) -> None:
        self.remarks.append((self.place, remark))

    def leave_out(self, reasons: Sequence[str], found_masks: bool) -> None:
        """Say which parts are not masks: in a note if others are, or else as the cause of a refusal."""
        if not found_masks:
            raise Unusable("the file holds no mask" + (f": {listed(reasons, 12)}" if reasons else ""))
        if reasons:
            self.note(f"left out {listed(reasons, 12)}")


Found = Iterator[Masks]


def natural_order(name: str) -> list[str | int]:
    """A sorting key under which mask2 comes before mask10."""
    pieces = re.split(r"([0-9]{1,30})", name.casefold())
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)]


def unnumbered(name: str) -> str:
    return re.sub(r"[0-9]+", "", name)


def quoted(name: str) -> str:
    return repr(name if len(name) <= 60 else "…" + name[-59:])


def listed(items: Sequence[str], most: int = 4) -> str:
    """
    >>> listed(["a", "b", "c"], most=2)
    'a, b and 1 more'
    """
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest


def sized(shape: Sequence[int]) -> str:
    return " × ".join(map(str, shape))
