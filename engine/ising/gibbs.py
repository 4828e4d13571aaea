"""Gibbs sweeps: each site in turn becomes active with probability sigmoid(2J Σ_neighbours s + 2h).

That probability rises with the neighbour sum, so a site's random number amounts to a tipping point, the
least sum that makes it active. Tipping points do not depend on the spins, so they are drawn in SIMD lanes
beforehand, and the sweep itself only adds and compares bytes.

The plain form is `engine.textbook.gibbs`. Its test `uniform < chance` is `total >= tipping_point` here, and
its black and white squares are the two flat arrays of `checkerboard`.
"""

import numpy as np
from numpy.typing import NDArray

from engine._core.compiling import kernel
from engine._core.random_numbers import random_integer, subkey
from engine.ising import checkerboard
from engine.ising.odds import active_threshold


@kernel()
def _thresholds(coupling: float, field: float) -> NDArray[np.int32]:
    """The largest random integer that makes a site active, for each neighbour sum from −4 to 4."""
    thresholds = np.empty(9, np.int32)
    for index in range(9):
        thresholds[index] = active_threshold(2 * coupling * (index - 4) + 2 * field)
    return thresholds


@kernel()
def _draw_tipping_points(thresholds: NDArray[np.int32], key: int, tipping_points: NDArray[np.int8]) -> None:
    for site in range(tipping_points.size):
        number = random_integer(key, site)
        least_sum = -4
        for index in range(9):
            least_sum += number > thresholds[index]
        tipping_points[site] = least_sum


@kernel()
def checkerboard_sweeps(
    coupling: float, field: float, key: int, done: int, start: NDArray[np.uint8], frames: NDArray[np.uint8]
) -> None:
    """Fill `frames` with the sweeps that follow `start`, itself the result of `done` sweeps."""
    rows, columns = start.shape
    first, count = checkerboard.span(0, rows, columns)
    # A site's spin is 2·active − inside, which is 0 in the padding.
    active = np.zeros((2, checkerboard.colour_length(rows, columns)), np.uint8)
    inside = np.zeros(active.shape, np.uint8)
    checkerboard.split(start, active)
    checkerboard.split(np.ones(start.shape, np.uint8), inside)
    thresholds = _thresholds(coupling, field)
    tipping_points = np.empty(-(-count // 64) * 64, np.int8)
    for frame in range(len(frames)):
        for colour in range(2):
            _draw_tipping_points(thresholds, subkey(key, 2 * (done + frame) + colour), tipping_points)
            offsets = checkerboard.neighbour_offsets(colour, columns)
            for step in range(count):
                entry = np.uintp(first + step)
                total = 0
                for offset in offsets:
                    neighbour = np.uintp(first + offset + step)
                    total += 2 * active[1 - colour, neighbour] - inside[1 - colour, neighbour]
                active[colour, entry] = inside[colour, entry] & (np.int8(total) >= tipping_points[step])
        checkerboard.merge(active, frames[frame], 0, rows)


@kernel()
def raster_sweeps(
    coupling: float, field: float, key: int, done: int, start: NDArray[np.uint8], frames: NDArray[np.uint8]
) -> None:
    """As `checkerboard_sweeps`, but row by row from the top left, each site waiting for the one before."""
    rows, columns = start.shape
    spins = np.zeros((rows + 2, columns + 1), np.int8)
    for row in range(rows):
        for column in range(columns):
            spins[row + 1, column] = 2 * start[row, column] - 1
    thresholds = _thresholds(coupling, field)
    tipping_points, margins = np.empty(start.size, np.int8), np.empty(columns, np.int8)
    for frame in range(len(frames)):
        _draw_tipping_points(thresholds, subkey(key, done + frame), tipping_points)
        for row in range(rows):
            for column in range(columns):
                others = spins[row, column] + spins[row + 1, column + 1] + spins[row + 2, column]
                margins[column] = others - tipping_points[np.uintp(row * columns + column)]
            # Only this loop has to wait for the left neighbour. It takes a sign without a branch.
            spin = 0
            for column in range(columns):
                spin = ((spin + margins[column]) >> 63) | 1
                spins[row + 1, column] = spin
            for column in range(columns):
                frames[frame, row, column] = spins[row + 1, column] > 0


@kernel()
def fill_uniforms(key: int, raster: bool, uniforms: NDArray[np.float64]) -> None:
    """The random numbers of the sweeps above, by sweep and site, each in the middle of its step of 2^-31."""
    sweeps, rows, columns = uniforms.shape
    first, _ = checkerboard.span(0, rows, columns)
    for sweep in range(sweeps):
        for row in range(rows):
            for column in range(columns):
                colour, entry = checkerboard.locate(row, column, columns)
                stream, index = (sweep, row * columns + column) if raster else (2 * sweep + colour, entry - first)
                uniforms[sweep, row, column] = (random_integer(subkey(key, stream), index) + 0.5) / 2**31
