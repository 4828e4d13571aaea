"""The few things about a square lattice that the other modules share."""

import numpy as np
from numpy import ndarray

ABOVE, LEFT, RIGHT, BELOW = range(4)


def sigmoid(x: ndarray | float) -> ndarray:
    """1 / (1 + e^−x), in a form that cannot overflow."""
    return (1 + np.tanh(x / 2)) / 2


def black_squares(shape: tuple[int, ...]) -> ndarray:
    """True on the black squares of a checkerboard. The top left is black.

    >>> black_squares((2, 3))
    array([[ True, False,  True],
           [False,  True, False]])
    """
    rows, columns = np.indices(shape)
    return (rows + columns) % 2 == 0


def neighbour_sums(values: ndarray) -> ndarray:
    """Each site's sum over its four neighbours. The rim has fewer.

    >>> neighbour_sums(np.ones((2, 3), int))
    array([[2, 3, 2],
           [2, 3, 2]])
    """
    framed = np.pad(values, 1)
    return framed[:-2, 1:-1] + framed[1:-1, :-2] + framed[1:-1, 2:] + framed[2:, 1:-1]


def deliver(sent: ndarray) -> ndarray:
    """From what each site sends to what each site hears.

    Both have the shape (4, N1, N2): above, left, right, below. What a site
    sends to the right, the next site hears from the left.

    >>> sent = np.zeros((4, 1, 3))
    >>> sent[RIGHT] = [1, 2, 3]
    >>> deliver(sent)[LEFT]
    array([[0., 1., 2.]])
    """
    heard = np.zeros(sent.shape)
    heard[ABOVE, 1:, :] = sent[BELOW, :-1, :]
    heard[BELOW, :-1, :] = sent[ABOVE, 1:, :]
    heard[LEFT, :, 1:] = sent[RIGHT, :, :-1]
    heard[RIGHT, :, :-1] = sent[LEFT, :, 1:]
    return heard
