"""Where each state of a sliding window lives in memory, worked out once for any levels and size.

A window is a left column, a middle and a right column. An outer column is a top corner, a side and a bottom corner:

    a b c       corners: a, c, g, i        sides: d, f        middle: b, e, h
    d e f
    g h i       In a 4×4 window, a side has two sites and the middle has eight.

One vector holds four states that differ in the middle alone. These tables cover parts of a window:

    separator   two neighbouring windows' shared columns: (left, middle) to one, and (middle, right) to the other
    block       a window without its bottom row (the upper block) or its top row. A message is one table a block
    wide block  the same, repeated over the missing row's middle sites to line up with a separator's vectors
    slab        the part of a wide block that has one pair of sides
    bridge      the corners and the middle
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine._core.specialising import constant, gathering
from engine._core.vectors import LANES, padded

Integers = NDArray[np.int64]
Site = tuple[int, int]


class Table(NamedTuple):
    levels_at: dict[Site, Integers]  # [state]: the level at a (row, column) of the window
    real: NDArray[np.bool_]  # [state]: False in the padding, which repeats a real state

    def moved(self, down: int, right: int) -> "Table":
        return Table({(row + down, column + right): at for (row, column), at in self.levels_at.items()}, self.real)

    def start(self, length: int) -> "Table":
        return Table({site: at[:length] for site, at in self.levels_at.items()}, self.real[:length])


class Layout(NamedTuple):
    left: Table  # the separator on a window's left
    right: Table
    blocks: tuple[Table, Table]  # upper, lower
    wide_blocks: tuple[Table, Table]
    first_slabs: tuple[Table, Table]  # with both sides at level 0
    rest: Table  # an upper block without its right column
    bridge: Table


class Sizes(NamedTuple):
    """How many states there are of each part. The middle's are counted in vectors."""

    corner: int
    side: int
    middle: int
    separator: int
    block: int
    rest: int


def _table(levels: int, outer: list[Site], middle: list[Site], inner: list[Site]) -> Table:
    """States in the order [outer sites, vector of the middle, inner sites, lane]."""
    middles = levels ** len(middle)
    shape = levels ** len(outer), padded(middles) // LANES, levels ** len(inner), LANES
    outside, vector, inside, lane = np.indices(shape).reshape(4, -1)
    along = vector * LANES + lane
    levels_at = {
        site: number // levels**place % levels
        for sites, number in ((outer, outside), (middle, np.minimum(along, middles - 1)), (inner, inside))
        for place, site in enumerate(reversed(sites))
    }
    return Table(levels_at, along < middles)


@cache
def layout(levels: int, window: int) -> Layout:
    last = window - 1
    left, right = ([(row, column) for row in range(window)] for column in (0, last))
    middle = [(row, column) for row in range(window) for column in range(1, last)]
    short_middle = [(row, column) for row, column in middle if row < last]
    block = _table(levels, right[:-1] + left[:-1], short_middle, [])
    upper, lower = (_table(levels, left[1:-1] + right[1:-1], middle, [(row, 0), (row, last)]) for row in (0, last))
    slab = len(upper.real) // levels ** (2 * window - 4)
    return Layout(
        left=_table(levels, left[1:-1], middle, left[::last]),
        right=_table(levels, right[1:-1], middle, right[::last]),
        blocks=(block, block.moved(1, 0)),
        wide_blocks=(upper, lower),
        first_slabs=(upper.start(slab), lower.start(slab)),
        rest=_table(levels, left[:-1], short_middle, []),
        bridge=_table(levels, [], middle, left[::last] + right[::last]),
    )


@constant
def sizes_of(levels: int, window: int) -> Sizes:
    tables = layout(levels, window)
    middle = padded(levels ** (window * (window - 2))) // LANES
    lengths = (len(table.real) for table in (tables.left, tables.blocks[0], tables.rest))
    return Sizes(levels, levels ** (window - 2), middle, *lengths)


def _agreeing(source: Table, target: Table) -> Integers:
    """[term, target state]: the states of `source` that agree with it wherever both have a site."""
    shared = [site for site in target.levels_at if site in source.levels_at]
    shape = [source.levels_at[site].max() + 1 for site in shared]
    offered, wanted = (np.ravel_multi_index([each.levels_at[at] for at in shared], shape) for each in (source, target))
    states = np.flatnonzero(source.real)
    by_pattern = states[np.argsort(offered[states], kind="stable")].reshape(np.prod(shape), -1)
    return np.where(target.real, by_pattern[wanted].T, -1)


def _copying(choose: Callable[[Layout], tuple[Table, Table]]) -> Any:
    """`copy(tag, source, target)` for kernels. It sums over the sites that only the source has."""
    return gathering(lambda levels, window: _agreeing(*choose(layout(levels, window))))


move_right = _copying(lambda tables: (tables.right, tables.left.moved(0, 1)))
move_left = _copying(lambda tables: (tables.left.moved(0, 1), tables.right))
widen_upper = _copying(lambda tables: (tables.blocks[0], tables.first_slabs[0]))
widen_lower = _copying(lambda tables: (tables.blocks[1], tables.first_slabs[1]))
narrow_upper = _copying(lambda tables: (tables.wide_blocks[0], tables.blocks[0]))
narrow_lower = _copying(lambda tables: (tables.wide_blocks[1], tables.blocks[1]))
spread_next_rest = _copying(lambda tables: (tables.rest.moved(0, 1), tables.blocks[0]))
