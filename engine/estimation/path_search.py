"""The M-step's search: find the near-field paths on a weighted set of antennas, strongest first."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine._core.compiling import kernel
from engine.estimation.near_field import NearFieldPath, nearest_range
from engine.estimation.path_fitting import PARAMETERS, Complexes, Floats, fill_wave, refine

_SEARCH_DEPTH = 4  # The search goes this many times nearer than the nearest simulated path.
_MOST_RANGES = 16
_PADDING = 1.5  # FFT bins per antenna along each side.
_SETTLED = 0.05  # A change of the cost by this share of the noise variance is not worth a step.
_DETECTION_MARGIN = 4.0  # In noise variances, above what chance would explain.


class _Fit(NamedTuple):
    cost: float
    paths: Floats
    residual: Complexes


def fit_paths(
    received: Complexes, weights: Floats, noise_variance: float, most: int
) -> tuple[Complexes, list[NearFieldPath]]:
    """The sum ĝ of up to `most` paths that minimises Σ w |r − ĝ|², and those paths.

    Each path starts at the highest peak of the residual's zero-padded FFT over a few ranges, and then
    all paths so far are refined together. A path that explains no more than noise would is left out.
    """
    if received.shape[0] > received.shape[1]:  # The kernels run fastest along long rows.
        channel, turned = fit_paths(received.T.copy(), weights.T.copy(), noise_variance, most)
        return channel.T.copy(), [_transposed(path) for path in turned]
    rows, columns = received.shape
    antennas, squares, energy, centre_x, centre_y, spread = _summarise(received, weights)
    if energy == 0:
        return np.zeros_like(received), []

    # Ranges so close together that the phase at the region's rim is never far off.
    sharpest = _SEARCH_DEPTH / nearest_range(received.shape)
    ranges = min(1 + int(sharpest * spread), _MOST_RANGES)
    curvatures = (np.arange(ranges) + 0.4) * (sharpest / ranges if spread * sharpest > 1 else 0.0)
    spectra: NDArray[Any] = np.empty((ranges, _padded(rows), _padded(columns)), np.complex64)
    filled = spectra[:, :, :columns]

    # Gaussian priors: these make the gains MMSE estimates, and hold the rest steady on a tiny region.
    gain, bend = most * antennas / energy, 2 / sharpest**2
    astigmatic = noise_variance * np.array([gain, gain, 1, 1, bend, bend, bend])
    spherical = astigmatic * [1, 1, 1, 1, 1, 1e12, 1e12]
    # The highest of n noise peaks explains about ln n times the noise on one antenna.
    noise = noise_variance * squares / antennas
    highest_noise_peak = math.log(antennas**2 / squares) + _DETECTION_MARGIN

    squared_weights = weights**2

    def pursue(ridge: Floats) -> list[_Fit]:
        """The fits with no path, one path, two paths, …"""
        fits = [_Fit(energy, np.zeros((0, PARAMETERS)), received)]
        for _ in range(most):
            best = fits[-1]
            _dechirp(best.residual, weights, curvatures, spectra)
            np.fft.fft(filled, axis=1, norm="forward", out=filled)
            np.fft.fft(spectra, axis=2, norm="forward", out=spectra)
            paths = np.concatenate([best.paths, np.zeros((1, PARAMETERS))])
            _start_path(spectra, curvatures, centre_x, centre_y, best.residual, weights, paths[-1])
            trial = _refined(received, weights, ridge, _SETTLED * noise, paths)
            # The weights favour antennas whose noise happens to be strong, so measure it on them too.
            noise_left = _summarise(trial.residual, squared_weights)[2] / antennas
            if not trial.cost < best.cost - max(noise, noise_left) * highest_noise_peak:
                break
            fits.append(trial)
        return fits

    def price_of_bending(fit: _Fit) -> float:
        return max(noise, fit.cost / antennas) * (2 * len(fit.paths) + _DETECTION_MARGIN)

    def bends(fit: _Fit) -> bool:
        price = price_of_bending(fit)
        return _refined(received, weights, astigmatic, price, fit.paths.copy()).cost < fit.cost - price

    # Spherical fronts are the model, but clear evidence may bend them: a real array is never so exact.
    # The first path is tried alone as well, since a cluster of spherical paths can mimic a bent one.
    fits = pursue(spherical)
    fit = fits[-1]
    if len(fit.paths) and (bends(fit) or (len(fit.paths) > 1 and bends(fits[1]))):
        bent = pursue(astigmatic)[-1]
        if bent.cost < fit.cost - price_of_bending(bent):
            fit = bent
    return received - fit.residual, [_described(*row) for row in fit.paths.tolist()]


def _described(
    real: float, imaginary: float, a: float, b: float, curvature: float, e: float, f: float
) -> NearFieldPath:
    return NearFieldPath((a, b), 1 / curvature if curvature else math.inf, complex(real, imaginary), (e, f))


def _transposed(path: NearFieldPath) -> NearFieldPath:
    (a, b), (e, f) = path.direction, path.astigmatism
    return NearFieldPath((b, a), path.range, path.gain, (-e, f))


def _refined(received: Complexes, weights: Floats, ridge: Floats, tolerance: float, paths: Floats) -> _Fit:
    residual = np.empty_like(received)
    return _Fit(refine(received, weights, ridge, tolerance, paths, residual), paths, residual)


def _padded(side: int) -> int:
    """A length that the FFT is quick at, and that leaves no peak far from a bin."""
    # Not SciPy's next_fast_len: other bins start the search elsewhere, and would change the picture of a saved link.
    least = int(_PADDING * side)
    power = 1 << (least - 1).bit_length()
    return 3 * power // 4 if 3 * power // 4 >= least else power


@kernel(fastmath=True)
def _summarise(received: Complexes, weights: Floats) -> tuple[float, float, float, float, float, float]:
    """Σw, Σw², Σw|r|², the centre of the weights, and their mean squared distance from it."""
    rows, columns = weights.shape
    total = 1e-100
    squares = energy = sum_x = sum_y = sum_radii = 0.0
    for row in range(rows):
        x = row - (rows - 1) / 2
        for column in range(columns):
            y, weight, value = column - (columns - 1) / 2, weights[row, column], received[row, column]
            total += weight
            squares += weight * weight
            energy += weight * (value.real * value.real + value.imag * value.imag)
            sum_x += weight * x
            sum_y += weight * y
            sum_radii += weight * (x * x + y * y)
    x, y = sum_x / total, sum_y / total
    return total, squares, energy, x, y, sum_radii / total - x * x - y * y


@kernel(fastmath=True)
def _dechirp(residual: Complexes, weights: Floats, curvatures: Floats, spectra: NDArray[np.complex64]) -> None:
    """Flatten a broadside wave of each curvature into a plane one, and pad with zeros."""
    rows, columns = residual.shape
    broadside, chirp = np.zeros(PARAMETERS), np.empty((rows, columns), np.complex128)
    spectra[:] = 0
    for index in range(len(curvatures)):
        broadside[4] = -curvatures[index]
        fill_wave(broadside, chirp)
        for row in range(rows):
            for column in range(columns):
                weighted = weights[row, column] * residual[row, column]
                spectra[index, row, column] = weighted * chirp[row, column]


@kernel(fastmath=True)
def _start_path(
    spectra: NDArray[np.complex64],
    curvatures: Floats,
    centre_x: float,
    centre_y: float,
    residual: Complexes,
    weights: Floats,
    path: Floats,
) -> None:
    """The path that has the highest peak's slope and mean curvature at the region's centre."""
    _, padded_rows, padded_columns = spectra.shape
    flat = spectra.reshape(-1)
    peak, highest = 0, np.float32(0)
    for index in range(len(flat)):
        height = flat[index].real * flat[index].real + flat[index].imag * flat[index].imag
        if height > highest:
            peak, highest = index, height
    bend = curvatures[peak // (padded_rows * padded_columns)]
    slope_x = 2 * (peak // padded_columns % padded_rows) / padded_rows - bend * centre_x
    slope_y = 2 * (peak % padded_columns) / padded_columns - bend * centre_y
    a = b = curvature = 0.0
    for _ in range(4):
        along = a * centre_x + b * centre_y
        curvature = bend / (1 - min(a * a + b * b, 1.0) / 2)
        a = (slope_x + curvature * (centre_x - a * along) + 1) % 2 - 1
        b = (slope_y + curvature * (centre_y - b * along) + 1) % 2 - 1
    path[2], path[3], path[4] = a, b, curvature

    rows, columns = residual.shape
    wave = np.empty((rows, columns), np.complex128)
    fill_wave(path, wave)
    match, total = 0j, 0.0
    for row in range(rows):
        for column in range(columns):
            match += weights[row, column] * wave[row, column].conjugate() * residual[row, column]
            total += weights[row, column]
    path[0], path[1] = match.real / total, match.imag / total
