"""Each window's own factor, as a product of small tables. `windows.py` names the parts.

    factor = upper block's table × lower block's table × bridge

A window owns the site at (1, 1), and at an edge of the lattice the sites out to that edge. A site brings its prior, its
bonds up and to the left, and its sample. All these fit in one block, except the samples in a 3×3 window's middle row.
Those at the two ends of a strip fit in a separator. The one at the centre hears all nine sites, and is split:

    −s|z − x|² = −s|z₀ − x|² + 2s·Re((z − z₀)* x) + a constant

Here z is the sample less what the two sides add, x is what the other sites add, and z₀ is the point of a grid nearest
to z. The first term is the bridge, which all samples with that z₀ share. The second is a sum over sites, so it goes
into the blocks. The grid is just fine enough to keep that term from overflowing: one point at a low SNR, and
hundreds at a high one.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine._core.compiling import inner_kernel, kernel
from engine._core.vectors import LANES, aligned, exp, fill, load, repeat, reused, store
from engine.channels.evidence import Complexes, add_misfits, parts
from engine.channels.model import Channel, Floats, Signals
from engine.channels.windows import Integers, Site, Table, layout

_LARGEST_TILT = 80.0  # Nats.
_GRID_SIDE = 16  # Bridges are kept for this many points of the grid, squared.


class Terms(NamedTuple):
    """What a channel makes of each state, at any SNR. An axis `part` is for the real and the imaginary part."""

    heard: Floats  # [row, column, part, block state]: that site's sample, without noise
    log_priors: Floats  # [row, column, block state]: that site's prior and bonds
    is_high: Floats  # [row, column, block state]: 1 where that site's LLR counts
    heard_at_ends: Floats  # [left or right, part, separator state]
    from_sides: Complexes  # [pair of sides]: what they add to the centre's sample
    from_blocks: Floats  # [upper or lower, part, block state]: two shares of what the other sites add
    from_bridge: Floats  # [part, bridge state]: the sum of those shares
    sides_of: Integers  # [upper or lower, vector of a block]: its pair of sides


class Bridges(NamedTuple):
    """The bridges of the grid points that were last asked for."""

    sharpness: float
    spacing: float
    from_bridge: Floats
    points: Integers  # [slot, part]
    nearest: Complexes  # [slot]: the x that is nearest to z₀, where the bridge is 1
    tables: Floats  # [slot, bridge state]


class Factors(NamedTuple):
    blocks: Floats  # [strip, window, upper or lower, block state]
    ends: Floats  # [strip, left or right, separator state]
    points: Integers  # [strip, window, pair of sides, part]: z₀, in steps of the grid
    tilts: Floats  # [real slope, imaginary slope or offset; pair of sides], for the present window


def terms_of(channel: Channel, window: int) -> Terms:
    return _terms(
        tuple(channel.stencil.ravel()),
        channel.alphabet.points,
        channel.alphabet.probabilities,
        channel.coupling,
        window,
    )


@lru_cache(maxsize=16)
def _terms(
    taps: tuple[complex, ...], points: tuple[complex, ...], prior: tuple[float, ...], coupling: float, window: int
) -> Terms:
    tables, stencil, symbols = layout(len(points), window), np.reshape(taps, (3, 3)), np.array(points)

    def weighted(table: Table, weights: Signals, centre: Site) -> Signals:
        total = np.zeros(len(table.real), np.complex128)
        for (row, column), weight in np.ndenumerate(weights):
            site = centre[0] + row - 1, centre[1] + column - 1
            if weight and site in table.levels_at:
                total += weight * symbols[table.levels_at[site]]
        return total

    heard, log_priors, is_high = [], [], []
    for site in np.ndindex(window, window):
        block = tables.blocks[site[0] > 1]
        own, beside = block.levels_at[site], weighted(block, np.array([[0, 1], [1, 0]]), site)
        heard.append(parts(weighted(block, stencil, site)))
        log_priors.append(np.log(prior)[own] + coupling * (symbols[own] * beside).real)
        is_high.append(own.astype(np.float64))

    split = stencil if window == 3 else np.zeros((3, 3))
    top, bottom = split * [[1, 1, 1], [0, 1, 0], [0, 0, 0]], split * [[0], [0], [1]]
    sides = [(row, column) for column in (0, window - 1) for row in range(1, window - 1)]
    pairs = (len(points),) * len(sides)
    return Terms(
        np.reshape(heard, (window, window, 2, -1)),
        np.reshape(log_priors, (window, window, -1)),
        np.reshape(is_high, (window, window, -1)),
        np.array([parts(weighted(tables.left, split, (1, column))) for column in (0, 1)]),
        np.resize(np.add.outer(split[1, 0] * symbols, split[1, 2] * symbols), math.prod(pairs)).astype(np.complex128),
        np.array([parts(weighted(*share, (1, 1))) for share in zip(tables.blocks, (top, bottom), strict=True)]),
        parts(weighted(tables.bridge, top + bottom, (1, 1))),
        np.array(
            [np.ravel_multi_index([each.levels_at[at][::LANES] for at in sides], pairs) for each in tables.blocks]
        ),
    )


def empty_bridges(terms: Terms, sharpness: float) -> Bridges:
    steepness = sharpness * np.hypot(*terms.from_bridge).max()
    slots = _GRID_SIDE**2
    return Bridges(
        sharpness,
        _LARGEST_TILT / max(steepness, 1e-9),
        terms.from_bridge,
        np.full((slots, 2), np.iinfo(np.int64).max),
        np.empty(slots, np.complex128),
        aligned(slots, terms.from_bridge.shape[1]),
    )


def empty_factors(terms: Terms, strips: int, windows: int) -> Factors:
    return Factors(
        reused("factors", strips, windows, 2, terms.heard.shape[-1]),
        aligned(strips, 2, terms.heard_at_ends.shape[-1]),
        np.zeros((strips, windows, len(terms.from_sides), 2), np.int64),
        np.zeros((3, len(terms.from_sides))),
    )


@inner_kernel
def find_bridge(bridges: Bridges, real: int, imaginary: int) -> int:
    """The slot that holds the bridge of a grid point, until another point needs it."""
    slot = (real + _GRID_SIDE * imaginary) % _GRID_SIDE**2
    if bridges.points[slot, 0] != real or bridges.points[slot, 1] != imaginary:
        bridges.points[slot, 0], bridges.points[slot, 1] = real, imaginary
        point = complex(real, imaginary) * bridges.spacing
        bridges.nearest[slot] = _fill_likelihoods(point, bridges.from_bridge, bridges.sharpness, bridges.tables[slot])
    return slot


@kernel(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)
def _fill_likelihoods(sample: complex, heard: Floats, sharpness: float, table: Floats) -> complex:
    """Fill the table with a sample's likelihoods, scaled to a peak of 1. Return what is heard at that peak."""
    fill(table, 0.0)
    peak = add_misfits(sample, heard, sharpness, table)
    best = 0
    while table[best] != peak:
        best += 1
    for at in range(0, len(table), LANES):
        store(table, at, exp(load(table, at) - repeat(peak)))
    return complex(heard[0, best], heard[1, best])


@inner_kernel
def _split_centre(sample: complex, points: Integers, terms: Terms, bridges: Bridges, tilts: Floats) -> float:
    """Choose each pair of sides' grid point, and the tilt that makes up for it. Return the log of the scale."""
    peak = -math.inf
    for sides in range(len(points)):
        target = sample - terms.from_sides[sides]
        steps = target * (1 / bridges.spacing)
        real, imaginary = math.floor(steps.real + 0.5), math.floor(steps.imag + 0.5)
        points[sides, 0], points[sides, 1] = real, imaginary
        nearest = bridges.nearest[find_bridge(bridges, real, imaginary)]
        slope = 2 * bridges.sharpness * (target - complex(real, imaginary) * bridges.spacing)
        best = -bridges.sharpness * _energy(target - nearest)
        tilts[0, sides], tilts[1, sides] = slope.real, slope.imag
        tilts[2, sides] = best - slope.real * nearest.real - slope.imag * nearest.imag
        peak = max(peak, best)
    for sides in range(len(points)):
        tilts[2, sides] -= peak
    return peak


@inner_kernel
def _energy(value: complex) -> float:
    return value.real**2 + value.imag**2


@inner_kernel
def _owned(place: int, places: int, window: int) -> tuple[int, int]:
    return 0 if place == 0 else 1, window if place == places - 1 else 2


@kernel(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)
def fill_factors(samples: Complexes, llr: Floats, terms: Terms, bridges: Bridges, factors: Factors) -> float:
    """Fill in one lattice's factors, and return the log of the scale that was taken out of them."""
    strips, windows, _, states = factors.blocks.shape
    size, tilts, log_scale = len(terms.heard), factors.tilts, 0.0
    for strip in range(strips):
        for end in range(2):
            table, heard = factors.ends[strip, end], terms.heard_at_ends[end]
            sample = samples[strip + 1, -end] if size == 3 else 0j
            log_scale -= bridges.sharpness * _energy(
                sample - _fill_likelihoods(sample, heard, bridges.sharpness, table)
            )
        for window in range(windows):
            blocks = factors.blocks[strip, window]
            fill(blocks, 0.0)
            for row in range(*_owned(strip, strips, size)):
                for column in range(*_owned(window, windows, size)):
                    logs, odds = blocks[int(row > 1)], llr[strip + row, window + column]
                    log_priors, is_high = terms.log_priors[row, column], terms.is_high[row, column]
                    peak = max(odds, 0.0)
                    if size != 3 or row != 1:
                        sample = samples[strip + row, window + column]
                        peak += add_misfits(sample, terms.heard[row, column], bridges.sharpness, logs)
                    for at in range(0, states, LANES):
                        site_term = load(log_priors, at) + repeat(odds) * load(is_high, at) - repeat(peak)
                        store(logs, at, load(logs, at) + site_term)
                    log_scale += peak

            centre = samples[strip + 1, window + 1] if size == 3 else 0j
            log_scale += _split_centre(centre, factors.points[strip, window], terms, bridges, tilts)
            for side in range(2):
                logs, share = blocks[side], terms.from_blocks[side]
                for at in range(0, states, LANES):
                    sides = terms.sides_of[side, at // LANES]
                    tilt = repeat(tilts[0, sides]) * load(share, at) + repeat(tilts[1, sides]) * load(
                        share, states + at
                    )
                    store(logs, at, load(logs, at) + tilt + repeat(0.0 if side else tilts[2, sides]))
            for at in range(0, blocks.size, LANES):
                store(blocks, at, exp(load(blocks, at)))
    return log_scale
