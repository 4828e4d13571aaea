"""Settings that several lessons share, so that a symbol has one name, key and range everywhere.

A `param.Number` or `param.Integer` becomes a slider, and a `param.Selector` a menu. The classes below
become the other kinds of control.
"""

from collections.abc import Callable, Sequence
from typing import Any

import param

LONGEST_SIDE = 256
REGIONS = {"Disc": "disc", "Blockage edge": "edge", "Two clusters": "clusters"}


class Seed(param.Integer):
    """A box and a "new draw" button."""

    def __init__(self, default: int = 1, **options: Any) -> None:
        doc = "The same seed gives the same random draw."
        super().__init__(default=default, bounds=(0, 999_999_999), label="Seed", doc=doc, **options)


class Coded(param.String):
    """A setting that the student makes by pointing, and that a link holds as a short code."""

    kind = ""
    pattern = ""
    allowed = ""
    stand_in: Any = None  # A function of other settings: what the control shows while this one is empty.

    def __init__(self, default: str = "", **options: Any) -> None:
        super().__init__(default=default, regex=self.pattern, **options)

    def clean(self, text: str) -> str:
        """The code for what was typed. A Refusal says why there is none."""
        return text


class Neighbours(Coded):
    """Four buttons round an antenna: above, left, right and below."""

    kind = "neighbours"
    pattern = r"\A[01]{4}\Z"
    allowed = "four digits, each 0 or 1"


class Cell(Coded):
    """A cell picked in a picture, counted from 1. Empty leaves the choice to the lesson."""

    kind = "cell"
    pattern = r"\A([1-9][0-9]{0,2},[1-9][0-9]{0,2})?\Z"
    allowed = "a row and a column, such as 12,20"


class Upload(param.Parameter):
    """A file chooser. `read` turns (name, bytes) pairs into the value, which no link ever holds."""

    __slots__ = ["limit", "read"]

    def __init__(self, read: Callable[[Sequence[tuple[str, bytes]]], Any], limit: int, **options: Any) -> None:
        super().__init__(default=None, **options)
        self.read, self.limit = read, limit


def kind_of(parameter: param.Parameter) -> str | None:
    """The control that the page builds for a setting."""
    if isinstance(parameter, Coded):
        return parameter.kind
    kinds = {Seed: "seed", Upload: "upload", param.Selector: "menu", param.Number: "slider"}
    return next((kind for base, kind in kinds.items() if isinstance(parameter, base)), None)


def neighbour_sum(neighbours: str) -> int:
    return 2 * neighbours.count("1") - len(neighbours)


def rows(default: int = 32, longest: int = LONGEST_SIDE) -> Any:
    return param.Integer(default, bounds=(1, longest), label="Rows N₁", doc="The height of the lattice.")


def columns(default: int = 32, longest: int = LONGEST_SIDE) -> Any:
    return param.Integer(default, bounds=(1, longest), label="Columns N₂", doc="The width of the lattice.")


def coupling(default: float, label: str = "Coupling J") -> Any:
    doc = "How strongly neighbours prefer to agree."
    return param.Number(default, bounds=(0, 2), step=0.01, label=label, doc=doc)


def field(default: float, label: str = "Field h") -> Any:
    doc = "The bias of every antenna: positive towards active, negative towards hidden."
    return param.Number(default, bounds=(-1, 1), step=0.01, label=label, doc=doc)


def snr_db(default: float = 0.0) -> Any:
    doc = "Signal power over noise power, in decibels."
    return param.Number(default, bounds=(-20, 20), step=0.5, label="SNR (dB)", doc=doc)


def sweeps(default: int, most: int) -> Any:
    return param.Integer(default, bounds=(1, most), label="Sweeps", doc="One sweep updates every site once.")


def fraction(default: float = 0.3) -> Any:
    doc = "The share of the antennas that see the user."
    return param.Number(default, bounds=(0, 1), step=0.01, label="Region fraction", doc=doc)


def topology() -> Any:
    return menu("Topology", {"Hexagonal (Wyner)": "hex", "Square (ISI)": "isi"}, "Who interferes with whom.")


def alpha(default: float = 0.5) -> Any:
    doc = "How much of each neighbour's symbol leaks into a sample."
    return param.Number(default, bounds=(-1, 1), step=0.05, label="Interference α", doc=doc)


def size(default: int, smallest: int, largest: int) -> Any:
    return param.Integer(default, bounds=(smallest, largest), label="Size N", doc="The lattice is N × N.")


def realisations(default: int, most: int) -> Any:
    doc = "How many random lattices are averaged."
    return param.Integer(default, bounds=(10, most), step=10, label="Realisations", doc=doc)


def menu(label: str, choices: dict[str, str], doc: str = "") -> Any:
    """`choices` maps what the student reads to what a link holds. The first is the default."""
    return param.Selector(objects=choices, label=label, doc=doc)
