"""Where each state of a sliding window lives in memory, worked out once for any levels and size.

A window is three groups of columns: (left, middle, right), with one column on each side. Its states are laid
out with the middle last, so that one vector holds eight states that differ in the middle alone.

    separator   two neighbouring windows' shared columns: [left, middle] to one, [right, middle] to the other
    block       a window without its top or its bottom row. A message is one table a block: [right, rest]
    wide block  the same, repeated over the missing row's middle sites to line up with a window's vectors
"""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine._core.vectors import padded
from engine.channels.evidence import own_stride
from engine.channels.model import NEIGHBOURS, Floats

Indices = NDArray[np.uint32]
Integers = NDArray[np.int64]


class Layout(NamedTuple):
    """Index tables. A leading axis of two is for the upper block, then the lower one."""

    real_states: Floats  # [separator state]: 1, or 0 in the padding
    site_levels: Floats  # [column, row, separator state]: the symbol there
    from_right: Indices  # [separator state as (left, middle)]: its place as (right, middle)
    from_left: Indices  # the other way round
    wide_start: Indices  # [2, left, right]: where the middle's vectors start in a wide block
    widen: Indices  # [2, wide block state]: its block state
    narrow: Indices  # [2, repeat, block state]: its wide block states
    right_part: Indices  # [block state]: the `rest` that it leaves to the next block


class Factors(NamedTuple):
    """How the samples' tables make up each window's own factor.

    Many (left, right) pairs add the same to the codes of a window's samples, and share one run of middle
    states: 5 runs instead of 64 inside a hexagonal lattice. Windows at the edges are of other kinds.
    """

    kind: Integers  # [strip, window]
    start: Integers  # [strip × windows + window]: where its factor starts; one more for the end
    run_start: Indices  # [kind, left, right]: where that pair's run starts in the factor
    sample_offsets: Integers  # [kind, sample]: its site, counted from the window's corner; −1 when done
    codes: NDArray[np.uint8]  # [kind, sample, factor entry]


def _sites(levels: int, columns: int, rows: int) -> Integers:
    """Every state of a patch, in order: [state, column, row] -> level."""
    return np.indices((levels,) * (columns * rows)).reshape(columns * rows, -1).T.reshape(-1, columns, rows)


def _number(levels: int, sites: Integers) -> Integers:
    """The inverse of `_sites`."""
    flat = sites.reshape(len(sites), -1)
    return flat @ levels ** np.arange(flat.shape[1])[::-1]


def _pad(table: NDArray, value: float = 0) -> NDArray:
    """Fill up the last axis to whole vectors."""
    widths = [(0, 0)] * (table.ndim - 1) + [(0, padded(table.shape[-1]) - table.shape[-1])]
    return np.pad(table, widths, constant_values=value)


@cache
def layout(users: int, window: int) -> Layout:
    levels = users + 1
    column, middle = _sites(levels, 1, window), _sites(levels, window - 2, window)
    separator = _sites(levels, window - 1, window)
    run = padded(len(middle))

    as_left = _number(levels, separator[:, :1]) * run + _number(levels, separator[:, 1:])
    as_right = _number(levels, separator[:, -1:]) * run + _number(levels, separator[:, :-1])
    from_right, from_left = np.tile(np.arange(len(column) * run), (2, 1))
    from_right[as_left], from_left[as_right] = as_right, as_left
    real_states = np.zeros(len(column) * run)
    real_states[as_left] = 1
    site_levels = np.zeros((window - 1, window, len(real_states)))
    site_levels[..., as_left] = 2 * separator.transpose(1, 2, 0) - users

    short_columns, short_middles = levels ** (window - 1), levels ** ((window - 1) * (window - 2))
    rests = short_columns * short_middles
    left, right = np.indices((short_columns, short_columns))[..., None]
    wide_start, widen, narrow = [], [], []
    for rows in (slice(None, -1), slice(1, None)):
        short_column, short_middle = _number(levels, column[..., rows]), _number(levels, middle[..., rows])
        wide_start.append((short_column[:, None] * short_columns + short_column) * run)
        widen.append(_pad(right * padded(rests) + left * short_middles + short_middle).ravel())
        repeats = np.argsort(short_middle, kind="stable").reshape(short_middles, -1).T[:, None, None]
        places = (right * short_columns + left) * run + repeats
        # Padding reads the wide block's own padding, which holds zeros.
        narrow.append(_pad(places.reshape(len(repeats), short_columns, rests), run - 1).reshape(len(repeats), -1))
    right_part = _pad(np.arange(rests) % short_middles * short_columns + np.arange(short_columns)[:, None])

    indices = (from_right, from_left, wide_start, widen, narrow, right_part.ravel())
    return Layout(real_states, site_levels, *(np.array(table, np.uint32) for table in indices))


def _owned(window: int, first: bool, last: bool) -> range:
    """A window takes the samples at its centre, and at an edge of the lattice those out to that edge."""
    return range(0 if first else 1, window if last else 2)


@cache
def _kind(topology: str, users: int, window: int, rows: range, columns: range) -> tuple[Integers, Integers]:
    """Each (left, right) pair's run, and each owned sample's codes as [sample, run, middle]."""
    weights = np.zeros((len(rows) * len(columns), window + 2, window + 2), np.int64)
    for sample, (row, column) in enumerate((row, column) for row in rows for column in columns):
        weights[sample, column + 1, row + 1] = own_stride(topology, users)
        for down, right in NEIGHBOURS[topology]:
            weights[sample, column + 1 + right, row + 1 + down] = 1
    weights = weights[:, 1:-1, 1:-1]

    def share(part: Integers) -> Integers:
        return np.einsum("ncr,scr->ns", _sites(users + 1, part.shape[1], window), part)

    sides = share(weights[:, :1])[:, None] + share(weights[:, -1:])
    distinct, runs = np.unique(sides.reshape(-1, len(weights)), axis=0, return_inverse=True)
    codes = distinct.T[:, :, None] + share(weights[:, 1:-1]).T[:, None]
    return runs.reshape(sides.shape[:2]), _pad(codes)


@lru_cache(maxsize=32)
def factors(topology: str, users: int, window: int, shape: tuple[int, int]) -> Factors:
    strips, windows = (side - window + 1 for side in shape)
    row_spans, column_spans = (
        [_owned(window, place == 0, place == count - 1) for place in range(count)] for count in (strips, windows)
    )
    row_kinds, column_kinds = list(dict.fromkeys(row_spans)), list(dict.fromkeys(column_spans))
    kind = np.add.outer(
        [row_kinds.index(span) * len(column_kinds) for span in row_spans],
        [column_kinds.index(span) for span in column_spans],
    )
    spans = [(rows, columns) for rows in row_kinds for columns in column_kinds]
    kinds = [_kind(topology, users, window, rows, columns) for rows, columns in spans]

    lengths = np.array([codes[0].size for _, codes in kinds])
    most_samples = max(len(codes) for _, codes in kinds)
    all_codes = np.zeros((len(kinds), most_samples, lengths.max()), np.uint8)
    sample_offsets = np.full((len(kinds), most_samples), -1, np.int64)
    for number, ((rows, columns), (_, codes)) in enumerate(zip(spans, kinds, strict=True)):
        all_codes[number, : len(codes), : lengths[number]] = codes.reshape(len(codes), -1)
        sample_offsets[number, : len(codes)] = [row * shape[1] + column for row in rows for column in columns]
    run_start = np.array([runs * codes.shape[2] for runs, codes in kinds], np.uint32)
    return Factors(kind, np.append(0, lengths[kind].cumsum()), run_start, sample_offsets, all_codes)
