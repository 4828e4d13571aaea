"""The messages from factors exp(−|sample − Σ terms|²) to their symbols.

A block holds `LANES` factors that share no symbol, and every innermost loop runs across them, in SIMD lanes.
A factor's symbols are split in two halves. Only the patterns of each half are tabulated, and a whole pattern is a
pair of them, so that nothing as large as the factor itself is ever stored.

    samples[block, lane]
    terms[tap, level]                  what a symbol at that level adds to the sample
    places[block, tap, lane]           the symbol's row in `beliefs`; the last row stands for all that is outside
    messages[block, tap, level, lane]
    beliefs[site, level]               the prior times all messages, not normalised
    least[block, lane]                 the smallest |sample − Σ terms|² of any pattern; NaN until the first sweep
"""

import numpy as np
from numpy.typing import NDArray

from engine._core.compiling import kernel
from engine.channels.model import Floats
from engine.ising.odds import odds

Complexes = NDArray[np.complex128]
Places = NDArray[np.uint32]

LANES = 64
_FLOOR = 1e-18  # No message rules a level out, so a belief can always be divided by it again.
_CHANCE, _REAL, _IMAGINARY, _SUPPORT = range(4)  # The rows of a half's table.


@kernel()
def sweep(
    samples: Complexes, terms: Complexes, places: Places, messages: Floats, beliefs: Floats, least: Floats
) -> None:
    """Update each block's messages in turn, and the beliefs with them."""
    taps, levels = terms.shape
    split, outside = taps // 2, len(beliefs) - 1
    first, second = np.empty((levels**split, 4, LANES)), np.empty((levels ** (taps - split), 4, LANES))
    cavities, fresh = np.empty((taps, levels, LANES)), np.empty((taps, levels, LANES))
    nothing = np.zeros(LANES, np.complex128)
    for block in range(len(places)):
        sites, sent = places[block], messages[block]
        for tap in range(taps):
            for level in range(levels):
                for lane in range(LANES):
                    cavities[tap, level, lane] = beliefs[sites[tap, lane], level] / sent[tap, level, lane]
        _normalise(cavities)
        _tabulate(samples[block], terms[:split], sites[:split], outside, cavities[:split], first)
        _tabulate(nothing, terms[split:], sites[split:], outside, cavities[split:], second)
        if np.isnan(least[block, 0]):
            _find_least(first, second, least[block])
        _weigh_pairs(first, second, least[block])
        _sum_out(first, cavities[:split], fresh[:split])
        _sum_out(second, cavities[split:], fresh[split:])
        _normalise(fresh)
        for tap in range(taps):
            for level in range(levels):
                for lane in range(LANES):
                    if sites[tap, lane] != outside:
                        beliefs[sites[tap, lane], level] *= fresh[tap, level, lane] / sent[tap, level, lane]
                        sent[tap, level, lane] = fresh[tap, level, lane]


@kernel(fastmath=True)
def _normalise(tables: Floats) -> None:
    totals = np.empty(LANES)
    for tap in range(len(tables)):
        totals[:] = 0.0
        for level in range(tables.shape[1]):
            for lane in range(LANES):
                totals[lane] += tables[tap, level, lane]
        for level in range(tables.shape[1]):
            for lane in range(LANES):
                tables[tap, level, lane] = max(tables[tap, level, lane] / totals[lane], _FLOOR)


@kernel(fastmath=True)
def _tabulate(start: Complexes, terms: Complexes, sites: Places, outside: int, cavities: Floats, half: Floats) -> None:
    """Each pattern's chance, and `start` less its terms. The first tap is the lowest digit of a pattern's number."""
    for lane in range(LANES):
        half[0, _CHANCE, lane], half[0, _REAL, lane], half[0, _IMAGINARY, lane] = 1, start[lane].real, start[lane].imag
    known, levels = 1, terms.shape[1]
    for tap in range(len(terms)):
        for level in range(levels - 1, -1, -1):  # Level 0 overwrites the shorter patterns, so it goes last.
            term = terms[tap, level]
            for pattern in range(known):
                short, longer = half[pattern], half[level * known + pattern]
                for lane in range(LANES):
                    inside = sites[tap, lane] != outside
                    longer[_CHANCE, lane] = short[_CHANCE, lane] * cavities[tap, level, lane]
                    longer[_REAL, lane] = short[_REAL, lane] - inside * term.real
                    longer[_IMAGINARY, lane] = short[_IMAGINARY, lane] - inside * term.imag
        known *= levels


@kernel(fastmath=True)
def _find_least(first: Floats, second: Floats, least: Floats) -> None:
    least[:] = 1e300
    for one in range(len(first)):
        for other in range(len(second)):
            for lane in range(LANES):
                least[lane] = min(least[lane], _miss(first, second, one, other, lane))


@kernel(fastmath=True)
def _weigh_pairs(first: Floats, second: Floats, least: Floats) -> None:
    """A pattern's support is Σ likelihood · chance over the other half's patterns. The best likelihood counts as 1."""
    first[:, _SUPPORT], second[:, _SUPPORT] = 0.0, 0.0
    likelihoods = np.empty(LANES)
    for one in range(len(first)):
        for other in range(len(second)):
            for lane in range(LANES):
                likelihoods[lane] = odds(least[lane] - _miss(first, second, one, other, lane))
            for lane in range(LANES):
                first[one, _SUPPORT, lane] += likelihoods[lane] * second[other, _CHANCE, lane]
            for lane in range(LANES):
                second[other, _SUPPORT, lane] += likelihoods[lane] * first[one, _CHANCE, lane]


@kernel(fastmath=True, inline="always")
def _miss(first: Floats, second: Floats, one: int, other: int, lane: int) -> float:
    real = first[one, _REAL, lane] + second[other, _REAL, lane]
    imaginary = first[one, _IMAGINARY, lane] + second[other, _IMAGINARY, lane]
    return real * real + imaginary * imaginary


@kernel(fastmath=True)
def _sum_out(half: Floats, cavities: Floats, fresh: Floats) -> None:
    """Each symbol's marginal, less what that symbol itself said."""
    taps, levels, _ = fresh.shape
    fresh[:] = 0.0
    for pattern in range(len(half)):
        digits = pattern
        for tap in range(taps):
            digits, level = divmod(digits, levels)
            for lane in range(LANES):
                fresh[tap, level, lane] += half[pattern, _CHANCE, lane] * half[pattern, _SUPPORT, lane]
    for tap in range(taps):
        for level in range(levels):
            for lane in range(LANES):
                fresh[tap, level, lane] /= cavities[tap, level, lane]
