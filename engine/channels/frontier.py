"""Exact sums over a lattice, one site at a time.

In reading order on a lattice W wide, a sample touches only the 2W + 1 sites from the one above it to the one
below. So keep a table over the last 2W sites, the frontier, and for each sample take the step

    after(rest, newest) = Σ_oldest before(oldest, rest) · factor(oldest, rest, newest)

The oldest site is the lowest digit of a state and the newest is the highest. Both are neighbours of the sample,
so the factor's code is codes[rest] + oldest + newest. Sites beyond the lattice stay at level 0, which adds nothing.

The plain form is `engine.textbook.forward`, which takes W of these steps at once. At the end of a row, the
frontier is its table over two rows, flattened, and in plain numbers unless `in_logs` is set.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from engine._core.compiling import kernel
from engine._core.vectors import LANES, add_lanes, aligned, alternate, load, repeat, store, unzip
from engine.channels.evidence import Columns, own_stride
from engine.channels.model import NEIGHBOURS, Channel, Floats

Codes = NDArray[np.uint8]


def sweep(
    channel: Channel,
    tables: Floats,
    columns: Columns,
    in_logs: bool = False,
    backwards: bool = False,
    keep: bool = False,
) -> tuple[Floats, Floats]:
    """Run over a stack of evidence tables [lattice, site, code].

    Returns the log of each step's weight, which add up to ln Z going forwards; and, if `keep`, the last
    lattice's frontier over rows (0, 1), (2, 3) and so on.
    """
    levels, width = channel.users + 1, len(columns.sending)
    states, rows = levels ** (2 * width), tables.shape[1] // width
    log_weights = np.empty(tables.shape[:2])
    kept = np.empty(((rows + 1) // 2 if keep else 0, states))
    codes = _codes(channel.topology, channel.users, columns.sending)
    leaks = np.array(columns.sending, np.uint64)
    # A tuple's length is known when the kernel is compiled, so the loops over levels unroll.
    digits = tuple(np.arange(levels, dtype=np.uint64))
    _sweep(tables, codes, leaks, digits, in_logs, backwards, aligned(2, states), log_weights, kept)
    return log_weights, kept


@lru_cache(maxsize=16)
def _codes(topology: str, users: int, sending: tuple[bool, ...]) -> Codes:
    """[column, rest]: what the sites between the oldest and the newest add to a sample's code."""
    width = len(sending)
    weights = np.zeros((width, 2 * width + 1), np.uint8)
    weights[:, width] = own_stride(topology, users)
    for column in range(width):
        for down, right in NEIGHBOURS[topology]:
            if 0 <= column + right < width and sending[column + right]:
                weights[column, (down + 1) * width + right] = 1
    codes = np.zeros((width, 1), np.uint8)
    for place in range(1, 2 * width):
        digit = np.outer(weights[:, place], np.arange(users + 1, dtype=np.uint8))
        codes = (digit[:, :, None] + codes[:, None]).reshape(width, -1)
    return codes


@kernel(_nrt=False, forceinline=True, fastmath={"contract", "reassoc"})
def _step(
    before: Floats, table: Floats, codes: Codes, leak: np.uint64, digits: tuple, backwards: np.bool_, after: Floats
) -> float:
    """One step, or its transpose. Returns the sum of `after`."""
    levels, rests = np.uint64(len(digits)), np.uint64(len(codes))
    weight = 0.0
    for rest in range(rests):
        code, subtotal = np.uint64(codes[rest]), 0.0
        for target in range(levels):
            total = 0.0
            for source in range(levels):
                at = source * rests + rest if backwards else rest * levels + source
                total += before[at] * table[code + leak * (source + target)]
            after[rest * levels + target if backwards else target * rests + rest] = total
            subtotal += total
        weight += subtotal
    return weight


@kernel(_nrt=False)
def _binary_step(before: Floats, table: Floats, codes: Codes, leak: np.int64, run: int, after: Floats) -> float:
    """`_step` forwards for two levels, eight states at a time.

    A sample hears none of the sites between the second oldest and its own left neighbour. So along a run of
    that many states the code only alternates, and one vector of factors serves the whole run.
    """
    rests, weight = len(codes), repeat(0.0)
    for start in range(0, rests, run):
        even, odd = np.int64(codes[start]), np.int64(codes[start + 1])
        neither = alternate(table[even], table[odd])
        one = alternate(table[even + leak], table[odd + leak])
        both = alternate(table[even + 2 * leak], table[odd + 2 * leak])
        subtotal = repeat(0.0)
        for rest in range(start, start + run, LANES):
            was_low, was_high = unzip(load(before, 2 * rest), load(before, 2 * rest + LANES))
            low, high = was_low * neither + was_high * one, was_low * one + was_high * both
            store(after, rest, low)
            store(after, rests + rest, high)
            subtotal += low + high
        weight += subtotal
    return add_lanes(weight)


@kernel(_nrt=False)
def _step_in_logs(
    before: Floats, table: Floats, codes: Codes, leak: np.int64, levels: int, backwards: bool, after: Floats
) -> None:
    rests = len(codes)
    for rest in range(rests):
        for target in range(levels):
            total = -math.inf
            for source in range(levels):
                at = source * rests + rest if backwards else rest * levels + source
                total = np.logaddexp(total, before[at] + table[codes[rest] + leak * (source + target)])
            after[rest * levels + target if backwards else target * rests + rest] = total


@kernel(_nrt=False, fastmath={"reassoc"})
def _total(frontier: Floats) -> float:
    total = 0.0
    for state in range(len(frontier)):
        total += frontier[state]
    return total


@kernel(_nrt=False)
def _normalise_logs(frontier: Floats) -> float:
    """Scale to a total of 1, and return the log of the total that it had."""
    total = -math.inf
    for value in frontier:
        total = np.logaddexp(total, value)
    for state in range(len(frontier)):
        frontier[state] -= total
    return total


@kernel()
def _sweep(
    tables: Floats,
    codes: Codes,
    leaks: NDArray[np.uint64],
    digits: tuple,
    in_logs: bool,
    backwards: bool,
    frontiers: Floats,
    log_weights: Floats,
    kept: Floats,
) -> None:
    sites, width, states, levels = tables.shape[1], len(codes), frontiers.shape[1], len(digits)
    row_states = levels**width
    run = row_states // 4
    nothing, one = (-math.inf, 0.0) if in_logs else (0.0, 1.0)
    table = np.empty(tables.shape[2])
    for lattice in range(len(tables)):
        before, after = frontiers[0], frontiers[1]
        # The row beyond the lattice is at level 0, and the row beside it is free.
        before.fill(nothing)
        for state in range(row_states):
            before[state if backwards else state * row_states] = one
        scale = 1.0
        for step in range(sites + 1):
            done = sites - step if backwards else step
            if len(kept) and done % (2 * width) == width:
                for state in range(states):
                    kept[done // (2 * width), state] = before[state]
            if step == sites:
                break
            site = done - 1 if backwards else done
            column = site % width
            for code in range(len(table)):
                table[code] = tables[lattice, site, code] * scale
            weight = 1.0
            if in_logs:
                _step_in_logs(before, table, codes[column], np.int64(leaks[column]), levels, backwards, after)
            elif backwards:
                weight = _step(before, table, codes[column], leaks[column], digits, np.bool_(True), after)
            elif levels == 2 and run >= LANES:
                weight = _binary_step(before, table, codes[column], np.int64(leaks[column]), run, after)
            else:
                weight = _step(before, table, codes[column], leaks[column], digits, np.bool_(False), after)
            if not backwards and site >= sites - width:  # The newest site is past the end.
                after[states // levels :].fill(nothing)
                weight = _total(after[: states // levels])
            if in_logs:
                log_weights[lattice, site] = _normalise_logs(after)
            else:
                log_weights[lattice, site], scale = math.log(weight), 1 / weight
            before, after = after, before
