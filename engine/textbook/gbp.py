"""Generalised belief propagation (GBP), with 3 × 3 windows.

A table has one axis for each site of a window:   a b c
                                                  d e f
                                                  g h i

`np.einsum("ab,bc->c", x, y)` multiplies x(a, b) by y(b, c), and sums out the
letters that are missing after the arrow. The letter w counts a strip's windows.
Tables hold plain numbers, not logarithms, so stay below about 15 dB.
"""

import numpy as np
from numpy import ndarray


def gbp_sweeps(factors: ndarray, sweeps: int = 5) -> tuple[float, ndarray]:
    """ln Z and each window's belief, from `factors` [strip, window, a, b, …, i].

    Z is the sum, over all patterns, of the product of all factors. With factors
    of 1, it just counts the 2^16 patterns of a 4 × 4 lattice:

    >>> log_z, beliefs = gbp_sweeps(np.ones((2, 2) + (2,) * 9))
    >>> print(round(np.exp(log_z)))
    65536
    """
    strips = len(factors)
    down = np.ones(factors.shape[:-3])  # From the strip above, about abcdef.
    up = np.ones(factors.shape[:-3])  # From the strip below, about defghi.

    def solve(strip: int) -> tuple[float, ndarray]:
        tables = factors[strip], down[strip], up[strip]
        potentials = np.einsum("wabcdefghi,wabcdef,wdefghi->wabcdefghi", *tables)
        return solve_strip(potentials)

    for _ in range(sweeps):
        for strip in range(strips - 1):
            lower_blocks = np.einsum("wabcdefghi->wdefghi", solve(strip)[1])
            down[strip + 1] = message(lower_blocks, opposing=up[strip])
        for strip in range(strips - 1, 0, -1):
            upper_blocks = np.einsum("wabcdefghi->wabcdef", solve(strip)[1])
            up[strip - 1] = message(upper_blocks, opposing=down[strip])

    # Each overlap's down · up now adds up to 1, so its ln Z is 0.
    log_zs, beliefs = zip(*map(solve, range(strips)), strict=True)
    return sum(log_zs), np.array(beliefs)


def solve_strip(potentials: ndarray) -> tuple[float, ndarray]:
    """A strip is a chain, so one pass each way gives its exact ln Z and beliefs."""
    log_z, forward = 0.0, [np.ones(potentials.shape[1:7])]
    for potential in potentials:
        ahead = np.einsum("abdegh,abcdefghi->bcefhi", forward[-1], potential)
        log_z += float(np.log(ahead.sum()))
        forward.append(ahead / ahead.sum())

    beliefs, backward = np.empty(potentials.shape), np.ones(potentials.shape[1:7])
    for window in reversed(range(len(potentials))):
        tables = forward[window], potentials[window], backward
        belief = np.einsum("abdegh,abcdefghi,bcefhi->abcdefghi", *tables)
        beliefs[window] = belief / belief.sum()
        behind = np.einsum("abcdefghi,bcefhi->abdegh", potentials[window], backward)
        backward = behind / behind.sum()
    return log_z, beliefs


def message(blocks: ndarray, opposing: ndarray) -> ndarray:
    """The beliefs of a strip's 2 × 3 blocks, without what would count twice."""
    overlaps = np.einsum("wabcdef->wabde", blocks)[:, :, :, None, :, :, None]
    overlaps[0] = 1  # The first block has no block on its left.
    counted_twice = overlaps * opposing
    return blocks / np.maximum(counted_twice, 1e-300)  # Never 0 / 0.
