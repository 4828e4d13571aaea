"""Gauss–Newton steps that move a few near-field paths off the search grid, all at once.

A path is a row of seven numbers: its gain c (real, imaginary), its direction (a, b), its curvature
κ = 1/d, and two astigmatisms (e, f), which are zero for a spherical wave. Its response is c·exp(iφ),

    φ = π (ax + by − κ (x² + y² − (ax + by)²)/2 − e (x² − y²)/2 − f xy),

with (x, y) measured from the panel's centre. The cost is Σ w |r − Σ paths|² + Σ ridge · parameter².
"""

import math

import numpy as np
from numpy.typing import NDArray

from engine._core.compiling import kernel

Floats = NDArray[np.float64]
Complexes = NDArray[np.complex128]

PARAMETERS = 7
_MOST_STEPS = 20
# The monomials 1, x, y, x², xy, y², as powers of x and of y.
_X_POWER = (0, 1, 0, 2, 1, 0)
_Y_POWER = (0, 0, 1, 0, 1, 2)


@kernel()
def refine(
    received: Complexes, weights: Floats, ridge: Floats, tolerance: float, paths: Floats, residual: Complexes
) -> float:
    """Improve `paths` in place until a step promises less than `tolerance`, and return their cost."""
    count = len(paths)
    waves = np.empty((count, received.shape[0], received.shape[1]), np.complex128)
    system = np.empty((count * PARAMETERS, count * PARAMETERS + 1))
    step = np.empty(count * PARAMETERS)
    flat = paths.reshape(-1)
    cost = _evaluate(received, weights, ridge, paths, waves, residual)
    for _ in range(_MOST_STEPS):
        _normal_equations(weights, ridge, paths, waves, residual, system)
        if not _solve(system, step) > tolerance:
            break
        taken = 0.0
        for share in (1.0, 0.4, 0.1, 0.02, 0.0):  # Back off until the cost falls.
            for index in range(len(flat)):
                flat[index] += (share - taken) * step[index]
            taken = share
            trial = _evaluate(received, weights, ridge, paths, waves, residual)
            if trial < cost:
                break
        gain, cost = cost - trial, trial
        if gain < tolerance:
            break
    return cost


@kernel(fastmath=True)
def fill_wave(path: Floats, wave: Complexes) -> None:
    # exp(iφ) with no sine per antenna: φ = φ(x, 0) + φ(0, y) + twist·xy, so from one row to the next
    # the part that depends on y turns by the same exp(i·twist·y).
    rows, columns = wave.shape
    a, b, curvature = path[2], path[3], path[4]
    bend_x = (curvature * (1 - a * a) + path[5]) / 2
    bend_y = (curvature * (1 - b * b) - path[5]) / 2
    twist = curvature * a * b - path[6]
    across, turn = np.empty(columns, np.complex128), np.empty(columns, np.complex128)
    top = (1 - rows) / 2
    for column in range(columns):
        y = column - (columns - 1) / 2
        across[column] = _phasor(y * (b - bend_y * y + twist * top))
        turn[column] = _phasor(twist * y)
    for row in range(rows):
        x = top + row
        down = _phasor(x * (a - bend_x * x))
        for column in range(columns):
            wave[row, column] = down * across[column]
            across[column] *= turn[column]


@kernel()
def _phasor(half_turns: float) -> complex:
    return complex(math.cos(math.pi * half_turns), math.sin(math.pi * half_turns))


@kernel(fastmath=True)
def _evaluate(
    received: Complexes, weights: Floats, ridge: Floats, paths: Floats, waves: Complexes, residual: Complexes
) -> float:
    rows, columns = received.shape
    cost = 0.0
    source = received
    for index in range(len(paths)):
        fill_wave(paths[index], waves[index])
        gain = complex(paths[index, 0], paths[index, 1])
        for row in range(rows):
            for column in range(columns):
                residual[row, column] = source[row, column] - gain * waves[index, row, column]
        source = residual
        for parameter in range(PARAMETERS):
            cost += ridge[parameter] * paths[index, parameter] * paths[index, parameter]
    for row in range(rows):
        for column in range(columns):
            left = source[row, column]
            cost += weights[row, column] * (left.real * left.real + left.imag * left.imag)
    return cost


@kernel(fastmath=True)
def _normal_equations(
    weights: Floats, ridge: Floats, paths: Floats, waves: Complexes, residual: Complexes, system: Floats
) -> None:
    # The textbook system is Re(JᴴWJ) step = Re(JᴴW residual). Each column of the Jacobian J is a path's
    # wave times a quadratic in (x, y), so J is never formed: both sides follow from the moments
    # Σ w · conj(wave) · other · xⁱ yʲ. `system` is the upper triangle, with the right side as last column.
    count = len(paths)
    slopes = np.zeros((count, PARAMETERS, 6), np.complex128)
    moments = np.empty((5, 5), np.complex128)
    for index in range(count):
        _fill_slopes(paths[index], slopes[index])
    for first in range(count):
        for second in range(first, count + 1):
            _fill_moments(weights, waves[first], waves[second] if second < count else residual, moments)
            for parameter in range(PARAMETERS):
                equation = system[first * PARAMETERS + parameter]
                equation[second * PARAMETERS : (second + 1) * PARAMETERS] = 0.0
                for term in range(6):
                    product = 0j
                    for own in range(6):
                        moment = moments[_X_POWER[own] + _X_POWER[term], _Y_POWER[own] + _Y_POWER[term]]
                        product += slopes[first, parameter, own].conjugate() * moment
                    if second == count:
                        equation[-1] = product.real - ridge[parameter] * paths[first, parameter]
                        break
                    for other in range(PARAMETERS):
                        equation[second * PARAMETERS + other] += (product * slopes[second, other, term]).real
                if second == first:
                    equation[first * PARAMETERS + parameter] += ridge[parameter]


@kernel()
def _fill_slopes(path: Floats, slopes: Complexes) -> None:
    """∂(c·exp(iφ))/∂parameter over exp(iφ), as coefficients of 1, x, y, x², xy, y²."""
    a, b, curvature = path[2], path[3], path[4]
    spin = 1j * math.pi * complex(path[0], path[1])
    slopes[0, 0], slopes[1, 0] = 1, 1j
    slopes[2, 1], slopes[2, 3], slopes[2, 4] = spin, spin * curvature * a, spin * curvature * b
    slopes[3, 2], slopes[3, 4], slopes[3, 5] = spin, spin * curvature * a, spin * curvature * b
    slopes[4, 3], slopes[4, 4], slopes[4, 5] = spin * (a * a - 1) / 2, spin * a * b, spin * (b * b - 1) / 2
    slopes[5, 3], slopes[5, 5], slopes[6, 4] = -spin / 2, spin / 2, -spin


@kernel(fastmath=True)
def _fill_moments(weights: Floats, wave: Complexes, other: Complexes, moments: Complexes) -> None:
    rows, columns = weights.shape
    moments[:] = 0
    for row in range(rows):
        sum_0 = sum_1 = sum_2 = sum_3 = sum_4 = 0j
        for column in range(columns):
            y = column - (columns - 1) / 2
            term = weights[row, column] * wave[row, column].conjugate() * other[row, column]
            sum_0 += term
            sum_1 += term * y
            sum_2 += term * (y * y)
            sum_3 += term * (y * y * y)
            sum_4 += term * (y * y * y * y)
        scale = 1.0
        for power in range(5):
            moments[power, 0] += scale * sum_0
            moments[power, 1] += scale * sum_1
            moments[power, 2] += scale * sum_2
            moments[power, 3] += scale * sum_3
            moments[power, 4] += scale * sum_4
            scale *= row - (rows - 1) / 2


@kernel()
def _solve(system: Floats, step: Floats) -> float:
    """Symmetric Gaussian elimination. Returns the fall in cost that `step` promises."""
    # Not SciPy's: leaving the kernel for each small system makes an estimate a quarter slower (docs/benchmarks.md).
    size = len(step)
    promise = 0.0
    for pivot in range(size):
        system[pivot, pivot] *= 1 + 1e-9  # Paths may coincide, and a line of antennas hides a direction.
    for pivot in range(size):
        promise += system[pivot, size] * system[pivot, size] / system[pivot, pivot]
        for row in range(pivot + 1, size):
            factor = system[pivot, row] / system[pivot, pivot]
            source, target = system[pivot, row:], system[row, row:]
            for column in range(len(target)):
                target[column] -= factor * source[column]
    for row in range(size - 1, -1, -1):
        total = system[row, size]
        for column in range(row + 1, size):
            total -= system[row, column] * step[column]
        step[row] = total / system[row, row]
    return promise
