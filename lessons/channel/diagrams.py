"""Drawings of a channel: who interferes with whom, its two graphs, and GBP's windows."""

import math
from collections.abc import Iterable
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from lessons.kit import Steps, Update, numbers
from lessons.kit.charts import BLUE, GREEN, GREY, ORANGE, Dots, Layer, Line, Shapes, diagram
from lessons.kit.formats import counted
from lessons.kit.stencils import Taps

Points = NDArray[np.complexfloating]  # Positions as x + iy.
Site = tuple[int, int]

SITES = list(product(range(-2, 3), repeat=2))
WINDOW_CENTRES = list(product(range(-1, 2), repeat=2))

cells = Shapes("cells", "", GREY)
interferers = Shapes("interferers", "leaks in", ORANGE, "dashed")
own = Shapes("own", "its own site")
arrows = Line("arrows", "", ORANGE)
pattern = diagram(
    "pattern",
    "What one sample hears",
    "One cell, and the {{interferers}} whose symbols its sample hears.",
    (cells, interferers, own, arrows),
    2.7,
)

near = Line("near", "neighbours")
far = Line("far", "share a sample", ORANGE, "dashed")
symbols = Dots("symbols", "", GREY, size=9)
graph = diagram(
    "graph",
    "One symbol's couplings",
    "One symbol is coupled to {{coupled}}.",
    (far, near, symbols),
    2.7,
)

own_links = Line("own_links", "one sample's links")
next_links = Line("next_links", "the next one's", ORANGE, "dashed")
linked_symbols = Dots("linked_symbols", "symbol", GREY, size=12)
pairwise_graph = diagram(
    "pairwise_graph",
    "Pairwise graph",
    "One sample joins its {{heard}} in pairs, with {{links}} that form {{triangles}}.",
    (own_links, next_links, linked_symbols),
    1.85,
)

own_spokes = Line("own_spokes", "one sample's links")
next_spokes = Line("next_spokes", "the next one's", ORANGE, "dashed")
heard_symbols = Dots("heard_symbols", "symbol", GREY, size=12)
samples = Dots("samples", "sample", GREEN, marker="square", size=14)
factor_graph = diagram(
    "factor_graph",
    "Factor graph",
    "One sample is a square, joined to its {{heard}} with no loop. It shares {{shared}} with the next sample.",
    (own_spokes, next_spokes, heard_symbols, samples),
    1.85,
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


def structure(taps: Taps) -> Steps:
    channel, place = taps.channel(), _places(taps)
    corners = 6 if _is_honeycomb(taps) else 4
    outline = np.exp(1j * np.pi * (2 * np.arange(corners + 1) + 1) / corners) / (2 * np.cos(np.pi / corners))
    heard = [place[site] for site in _heard_by((0, 0), taps) if site != (0, 0)]
    couplings = channel.pairwise_couplings()
    coupled = [site for site, at in place.items() if at and abs(couplings[site[0] + 2, site[1] + 2]) > 1e-9]
    adjacent = [site for site in coupled if abs(place[site]) < 1.1]
    arrow = np.array([0.9, 0.3, 0.45 + 0.1j, 0.3, 0.45 - 0.1j])
    yield [
        _draw(cells, (at + outline for at in place.values() if at and at not in heard)),
        _draw(interferers, (at + outline for at in heard)),
        _draw(own, [outline]),
        _draw(arrows, (at * arrow for at in heard)),
        _draw(near, (_link(0, place[site]) for site in adjacent)),
        _draw(far, (_link(0, place[site]) for site in coupled if site not in adjacent)),
        _draw(symbols, [np.array(list(place.values()))]),
        *numbers(interferers=counted(len(heard), "neighbour"), coupled=counted(len(coupled), "other")),
    ]


def both_graphs(taps: Taps) -> Steps:
    """What two samples side by side put into each graph. The second is the one that shares most with the first."""
    place, first = _places(taps), _heard_by((0, 0), taps)
    beside = max(((0, 1), (1, 0)), key=lambda site: len(set(first) & set(_heard_by(site, taps))))
    second = _heard_by(beside, taps)
    ours, theirs, both = (np.array([place[site] for site in sites]) for sites in (first, second, {*first, *second}))
    # A sample is drawn in a gap between the symbols.
    gap = -0.5 + 0.29j if _is_honeycomb(taps) else -0.42 + 0.3j
    squares = np.array([gap, place[beside] - gap])
    drawn = np.concatenate([both, squares])
    middle = complex(drawn.real.max() + drawn.real.min(), drawn.imag.max() + drawn.imag.min()) / 2
    ours, theirs, both, squares = (points - middle for points in (ours, theirs, both, squares))
    pairs, other_pairs = (list(combinations(sorted(sites), 2)) for sites in (first, second))

    def links(chosen: Iterable[tuple[Site, Site]]) -> Iterable[Points]:
        return (_link(place[start], place[end]) - middle for start, end in chosen)

    yield [
        _draw(own_links, links(pairs)),
        _draw(next_links, links(pair for pair in other_pairs if pair not in pairs)),
        linked_symbols.points(both.real, both.imag),
        _draw(own_spokes, (np.array([squares[0], at]) for at in ours)),
        _draw(next_spokes, (np.array([squares[1], at]) for at in theirs)),
        heard_symbols.points(both.real, both.imag),
        samples.points(squares.real, squares.imag),
        *numbers(
            heard=counted(len(first), "symbol"),
            links=counted(len(pairs), "link"),
            triangles=counted(math.comb(len(first), 3), "triangle"),
            shared=counted(len(set(first) & set(second)), "symbol"),
        ),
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


def _link(start: complex, end: complex) -> Points:
    """A long link bows, to clear the symbol in between."""
    bow = np.linspace(0, 1, 12) + 0.14j * np.sin(np.linspace(0, np.pi, 12))
    return start + (end - start) * (bow if abs(end - start) > 1.9 else np.array([0j, 1]))


def _is_honeycomb(taps: Taps) -> bool:
    return taps.channel().topology == "hex"


def _places(taps: Taps) -> dict[Site, complex]:
    if _is_honeycomb(taps):  # Shifting each row by half a cell turns the lattice into one.
        return {(row, column): column + row * (0.5 - 0.75**0.5 * 1j) for row, column in SITES if abs(row + column) <= 2}
    return {(row, column): column - 1j * row for row, column in SITES}


def _heard_by(sample: Site, taps: Taps) -> list[Site]:
    return [(row, column) for row, column in (np.argwhere(taps.channel().stencil) - 1 + sample).tolist()]
