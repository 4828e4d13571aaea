"""Three drawings of a channel: who interferes with whom, its graph, and GBP's windows."""

from collections.abc import Iterable
from itertools import product

import numpy as np
from numpy.typing import NDArray

import engine
from lessons.kit import Steps, Update, numbers
from lessons.kit.charts import BLUE, GREY, ORANGE, Dots, Layer, Line, Shapes, diagram

Points = NDArray[np.complexfloating]  # Positions as x + iy.

SITES = list(product(range(-2, 3), repeat=2))
WINDOW_CENTRES = list(product(range(-1, 2), repeat=2))

cells = Shapes("cells", "", GREY)
interferers = Shapes("interferers", r"weight $\alpha$", ORANGE, "dashed")
own = Shapes("own", "weight 1")
arrows = Line("arrows", "", ORANGE)
pattern = diagram(
    "pattern",
    "What one sample hears",
    "One cell, and the {{interferers}} around it that leak into it.",
    (cells, interferers, own, arrows),
    2.7,
)

near = Line("near", "neighbours")
far = Line("far", "share a sample", ORANGE, "dashed")
symbols = Dots("symbols", "", GREY, size=9)
graph = diagram(
    "graph",
    "One symbol's couplings",
    "One symbol is coupled to {{coupled}} others.",
    (far, near, symbols),
    2.7,
)

window_shape = Shapes("window_shape", "this window", BLUE)
next_shape = Shapes("next_shape", "the next", ORANGE, "dashed")
grid = Dots("grid", "", GREY, size=9)
windows = diagram(
    "windows",
    "The sliding window",
    "Window {{window}} of 9 on a 5 × 5 lattice.",
    (next_shape, window_shape, grid),
    2.7,
)


def structure(topology: str, alpha: float) -> Steps:
    channel = engine.Channel(topology, alpha)
    # Shifting each row by half a cell turns the lattice into a honeycomb.
    row_step, corners = (0.5 - 0.75**0.5 * 1j, 6) if topology == "hex" else (-1j, 4)
    outline = np.exp(1j * np.pi * (2 * np.arange(corners + 1) + 1) / corners) / (2 * np.cos(np.pi / corners))
    place = {
        (row, column): column + row * row_step for row, column in SITES if topology != "hex" or abs(row + column) <= 2
    }
    neighbours = [place[row, column] for row, column in channel.neighbours]
    heard = neighbours if alpha else []
    couplings = channel.pairwise_couplings()
    coupled = [at for (row, column), at in place.items() if at and abs(couplings[row + 2, column + 2]) > 1e-9]
    bow = np.linspace(0, 1, 12) + 0.14j * np.sin(np.linspace(0, np.pi, 12))  # Clears the symbol in between.
    arrow = np.array([0.9, 0.3, 0.45 + 0.1j, 0.3, 0.45 - 0.1j])
    yield [
        _draw(cells, (at + outline for at in place.values() if at and at not in heard)),
        _draw(interferers, (at + outline for at in heard)),
        _draw(own, [outline]),
        _draw(arrows, (at * arrow for at in heard)),
        _draw(near, (np.array([0, at]) for at in coupled if at in neighbours)),
        _draw(far, (at * (bow if abs(at) > 1.9 else bow.real) for at in coupled if at not in neighbours)),
        _draw(symbols, [np.array(list(place.values()))]),
        *numbers(interferers=str(len(heard)), coupled=str(len(coupled))),
    ]


def sliding(window: int) -> Steps:
    square = np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j, 1 + 1j])
    centres = [column - 1j * row for row, column in WINDOW_CENTRES]
    yield [
        _draw(grid, [np.array([column - 1j * row for row, column in SITES])]),
        _draw(window_shape, [centres[window - 1] + 1.42 * square]),
        _draw(next_shape, (centre + 1.3 * square for centre in centres[window : window + 1])),
        *numbers(window=str(window)),
    ]


def _draw(layer: Layer, strokes: Iterable[Points]) -> Update:
    points = np.array([point for stroke in strokes for point in (*stroke, complex(np.nan, np.nan))], complex)
    return layer.points(points.real, points.imag)
