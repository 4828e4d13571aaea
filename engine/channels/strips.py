"""The kernels of generalised belief propagation. `windows.py` describes the layout.

A strip is a chain of windows with potential ψ = own factor × message from above × message from below:

    forward(middle, right) = Σ_left  forward(left, middle) · ψ
    backward(left, middle) = Σ_right backward(middle, right) · ψ

The belief of each window, summed onto the block that faces the next strip, defines a Markov chain of blocks.
The new message is that chain divided by the `opposing` message, which comes from the next strip. It is stored
as a Markov chain too, P(right column | rest), so its entries are probabilities and can be given a floor.
Then ln Z = Σ ln Z(strip) − Σ ln Z(overlap), and an overlap's Z is 1 over the new message's normaliser.

The plain form is `engine.textbook.gbp`. Its window has an axis for each site a…i; here the columns adg, beh and
cfi are the three numbers left, middle and right. Its `down` and `up` are the messages from above and from below.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine._core.compiling import kernel
from engine._core.vectors import LANES, add_lanes, aligned, load, pick, repeat, store
from engine.channels.model import Floats
from engine.channels.windows import Factors, Indices, Layout

MESSAGE_FLOOR = 1e-100
FACTOR_FLOOR = 1e-150
# A window that weighs less than this may owe its weight to the floors.
LEAST_TRUSTED_WEIGHT = 1e-92
_TINY = 1e-300

# These kernels allocate nothing, so numba need not count references to their arrays.
inner_kernel = kernel(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True)


class Workspace(NamedTuple):
    own_factors: Floats
    messages: Floats  # [from above or below, strip, window, block state]
    wide_messages: Floats  # the present strip's: [from above or below, window, wide block state]
    forward: Floats  # [separator, state]
    separators: Floats  # two spare ones
    wide_block: Floats
    blocks: Floats  # two spare ones
    tail: Floats  # [rest]: the weight of the new message's blocks further right
    means: Floats  # [row, column]


def workspace(layout: Layout, factors: Factors, shape: tuple[int, int]) -> Workspace:
    strips, windows = factors.kind.shape
    separator, wide, block = len(layout.real_states), layout.widen.shape[1], len(layout.right_part)
    short_columns = math.isqrt(wide * layout.wide_start.shape[1] // separator)
    return Workspace(
        aligned(int(factors.start[-1])),
        aligned(2, strips, windows, block),
        aligned(2, windows, wide),
        aligned(windows + 1, separator),
        aligned(2, separator),
        aligned(wide),
        aligned(2, block),
        aligned(block // short_columns),
        np.zeros(shape),
    )


@inner_kernel
def _fill(array: Floats, value: float) -> None:
    for at in range(0, array.size, LANES):
        store(array, at, repeat(value))


@inner_kernel
def _gather(source: Floats, places: Indices, scale: float, target: Floats) -> None:
    for at in range(0, len(places), LANES):
        store(target, at, pick(source, places, at) * repeat(scale))


@inner_kernel
def _dot(first: Floats, second: Floats) -> float:
    total = repeat(0.0)
    for at in range(0, len(first), LANES):
        total += load(first, at) * load(second, at)
    return add_lanes(total)


@inner_kernel
def _build_factors(tables: Floats, layout: Layout, factors: Factors, work: Workspace) -> None:
    strips, windows = factors.kind.shape
    run = len(layout.real_states) // layout.wide_start.shape[1]
    for strip in range(strips):
        for window in range(windows):
            kind, number = factors.kind[strip, window], strip * windows + window
            factor = work.own_factors[factors.start[number] : factors.start[number + 1]]
            _fill(factor, 1.0)
            for sample in range(factors.sample_offsets.shape[1]):
                if factors.sample_offsets[kind, sample] >= 0:
                    table = tables[strip * work.means.shape[1] + window + factors.sample_offsets[kind, sample]]
                    for entry in range(len(factor)):
                        factor[entry] *= table[factors.codes[kind, sample, entry]]
            for start in range(0, len(factor), run):
                for lane in range(0, run, LANES):
                    floored = load(factor, start + lane) + repeat(FACTOR_FLOOR)
                    store(factor, start + lane, floored * load(layout.real_states, lane))


@inner_kernel
def _step_forward(factor: Floats, run_start: Indices, window: int, layout: Layout, work: Workspace) -> float:
    """Carry `forward` across one window, and return the weight by which it was rescaled."""
    before, after = work.forward[window], work.separators[0]
    above, below = work.wide_messages[0, window], work.wide_messages[1, window]
    columns = len(run_start)
    run = len(before) // columns
    weight = repeat(0.0)
    for right in range(columns):
        for lane in range(0, run, LANES):
            total = repeat(0.0)
            for left in range(columns):
                messages = load(above, layout.wide_start[0, left, right] + lane) * load(
                    below, layout.wide_start[1, left, right] + lane
                )
                total += load(before, left * run + lane) * load(factor, run_start[left, right] + lane) * messages
            store(after, right * run + lane, total)
            weight += total
    _gather(after, layout.from_right, 1 / add_lanes(weight), work.forward[window + 1])
    return add_lanes(weight)


@inner_kernel
def _step_backward(
    factor: Floats, run_start: Indices, window: int, behind: int, layout: Layout, work: Workspace
) -> None:
    """Carry `backward` across one window. Leave its belief, less the opposing message, in `wide_block`."""
    forward, backward, after = work.forward[window], work.separators[0], work.separators[1]
    incoming, opposing = work.wide_messages[behind, window], work.wide_messages[1 - behind, window]
    incoming_start, opposing_start = layout.wide_start[behind], layout.wide_start[1 - behind]
    columns = len(run_start)
    run = len(forward) // columns
    _gather(backward, layout.from_left, 1 / _dot(backward, layout.real_states), after)
    _fill(work.wide_block, 0.0)
    for left in range(columns):
        for lane in range(0, run, LANES):
            total, before = repeat(0.0), load(forward, left * run + lane)
            for right in range(columns):
                term = load(factor, run_start[left, right] + lane) * load(after, right * run + lane)
                term = term * load(incoming, incoming_start[left, right] + lane)
                at = opposing_start[left, right] + lane
                total += term * load(opposing, at)
                store(work.wide_block, at, load(work.wide_block, at) + term * before)
            store(backward, left * run + lane, total)


@inner_kernel
def _send(opposing: Floats, message: Floats, narrow: Indices, first: bool, layout: Layout, work: Workspace) -> float:
    """Write one block of the new message, going right to left, and return its share of the normaliser."""
    cavity, onward, tail = work.blocks[0], work.blocks[1], work.tail
    _gather(work.wide_block, narrow[0], 1.0, cavity)
    for copy in range(1, len(narrow)):
        for at in range(0, len(cavity), LANES):
            store(cavity, at, load(cavity, at) + pick(work.wide_block, narrow[copy], at))
    _gather(tail, layout.right_part, 1.0, onward)

    if first:  # The first block keeps the marginal of its left columns.
        total = _dot(cavity, onward) + _TINY
        for at in range(0, len(cavity), LANES):
            store(message, at, load(cavity, at) * load(onward, at) / repeat(total) + repeat(MESSAGE_FLOOR))
        return total / (_dot(cavity, opposing) + _TINY)

    weight = repeat(_TINY)
    for rest in range(0, len(tail), LANES):
        belief = mass = repeat(_TINY)
        for at in range(rest, len(cavity), len(tail)):
            belief += load(cavity, at) * load(opposing, at)
            mass += load(cavity, at) * load(onward, at)
        scale = repeat(1.0) / mass
        for at in range(rest, len(cavity), len(tail)):
            store(message, at, load(cavity, at) * load(onward, at) * scale + repeat(MESSAGE_FLOOR))
        share = (mass + repeat(-_TINY)) / belief
        store(tail, rest, share)
        weight += share
    for rest in range(0, len(tail), LANES):
        store(tail, rest, load(tail, rest) * repeat(1 / add_lanes(weight)))
    return add_lanes(weight)


@inner_kernel
def _read_means(strip: int, separator: int, layout: Layout, work: Workspace) -> float:
    """Update the means of the sites that a separator answers for, and return the largest change."""
    forward, backward, belief = work.forward[separator], work.separators[0], work.separators[1]
    width, height = layout.site_levels.shape[:2]
    for at in range(0, len(belief), LANES):
        store(belief, at, load(forward, at) * load(backward, at))
    total, change = _dot(belief, layout.real_states) + _TINY, 0.0
    for row in range(0 if strip == 0 else 1, height if strip + height == len(work.means) else 2):
        for column in range(width if separator == len(work.forward) - 1 else 1):
            mean = _dot(belief, layout.site_levels[column, row]) / total
            change = max(change, abs(mean - work.means[strip + row, separator + column]))
            work.means[strip + row, separator + column] = mean
    return change


@inner_kernel
def _pass(behind: int, layout: Layout, factors: Factors, work: Workspace) -> tuple[float, float, float]:
    """Solve every strip, downwards if `behind` is 0. Return ln Z, the means' change and the least weight."""
    strips, windows = factors.kind.shape
    log_z, change, least_weight = 0.0, 0.0, 1.0
    for step in range(strips):
        strip = strips - 1 - step if behind else step
        for at in range(0, len(layout.real_states), LANES):
            store(work.forward[0], at, load(layout.real_states, at))
        for window in range(windows):
            for side in range(2):
                _gather(work.messages[side, strip, window], layout.widen[side], 1.0, work.wide_messages[side, window])
            factor = work.own_factors[factors.start[strip * windows + window] :]
            weight = _step_forward(factor, factors.run_start[factors.kind[strip, window]], window, layout, work)
            log_z += math.log(weight)
            least_weight = min(least_weight, weight)

        for at in range(0, len(layout.real_states), LANES):
            store(work.separators[0], at, load(layout.real_states, at))
        _fill(work.tail, 1.0)
        for window in range(windows, -1, -1):
            if window < windows:
                factor = work.own_factors[factors.start[strip * windows + window] :]
                _step_backward(factor, factors.run_start[factors.kind[strip, window]], window, behind, layout, work)
                if step < strips - 1:
                    opposing = work.messages[1 - behind, strip, window]
                    message = work.messages[behind, strip - 1 if behind else strip + 1, window]
                    log_z += math.log(_send(opposing, message, layout.narrow[1 - behind], window == 0, layout, work))
            change = max(change, _read_means(strip, window, layout, work))
    return log_z, change, least_weight


@kernel(_nrt=False)
def propagate(
    tables: Floats,
    layout: Layout,
    factors: Factors,
    work: Workspace,
    tolerances: tuple[float, float],
    log_z: Floats,
    converged: NDArray[np.bool_],
    history: Floats,
) -> None:
    """Run passes on each lattice until its means and its ln Z move by no more than the two tolerances.

    Fills log_z[lattice, pass], and history[sweep] if there is one. A sweep is a pass down and a pass up.
    """
    for lattice in range(len(tables)):
        _build_factors(tables[lattice], layout, factors, work)
        _fill(work.messages, 1.0)
        for number in range(log_z.shape[1]):
            log_z[lattice, number], change, least_weight = _pass(number % 2, layout, factors, work)
            if len(history):
                for row in range(history.shape[1]):
                    for column in range(history.shape[2]):
                        history[number // 2, row, column] = work.means[row, column]
            shift = abs(log_z[lattice, number] - log_z[lattice, number - 1]) if number else math.inf
            if change <= tolerances[0] and shift <= tolerances[1]:
                converged[lattice] = least_weight > LEAST_TRUSTED_WEIGHT
                break
