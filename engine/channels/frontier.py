"""Exact sums over a lattice, one site at a time.

In reading order on a lattice W wide, a sample touches only the sites from the one above it to the one below, and one
more at each end if the stencil has those corners. So keep a table over the last 2W to 2W + 2 sites, the frontier, and
for each sample take the step

    after(rest, newest) = Σ_oldest before(oldest, rest) · factor(oldest, rest, newest)

The oldest site is the lowest digit of a state and the newest is the highest. The rest is a group and two low digits.
The factor depends on few of a group's digits, so groups share its entries: factor[codes[group], oldest, newest, low].
Sites beyond the lattice stay at level 0, and the samples next to them are shifted to make up for it.

The plain form is `engine.textbook.forward`, which takes W of these steps at once.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine._core.compiling import inner_kernel, kernel
from engine._core.vectors import (
    LANES,
    add_lanes,
    aligned,
    exp,
    larger,
    largest_lane,
    load,
    padded,
    repeat,
    store,
    unzip,
)
from engine.channels.evidence import Columns, Complexes, add_misfits, parts
from engine.channels.model import Channel, Floats, Signals
from engine.channels.signals import correlate

Codes = NDArray[np.uint16]


class Steps(NamedTuple):
    """What a channel makes of the frontier in each column, at any SNR."""

    behind: int  # how many sites of the frontier come before the sample's own
    ahead: int
    codes: Codes  # [group]
    heard: Floats  # [column, real or imaginary part, entry]: the sample, without noise
    log_priors: Floats  # [column, entry]: the own site's prior, and its bonds up and to the left
    is_high: Floats  # [entry]: 1 where the own site's LLR counts


def reach(stencil: Signals, width: int) -> tuple[int, int]:
    """How many sites a sample hears before its own and after it. Two at least are kept, to have low digits."""
    return max(width + bool(stencil[0, 0]), 2), max(width + bool(stencil[2, 2]), 2)


def sweep(
    channel: Channel,
    received: Signals,
    columns: Columns | None = None,
    llr: Floats | None = None,
    in_logs: bool = False,
    backwards: bool = False,
    keep: bool = False,
) -> tuple[Floats, Floats, Floats]:
    """Run over a stack of lattices (count, N1, N2). `columns` that do not send need independent inputs.

    Returns the log of each step's weight, and of the scale that was taken out of its factor, both as [lattice, site].
    Going forwards, they all add up to ln Z with the Gaussian's constant. Third, if `keep`, comes the last lattice's
    frontier at the start of rows 1, 3 and so on.
    """
    count, rows, width = received.shape
    columns, lowest = columns or Columns.all(width), channel.levels[0]
    alphabet, stencil = channel.alphabet, channel.stencil
    steps = _steps(tuple(stencil.ravel()), alphabet.points, alphabet.probabilities, channel.coupling, columns.sending)

    beyond = np.zeros((1, rows + 2, width), type(lowest))
    beyond[:, [0, -1]] = lowest * np.array(columns.sending)
    samples = (received + correlate(beyond, stencil)[:, 1:-1]).astype(np.complex128).reshape(count, -1)
    # The top row's bonds to spins of −1 are undone by a field of J, which is an LLR of 2J and a factor of e^−J.
    odds, log_scales = np.zeros((rows, width)) if llr is None else llr.copy(), np.empty((count, rows, width))
    odds[0] += 2 * channel.coupling
    log_scales[:] = channel.log_peak_density * np.array(columns.heard)
    log_scales[:, 0] -= channel.coupling

    states = len(alphabet.points) ** (steps.behind + steps.ahead)
    log_weights, log_scales = np.empty(samples.shape), log_scales.reshape(samples.shape)
    kept, sharpness = np.empty(((rows + 1) // 2 if keep else 0, states)), channel.sharpness * np.array(columns.heard)
    # A tuple's length is known when the kernel is compiled, so the loops over levels unroll.
    digits = tuple(np.arange(len(alphabet.points), dtype=np.uint64))
    frontiers, factor = aligned(2, states), aligned(steps.log_priors.shape[1])
    _sweep(
        samples,
        odds.ravel(),
        sharpness,
        steps,
        digits,
        in_logs,
        backwards,
        frontiers,
        factor,
        log_weights,
        log_scales,
        kept,
    )
    return log_weights, log_scales, kept


@lru_cache(maxsize=8)
def _steps(
    taps: tuple[complex, ...],
    points: tuple[complex, ...],
    prior: tuple[float, ...],
    coupling: float,
    sending: tuple[bool, ...],
) -> Steps:
    stencil, symbols, levels, width = np.reshape(taps, (3, 3)), np.array(points), len(points), len(sending)
    behind, ahead = reach(stencil, width)
    newest = behind + ahead
    gains, bonds = np.zeros((width, newest + 1), np.complex128), np.zeros((width, newest + 1))
    for column in range(width):
        for (row, across), tap in np.ndenumerate(stencil):
            if tap and 0 <= column + across - 1 < width and sending[column + across - 1]:
                gains[column, behind + (row - 1) * width + across - 1] = tap
        bonds[column, behind - width] = coupling
        bonds[column, behind - 1] += coupling if column else 0

    used = [place for place in range(3, newest) if place == behind or gains[:, place].any() or bonds[:, place].any()]
    codes = np.zeros(1, np.uint16)
    for place in range(3, newest):
        digit = np.arange(levels, dtype=np.uint16) * (levels ** used.index(place) if place in used else 0)
        codes = (digit[:, None] + codes).ravel()
    places = [*reversed(used), 0, newest, 2, 1]
    entries = np.minimum(np.arange(padded(levels ** len(places))), levels ** len(places) - 1)
    found = np.array(np.unravel_index(entries, (levels,) * len(places)))
    own = found[places.index(behind)]
    log_priors = np.log(prior)[own] + (symbols[own] * (bonds[:, places] @ symbols[found])).real
    heard = np.array([parts(column) for column in gains[:, places] @ symbols[found]])
    return Steps(behind, ahead, codes, heard, log_priors, own.astype(np.float64))


@inner_kernel
def _fill_factor(sample: complex, odds: float, sharpness: float, steps: Steps, column: int, factor: Floats) -> float:
    """Fill in the logs of one step's factor, and return the largest."""
    for at in range(0, len(factor), LANES):
        store(factor, at, load(steps.log_priors[column], at) + repeat(odds) * load(steps.is_high, at))
    add_misfits(sample, steps.heard[column], sharpness, factor)
    peak = repeat(-math.inf)
    for at in range(0, len(factor), LANES):
        peak = larger(peak, load(factor, at))
    return largest_lane(peak)


@kernel(_nrt=False, forceinline=True, fastmath={"contract", "reassoc"})
def _step(before: Floats, factor: Floats, codes: Codes, digits: tuple, backwards: np.bool_, after: Floats) -> float:
    """One step, or its transpose. Returns the sum of `after`."""
    levels = np.uint64(len(digits))
    lows = levels * levels
    rests, weight = np.uint64(len(codes)) * lows, 0.0
    for group in range(np.uint64(len(codes))):
        for low in range(lows):
            rest, entry, subtotal = group * lows + low, np.uint64(codes[group]) * lows * lows + low, 0.0
            for target in range(levels):
                total = 0.0
                for source in range(levels):
                    at = source * rests + rest if backwards else rest * levels + source
                    ends = target * levels + source if backwards else source * levels + target
                    total += before[at] * factor[entry + ends * lows]
                after[rest * levels + target if backwards else target * rests + rest] = total
                subtotal += total
            weight += subtotal
    return weight


@kernel(_nrt=False)
def _binary_step(before: Floats, factor: Floats, codes: Codes, after: Floats) -> float:
    """`_step` forwards for two levels, where a group is one vector."""
    rests, weight = len(codes) * LANES, repeat(0.0)
    for group in range(len(codes)):
        rest, entry = group * LANES, np.int64(codes[group]) * 4 * LANES
        was_low, was_high = unzip(load(before, 2 * rest), load(before, 2 * rest + LANES))
        low = was_low * load(factor, entry) + was_high * load(factor, entry + 2 * LANES)
        high = was_low * load(factor, entry + LANES) + was_high * load(factor, entry + 3 * LANES)
        store(after, rest, low)
        store(after, rests + rest, high)
        weight += low + high
    return add_lanes(weight)


@kernel(_nrt=False)
def _step_in_logs(before: Floats, factor: Floats, codes: Codes, levels: int, backwards: bool, after: Floats) -> None:
    lows = levels * levels
    rests = len(codes) * lows
    for rest in range(rests):
        entry = codes[rest // lows] * lows * lows + rest % lows
        for target in range(levels):
            total = -math.inf
            for source in range(levels):
                at = source * rests + rest if backwards else rest * levels + source
                ends = target * levels + source if backwards else source * levels + target
                total = np.logaddexp(total, before[at] + factor[entry + ends * lows])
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
    samples: Complexes,
    odds: Floats,
    sharpness: Floats,
    steps: Steps,
    digits: tuple,
    in_logs: bool,
    backwards: bool,
    frontiers: Floats,
    factor: Floats,
    log_weights: Floats,
    log_scales: Floats,
    kept: Floats,
) -> None:
    sites, width, states, levels = len(odds), len(sharpness), frontiers.shape[1], len(digits)
    nothing, one = (-math.inf, 0.0) if in_logs else (0.0, 1.0)
    for lattice in range(len(samples)):
        before, after = frontiers[0], frontiers[1]
        # The sites beyond the lattice are at level 0, and those beside them are free.
        before.fill(nothing)
        for state in range(levels ** (steps.behind if backwards else min(steps.ahead, sites))):
            before[state if backwards else state * levels**steps.behind] = one
        scale = 1.0
        for step in range(sites + 1):
            done = sites - step if backwards else step
            if len(kept) and done % (2 * width) == width:
                for state in range(states):
                    kept[done // (2 * width), state] = before[state]
            if step == sites:
                break
            site = done - 1 if backwards else done
            peak = _fill_factor(
                samples[lattice, site], odds[site], sharpness[site % width], steps, site % width, factor
            )
            log_scales[lattice, site] += peak
            for at in range(0, len(factor), LANES):
                entries = load(factor, at) - repeat(peak)
                store(factor, at, entries if in_logs else exp(entries) * repeat(scale))
            weight = 1.0
            if in_logs:
                _step_in_logs(before, factor, steps.codes, levels, backwards, after)
            elif backwards:
                weight = _step(before, factor, steps.codes, digits, np.bool_(True), after)
            elif levels == 2:
                weight = _binary_step(before, factor, steps.codes, after)
            else:
                weight = _step(before, factor, steps.codes, digits, np.bool_(False), after)
            if not backwards and site + steps.ahead >= sites:  # The newest site is past the end.
                after[states // levels :].fill(nothing)
                weight = _total(after[: states // levels])
            if in_logs:
                log_weights[lattice, site] = _normalise_logs(after)
            else:
                log_weights[lattice, site], scale = math.log(weight), 1 / weight
            before, after = after, before
