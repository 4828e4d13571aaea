"""The lattice as two flat arrays, one for each colour of a checkerboard.

Pad the lattice with a row above, a row below and one or two columns, so that its width is odd. Read row by
row, the cells then alternate in colour without a break, and cell i becomes entry i // 2 of colour i % 2.
Each neighbour of an entry lies at a fixed offset in the other colour, so half a sweep is one straight loop,
whatever the shape of the lattice.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine._core.compiling import kernel


@kernel()
def padded_width(columns: int) -> int:
    return (columns + 1) | 1


@kernel()
def colour_length(rows: int, columns: int) -> int:
    """Room for one colour, in whole SIMD vectors so that the rows of an array line up."""
    return ((rows + 2) * padded_width(columns) // 16 + 2) * 8


@kernel()
def locate(row: int, column: int, columns: int) -> tuple[int, int]:
    """The colour and the entry of a site. Site (0, 0) has colour 0."""
    cell = (row + 1) * padded_width(columns) + column + 1
    return cell & 1, cell >> 1


@kernel()
def span(top: int, bottom: int, columns: int) -> tuple[int, int]:
    """The first entry and the number of entries that cover the rows top ≤ row < bottom, in either colour."""
    width = padded_width(columns)
    first = ((top + 1) * width + 1) // 2
    return first, ((bottom + 1) * width + 1) // 2 - first


@kernel()
def neighbour_offsets(colour: int, columns: int) -> tuple[int, int, int, int]:
    """From an entry to its neighbours above, left, right and below, in the other colour."""
    half_row = padded_width(columns) // 2
    return colour - 1 - half_row, colour - 1, colour, colour + half_row


@kernel()
def split(lattice: NDArray[Any], colours: NDArray[Any]) -> None:
    """Copy a lattice into its two colours, and leave the padding as it is."""
    rows, columns = lattice.shape
    pairs = columns // 2
    for row in range(rows):
        colour, even = locate(row, 0, columns)
        odd = even + colour
        for pair in range(pairs):
            colours[colour, np.uintp(even + pair)] = lattice[row, 2 * pair]
            colours[1 - colour, np.uintp(odd + pair)] = lattice[row, 2 * pair + 1]
        if columns & 1:
            colours[colour, even + pairs] = lattice[row, columns - 1]


@kernel()
def merge(colours: NDArray[Any], lattice: NDArray[Any], top: int, bottom: int) -> None:
    """Copy some rows back into a lattice. Unsigned indices spare numba's test for negative ones."""
    columns = lattice.shape[1]
    pairs = columns // 2
    for row in range(top, bottom):
        colour, even = locate(row, 0, columns)
        odd = even + colour
        for pair in range(pairs):
            lattice[row, 2 * pair] = colours[colour, np.uintp(even + pair)]
            lattice[row, 2 * pair + 1] = colours[1 - colour, np.uintp(odd + pair)]
        if columns & 1:
            lattice[row, columns - 1] = colours[colour, even + pairs]
