"""The covariance of the samples when the symbols are independent, and whitening by it.

A complex value counts as two real parts, side by side. Real symbols on a complex stencil are not circular, and one
complex covariance would not describe them.
"""

import threading
from functools import cache
from typing import Any

import numpy as np

from engine._core.compiling import kernel
from engine.channels.evidence import Columns
from engine.channels.model import Channel, Floats
from engine.channels.signals import Signals, correlate

_BLAS_THREADS = threading.Lock()  # Their number belongs to the process, so one caller at a time changes it.


def whitened_energies(channel: Channel, received: Signals, columns: Columns) -> Floats:
    """|L⁻¹(y − E y)|² for a stack (count, N1, N2), where LLᵀ is the covariance of y. Each has mean 1."""
    from scipy.linalg.lapack import dtbtrs as solve_triangular_banded

    count, rows, _ = received.shape
    parts, mean = 1 + channel.is_complex, channel.prior @ channel.levels
    deviations = np.stack([(channel.levels - mean).real, (channel.levels - mean).imag])[:parts]
    root = covariance_root(channel, deviations * channel.prior @ deviations.T, rows, columns)
    centred = received - correlate(np.tile(columns.sending, (1, rows, 1)) * mean, channel.stencil) * columns.heard
    whitened, _ = solve_triangular_banded(root, centred.reshape(count, -1).view(np.float64).T, uplo="L")
    return np.square(whitened.T.reshape(*received.shape, parts)).mean(axis=-1)


def covariance_root(channel: Channel, symbol_covariance: Floats, rows: int, columns: Columns) -> Floats:
    """The Cholesky factor L of the covariance of the samples' parts, as a band: L[n + k, n] at [k, n].

    `symbol_covariance` is that of one symbol's parts. A sample that is not heard is noise alone.
    """
    from scipy.linalg import cholesky_banded

    parts, width = len(symbol_covariance), len(columns.sending)
    gains = channel.stencil[::-1, ::-1].ravel()  # From one symbol to the nine samples around it.
    products = np.array([[[gain.real, -gain.imag], [gain.imag, gain.real]] for gain in gains])[:, :parts, :parts]
    shared = np.ascontiguousarray(np.einsum("kia,ab,ljb->klij", products, symbol_covariance, products))
    down, across = np.divmod(np.flatnonzero(gains), 3)
    band = np.zeros((rows * width * parts, (np.ptp(down * width + across) + 1) * parts))
    sending, heard = (np.array(flags, np.float64) for flags in (columns.sending, columns.heard))
    _fill_covariance(shared, rows, sending, heard, band)
    band[:, 0] += channel.noise_variance / parts
    # LAPACK works here on blocks too small to share out, and BLAS's threads would fight ours for the cores.
    with _BLAS_THREADS, _blas().limit(limits=1):
        return cholesky_banded(band.T, lower=True, overwrite_ab=True, check_finite=False)


@cache
def _blas() -> Any:
    """The BLAS libraries that are loaded by now, which must include SciPy's."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@kernel()
def _fill_covariance(shared: Floats, rows: int, sending: Floats, heard: Floats, band: Floats) -> None:
    """Each symbol adds `shared[first, second]` to the covariance of those two of the nine samples around it."""
    width, parts = len(sending), shared.shape[2]
    for first in range(9):
        for second in range(first, 9):
            first_down, first_across = first // 3 - 1, first % 3 - 1
            second_down, second_across = second // 3 - 1, second % 3 - 1
            apart = (second_down - first_down) * width + second_across - first_across
            left, right = min(first_across, second_across, 0), max(first_across, second_across, 0)
            for part, other in np.ndindex(parts, parts):
                share, distance = shared[first, second, part, other], apart * parts + other - part
                if share == 0 or distance < 0:
                    continue
                for row in range(max(0, -first_down), min(rows, rows - second_down)):
                    for column in range(-left, width - right):
                        site = (row + first_down) * width + column + first_across
                        linked = sending[column] * heard[column + first_across] * heard[column + second_across]
                        band[site * parts + part, distance] += share * linked
