"""Loopy belief propagation (BP) on the Ising lattice.

`fields` holds each antenna's own field, h + ℓ/2, in the shape (N1, N2).
`messages` holds what each antenna hears from above, left, right and below,
in the shape (4, N1, N2). All messages start at zero.
"""

import numpy as np
from numpy import ndarray

from engine.textbook.lattice import black_squares, deliver, sigmoid


def flooding_sweep(messages: ndarray, coupling: float, fields: ndarray) -> ndarray:
    """The new messages, when every antenna speaks at once.

    >>> fields = np.array([[1.0, 0.0, 0.0]])
    >>> flooding_sweep(np.zeros((4, 1, 3)), 0.6, fields).sum(axis=0).round(2)
    array([[0.  , 0.43, 0.  ]])
    """
    totals = fields + messages.sum(axis=0)
    # Leave out what the receiver itself said, or it would hear its own echo.
    without_receiver = totals - messages
    sent = np.arctanh(np.tanh(coupling) * np.tanh(without_receiver))
    return deliver(sent)


def checkerboard_sweep(messages: ndarray, coupling: float, fields: ndarray) -> ndarray:
    """The new messages, when black squares speak first and white ones reply.

    The white squares pass on what they have just heard, so news goes further:

    >>> fields = np.array([[1.0, 0.0, 0.0]])
    >>> checkerboard_sweep(np.zeros((4, 1, 3)), 0.6, fields).sum(axis=0).round(2)
    array([[0.  , 0.43, 0.22]])
    """
    black = black_squares(fields.shape)
    for listeners in (~black, black):
        news = flooding_sweep(messages, coupling, fields)
        messages = np.where(listeners, news, messages)
    return messages


def bp_beliefs(messages: ndarray, fields: ndarray) -> ndarray:
    """Each antenna's probability of being active."""
    return sigmoid(2 * fields + 2 * messages.sum(axis=0))
