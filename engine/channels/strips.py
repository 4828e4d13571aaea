"""The kernels of generalised belief propagation. `windows.py` describes the layout, and `factors.py` the factors.

A strip is a chain of windows with potential ψ = own factor × message from above × message from below:

    forward(middle, right) = Σ_left  forward(left, middle) · ψ
    backward(left, middle) = Σ_right backward(middle, right) · ψ

The belief of each window, summed onto the block that faces the next strip, defines a Markov chain of blocks.
The new message is that chain divided by the `opposing` message, which comes from the next strip. It is stored
as a Markov chain too, P(right column | rest), so its entries are probabilities and can be given a floor.
Then ln Z = Σ ln Z(strip) − Σ ln Z(overlap), and an overlap's Z is 1 over the new message's normaliser.

The plain form is `engine.textbook.gbp`. Its window has an axis for each site a…i, and its `down` and `up` are the
messages from above and from below.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine._core.compiling import inner_kernel, kernel
from engine._core.specialising import Tag
from engine._core.subnormals import flush_subnormals, restore_mode
from engine._core.vectors import (
    CACHE_LINE,
    LANES,
    add_lanes,
    aligned,
    fill,
    load,
    prefetch,
    repeat,
    reused,
    spare_vectors,
    store,
)
from engine.channels import windows
from engine.channels.evidence import Complexes
from engine.channels.factors import Bridges, Factors, Terms, fill_factors, find_bridge
from engine.channels.model import Floats, Signals
from engine.channels.windows import Integers, sizes_of

MESSAGE_FLOOR = 1e-100
_TINY = 1e-300


class Workspace(NamedTuple):
    messages: Floats  # [strip, window, from above or below, block state]
    slabs: Floats  # the present strip's messages times its factors: [window, pair of sides, upper or lower, state]
    forward: Floats  # [separator, state]
    separators: Floats  # two spare ones
    wide_cavity: Floats
    blocks: Floats  # two spare ones
    tail: Floats  # [rest]: the weight of the new message's blocks further right
    indicators: Floats  # [row, column, level, separator state]: 1 if that site is at that level
    marginals: Floats  # [row, column, level]
    points: Floats  # [level, real or imaginary part]; a real alphabet has one part
    means: Floats  # [row, column, part]


class Run(NamedTuple):
    """What became of each lattice of a stack."""

    log_z: Floats  # [lattice, pass]
    passes: Integers
    converged: NDArray[np.bool_]
    least_weight: Floats  # of any window, in the last pass
    marginals: Floats  # [lattice, row, column, level]

    @property
    def last_log_z(self) -> Floats:
        return self.log_z[np.arange(len(self.passes)), self.passes - 1]


def empty_run(shape: tuple[int, ...], levels: int, most_passes: int) -> Run:
    count = shape[0]
    passes, converged = np.zeros(count, np.int64), np.zeros(count, bool)
    return Run(np.zeros((count, most_passes)), passes, converged, np.empty(count), np.empty((*shape, levels)))


def workspace(points: Signals, window: int, shape: tuple[int, int]) -> Workspace:
    tables, (strips, across) = windows.layout(len(points), window), (side - window + 1 for side in shape)
    separator, block, wide = (len(table.real) for table in (tables.left, tables.blocks[0], tables.wide_blocks[0]))
    slab, points = len(tables.first_slabs[0].real), points[:, None].view(np.float64)
    return Workspace(
        reused("messages", strips, across, 2, block),
        aligned(across, wide // slab, 2, slab),
        aligned(across + 1, separator),
        aligned(2, separator),
        aligned(wide),
        aligned(2, block),
        aligned(len(tables.rest.real)),
        _indicators(len(points), window),
        np.empty((*shape, len(points))),
        points,
        np.zeros((*shape, points.shape[1])),
    )


@cache
def _indicators(levels: int, window: int) -> Floats:
    separator = windows.layout(levels, window).left
    found = np.array([[separator.levels_at[row, column] for column in range(window - 1)] for row in range(window)])
    return ((found[:, :, None] == np.arange(levels)[:, None]) & separator.real).astype(np.float64)


@inner_kernel
def _multiply(first: Floats, second: Floats, length: int, product: Floats) -> None:
    for at in range(0, length, LANES):
        store(product, at, load(first, at) * load(second, at))


@inner_kernel
def _dot(tag: Tag, first: Floats, second: Floats, length: int) -> float:
    """In short sums, which the processor works on side by side."""
    run, total = sizes_of(tag).corner ** 2 * LANES, repeat(0.0)
    for start in range(0, length, run):
        subtotal = load(first, start) * load(second, start)
        for at in range(LANES, run, LANES):
            subtotal += load(first, start + at) * load(second, start + at)
        total += subtotal
    return add_lanes(total)


@inner_kernel
def _normalise(tag: Tag, table: Floats) -> float:
    """Scale a separator to a total of 1, and return the total that it had. One that is all 0 starts afresh."""
    length, run, total = sizes_of(tag).separator, sizes_of(tag).corner ** 2 * LANES, repeat(0.0)
    for start in range(0, length, run):
        subtotal = load(table, start)
        for at in range(LANES, run, LANES):
            subtotal += load(table, start + at)
        total += subtotal
    weight = add_lanes(total) + length * _TINY
    for at in range(0, length, LANES):
        store(table, at, (load(table, at) + repeat(_TINY)) * repeat(1 / weight))
    return weight


@inner_kernel
def _cross(
    tag: Tag,
    leftwards: bool,
    upwards: bool,
    source: Floats,
    place: tuple[int, int],
    factors: Factors,
    bridges: Bridges,
    target: Floats,
    forward: Floats,
    work: Workspace,
) -> None:
    """Carry a separator across the window at `place`.

    Going leftwards, also leave the window's belief, less its far block, in `work.wide_cavity`.
    The near block is the one that the pass comes from. Only the bridge depends on both the source's near corner and
    the target's far one, so by summing over the first before taking the far block, a state costs one multiply-add.
    """
    sizes = sizes_of(tag)
    corners, corner_pairs = sizes.corner, sizes.corner**2
    near, far = (LANES, corners * LANES) if upwards else (corners * LANES, LANES)  # Steps in a separator.
    old, new = (LANES, corners * LANES) if leftwards else (corners * LANES, LANES)  # Steps in a wide block.
    old_column, new_column = (1, corner_pairs) if leftwards else (corner_pairs, 1)  # Steps in a bridge.
    carried, arrived = spare_vectors(), spare_vectors()
    messages, own, points = work.messages[place], factors.blocks[place], factors.points[place]
    if not leftwards:
        _multiply(messages, own, 2 * sizes.block, work.blocks)
    # The next window's tables are fetched a few lines at a time, while this one computes.
    fetched, lines = 2 * sizes.block, -(-2 * sizes.block // (CACHE_LINE * sizes.side**2 * sizes.middle))
    for new_side in range(sizes.side):
        for old_side in range(sizes.side):
            left_side, right_side = (new_side, old_side) if leftwards else (old_side, new_side)
            sides = left_side * sizes.side + right_side
            slabs = work.slabs[place[1], sides]
            near_block, far_block = slabs[int(upwards)], slabs[1 - int(upwards)]
            if not leftwards:
                start = right_side * sizes.rest + left_side * (sizes.rest // (corners * sizes.side))
                windows.widen_upper(tag, work.blocks[0, start:], slabs[0])
                windows.widen_lower(tag, work.blocks[1, start * corners :], slabs[1])
            bridge = bridges.tables[find_bridge(bridges, points[sides, 0], points[sides, 1])]
            cavity = work.wide_cavity[sides * len(far_block) :]
            for vector in range(sizes.middle):
                for _ in range(0 if leftwards else lines):
                    prefetch(messages, fetched)
                    prefetch(own, fetched)
                    fetched += CACHE_LINE
                in_source = (old_side * sizes.middle + vector) * corner_pairs * LANES
                in_target = (new_side * sizes.middle + vector) * corner_pairs * LANES
                in_block = vector * corner_pairs * LANES
                in_bridge = vector * corner_pairs**2 * LANES
                for pair in range(corner_pairs if leftwards else 0):
                    store(cavity, in_block + pair * LANES, repeat(0.0))
                for new_near in range(corners):
                    for new_far in range(corners):
                        so_far = load(target, in_target + new_near * near + new_far * far) if old_side else repeat(0.0)
                        store(arrived, new_far * LANES, so_far)
                    for old_far in range(corners):
                        for old_near in range(corners):
                            weight = load(source, in_source + old_near * near + old_far * far)
                            weight = weight * load(near_block, in_block + old_near * old + new_near * new)
                            store(carried, old_near * LANES, weight)
                        for new_far in range(corners):
                            state, in_far = new_near * near + new_far * far, in_block + old_far * old + new_far * new
                            at = in_bridge + state * new_column + old_far * far * old_column
                            total = load(carried, 0) * load(bridge, at)
                            for old_near in range(1, corners):
                                total += load(carried, old_near * LANES) * load(
                                    bridge, at + old_near * near * old_column
                                )
                            store(
                                arrived,
                                new_far * LANES,
                                load(arrived, new_far * LANES) + total * load(far_block, in_far),
                            )
                            if leftwards:
                                belief = total * load(forward, in_target + state)
                                store(cavity, in_far, load(cavity, in_far) + belief)
                    for new_far in range(corners):
                        store(target, in_target + new_near * near + new_far * far, load(arrived, new_far * LANES))


@inner_kernel
def _send(tag: Tag, opposing: Floats, message: Floats, first: bool, work: Workspace) -> float:
    """Write one block of the new message, going right to left, and return its share of the normaliser."""
    sizes, cavity, onward, tail = sizes_of(tag), work.blocks[0], work.blocks[1], work.tail
    if first:  # The first block keeps the marginal of its left columns.
        total = _dot(tag, cavity, onward, sizes.block) + _TINY
        for at in range(0, sizes.block, LANES):
            store(message, at, load(cavity, at) * load(onward, at) / repeat(total) + repeat(MESSAGE_FLOOR))
        return total / (_dot(tag, cavity, opposing, sizes.block) + _TINY)

    weight = repeat(_TINY)
    for rest in range(0, sizes.rest, LANES):
        belief = mass = repeat(_TINY)
        for right in range(0, sizes.block, sizes.rest):
            belief += load(cavity, right + rest) * load(opposing, right + rest)
            mass += load(cavity, right + rest) * load(onward, right + rest)
        scale = repeat(1.0) / mass
        for right in range(0, sizes.block, sizes.rest):
            chance = load(cavity, right + rest) * load(onward, right + rest) * scale
            store(message, right + rest, chance + repeat(MESSAGE_FLOOR))
        share = (mass - repeat(_TINY)) / belief
        store(tail, rest, share)
        weight += share
    for rest in range(0, sizes.rest, LANES):
        store(tail, rest, load(tail, rest) * repeat(1 / add_lanes(weight)))
    return add_lanes(weight)


@inner_kernel
def _read_marginals(tag: Tag, strip: int, separator: int, work: Workspace) -> None:
    """Update the sites that a separator answers for. Their marginals are left unscaled."""
    sizes, belief = sizes_of(tag), work.separators[1]
    _multiply(work.forward[separator], work.separators[0], sizes.separator, belief)
    height, width = work.indicators.shape[:2]
    for row in range(0 if strip == 0 else 1, height if strip == len(work.messages) - 1 else 2):
        for column in range(width if separator == len(work.forward) - 1 else 1):
            for level in range(sizes.corner):
                weight = _dot(tag, belief, work.indicators[row, column, level], sizes.separator)
                work.marginals[strip + row, separator + column, level] = weight + _TINY


@inner_kernel
def _update_means(tag: Tag, work: Workspace) -> float:
    """Scale the marginals, and return the largest change of a mean."""
    sizes, change = sizes_of(tag), 0.0
    for row in range(work.means.shape[0]):
        for column in range(work.means.shape[1]):
            marginal, total = work.marginals[row, column], 0.0
            for level in range(sizes.corner):
                total += marginal[level]
            for level in range(sizes.corner):
                marginal[level] /= total
            for part in range(work.means.shape[2]):
                mean = 0.0
                for level in range(sizes.corner):
                    mean += marginal[level] * work.points[level, part]
                change = max(change, abs(mean - work.means[row, column, part]))
                work.means[row, column, part] = mean
    return change


@inner_kernel
def _go_right(tag: Tag, strip: int, factors: Factors, bridges: Bridges, work: Workspace) -> tuple[float, float]:
    """Fill in a strip's `forward`. Return its ln Z and the least weight of a window."""
    sizes, after = sizes_of(tag), work.separators[0]
    log_z, least_weight = 0.0, 1.0
    for at in range(0, sizes.separator, LANES):
        store(work.forward[0], at, load(factors.ends[strip, 0], at))
    for window in range(work.messages.shape[1]):
        _cross(tag, False, False, work.forward[window], (strip, window), factors, bridges, after, after, work)
        weight = _normalise(tag, after)
        windows.move_right(tag, after, work.forward[window + 1])
        log_z, least_weight = log_z + math.log(weight), min(least_weight, weight)
    weight = _dot(tag, work.forward[-1], factors.ends[strip, 1], sizes.separator) + _TINY
    return log_z + math.log(weight), min(least_weight, weight)


@inner_kernel
def _go_left(tag: Tag, strip: int, upwards: bool, factors: Factors, bridges: Bridges, work: Workspace) -> float:
    """Read a strip's marginals, and send its message to the next strip. Return the log of the message's normaliser."""
    sizes, backward, before, cavity = sizes_of(tag), work.separators[0], work.separators[1], work.blocks[0]
    receiver, near, far = (strip - 1, 1, 0) if upwards else (strip + 1, 0, 1)
    log_normaliser = 0.0
    for at in range(0, sizes.separator, LANES):
        store(backward, at, load(factors.ends[strip, 1], at))
    fill(work.tail, 1.0)
    _read_marginals(tag, strip, work.messages.shape[1], work)
    for window in range(work.messages.shape[1] - 1, -1, -1):
        place, forward = (strip, window), work.forward[window]
        windows.move_left(tag, backward, before)
        _normalise(tag, before)
        if upwards:
            _cross(tag, True, True, before, place, factors, bridges, backward, forward, work)
            windows.narrow_upper(tag, work.wide_cavity, cavity)
        else:
            _cross(tag, True, False, before, place, factors, bridges, backward, forward, work)
            windows.narrow_lower(tag, work.wide_cavity, cavity)
        if 0 <= receiver < len(work.messages):
            _multiply(cavity, factors.blocks[strip, window, far], sizes.block, cavity)
            windows.spread_next_rest(tag, work.tail, work.blocks[1])
            opposing, message = work.messages[strip, window, far], work.messages[receiver, window, near]
            log_normaliser += math.log(_send(tag, opposing, message, window == 0, work))
        _read_marginals(tag, strip, window, work)
    return log_normaliser


@inner_kernel
def _copy(source: Floats, target: Floats) -> None:
    for at in range(source.size):
        target.flat[at] = source.flat[at]


@kernel(_nrt=False)
def propagate(
    tag: Tag,
    samples: Complexes,
    llr: Floats,
    terms: Terms,
    factors: Factors,
    bridges: Bridges,
    work: Workspace,
    tolerances: tuple[float, float],
    run: Run,
    history: Floats,
) -> None:
    """Run passes on each lattice until its means and its ln Z move by no more than the two tolerances.

    Fills in `run`, and history[sweep] if there is one. A sweep is a pass down and a pass up.
    """
    strips, usual_mode = len(work.messages), flush_subnormals()
    for lattice in range(len(samples)):
        log_scale = fill_factors(samples[lattice], llr, terms, bridges, factors)
        fill(work.messages, 1.0)
        for number in range(run.log_z.shape[1]):
            upwards, log_z, least_weight = number % 2 == 1, log_scale, 1.0
            for step in range(strips):
                strip = strips - 1 - step if upwards else step
                strip_log_z, weight = _go_right(tag, strip, factors, bridges, work)
                log_z += strip_log_z + _go_left(tag, strip, upwards, factors, bridges, work)
                least_weight = min(least_weight, weight)
            run.log_z[lattice, number], run.passes[lattice] = log_z, number + 1
            run.least_weight[lattice] = least_weight
            change = _update_means(tag, work)
            if len(history):
                _copy(work.means, history[number // 2])
            shift = abs(log_z - run.log_z[lattice, number - 1]) if number else math.inf
            run.converged[lattice] = change <= tolerances[0] and shift <= tolerances[1]
            if run.converged[lattice]:
                break
        _copy(work.marginals, run.marginals[lattice])
    restore_mode(usual_mode)
