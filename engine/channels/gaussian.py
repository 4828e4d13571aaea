"""Rates in closed form, and the Gaussian model of the output that serves as a control variate."""

import math

import numpy as np

from engine._core import checks
from engine._core.compiling import kernel
from engine.channels.evidence import Columns
from engine.channels.model import SNR_LIMIT_DB, Channel, Floats, checked_channel

LARGEST_SIZE = 128


def gaussian_rate(channel: Channel, size: int | None = None) -> float:
    """Bits per site when the symbols are Gaussian with power K, the number of users.

    On a size × size lattice this is ½ log2 det(I + K·SNR·SSᵀ) / size². On the infinite plane (None) it is
    ½ ∬ log2(1 + K·SNR·H²) du dv, with H the Fourier transform of the stencil.

    >>> round(gaussian_rate(Channel("hex", alpha=0.5, snr_db=0)), 4)
    0.5664
    """
    checked_channel(channel)
    if size is None:
        return _plane_rate(channel)
    size = checks.whole_number("size", size, 1, LARGEST_SIZE)
    diagonal = covariance_root(channel, size, Columns.all(size))[0]
    return float(np.log2(diagonal / math.sqrt(channel.noise_variance)).mean())


def bpsk_rate(snr_db: float) -> float:
    """Bits per symbol of ±1 signalling without interference: 1 − E log2(1 + exp(−2y/σ²)), given +1.

    >>> round(bpsk_rate(0), 4)
    0.4859
    """
    snr = 10 ** (checks.number("snr_db", snr_db, -SNR_LIMIT_DB, SNR_LIMIT_DB) / 10)
    noise = np.linspace(-10, 10, 801)
    weights = np.exp(-(noise**2) / 2)
    doubt = np.logaddexp(0, -2 * (snr + math.sqrt(snr) * noise))
    return float(1 - np.average(doubt, weights=weights) / math.log(2))


def _plane_rate(channel: Channel) -> float:
    # For a fixed u, H = offset + swing · cos(2πv + phase), and 1 + snr·H² = snr · |H + i/√snr|². The mean of
    # ln|z + swing · cos| is ln|z + √(z² − swing²)| − ln 2, with the larger root. That leaves one integral.
    snr = channel.users / channel.noise_variance
    points = 1024
    half_angle = (np.arange(points) + 0.5) * (np.pi / 2 / points)
    shifted = 1 + 2 * channel.alpha * np.cos(2 * half_angle) + 1j / math.sqrt(snr)
    swing = 2 * channel.alpha * (2 * np.cos(half_angle) if channel.topology == "hex" else 1)
    root = np.sqrt(shifted**2 - swing**2)
    larger = np.maximum(np.abs(shifted + root), np.abs(shifted - root))
    return float(np.log2(larger * (math.sqrt(snr) / 2)).mean())


def covariance_root(channel: Channel, rows: int, columns: Columns) -> Floats:
    """The Cholesky factor L of the samples' covariance K·SSᵀ + σ²I, as a band: L[n + k, n] at [k, n].

    A sample that is not heard stands alone, with variance σ².
    """
    from scipy.linalg import cholesky_banded

    width = len(columns.sending)
    band = np.zeros((rows * width, 2 * width + 1))
    sending, heard = (np.array(flags, np.float64) for flags in (columns.sending, columns.heard))
    _fill_covariance(math.sqrt(channel.users) * channel.stencil, rows, sending, heard, band)
    band[:, 0] += channel.noise_variance
    return cholesky_banded(band.T, lower=True, overwrite_ab=True, check_finite=False)


def whitened_energies(channel: Channel, received: Floats, columns: Columns) -> Floats:
    """(L⁻¹y)² for a stack (count, N1, N2). Each has mean 1, and a lattice's add up to yᵀ(K·SSᵀ + σ²I)⁻¹y."""
    from scipy.linalg.lapack import dtbtrs as solve_triangular_banded

    count, rows, _ = received.shape
    root = covariance_root(channel, rows, columns)
    whitened, _ = solve_triangular_banded(root, received.reshape(count, -1).T, uplo="L")
    return whitened.T.reshape(received.shape) ** 2


@kernel()
def _fill_covariance(stencil: Floats, rows: int, sending: Floats, heard: Floats, band: Floats) -> None:
    """Each symbol adds the product of its two gains to every pair of samples that hear it."""
    width = len(sending)
    for row in range(rows):
        for column in range(width):
            for first in range(9):
                first_row, first_column = row + first // 3 - 1, column + first % 3 - 1
                for second in range(first, 9):
                    second_row, second_column = row + second // 3 - 1, column + second % 3 - 1
                    gain = sending[column] * stencil[first // 3, first % 3] * stencil[second // 3, second % 3]
                    inside = first_row >= 0 and second_row < rows
                    if gain and inside and 0 <= first_column < width and 0 <= second_column < width:
                        site = first_row * width + first_column
                        distance = second_row * width + second_column - site
                        band[site, distance] += gain * heard[first_column] * heard[second_column]
