"""The exact posterior of a narrow lattice, by forward–backward over whole rows.

A row is one variable with 2^width states, bit c being the mask in column c. The rows form a chain.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine._core import checks
from engine._core.compiling import kernel
from engine.ising import dead_antennas
from engine.ising.limits import LONGEST_SIDE
from engine.ising.prior import IsingPrior, check_prior

EXACT_SIDE = 12


@dataclass(frozen=True)
class ExactPosterior:
    probabilities: NDArray[np.float64]  # P(m = 1 | evidence), of shape (N1, N2)
    log_z: float  # ln Σ_s exp(J Σ_<ab> s_a s_b + Σ_a (h + ℓ_a/2) s_a)


def exact_mask_posterior(prior: IsingPrior, llr: ArrayLike) -> ExactPosterior:
    """Each antenna's exact probability of being active, where the shorter side of `llr` is at most 12.

    >>> exact_mask_posterior(IsingPrior(coupling=0.6, field=0.0), [[3.0, 0.0]]).probabilities.round(3)
    array([[0.953, 0.743]])
    """
    check_prior(prior)
    evidence = checks.lattice("llr", dead_antennas.set_aside(llr)[0])
    rows, columns = evidence.shape
    if min(rows, columns) > EXACT_SIDE or max(rows, columns) > LONGEST_SIDE:
        raise ValueError(
            f"llr must have a shorter side of at most {EXACT_SIDE} and a longer side of at most "
            f"{LONGEST_SIDE} for the exact posterior, not {rows} × {columns}"
        )
    wide = columns > rows
    fields = np.ascontiguousarray(prior.field + (evidence.T if wide else evidence) / 2)
    probabilities = np.empty(fields.shape)
    forward = np.empty((len(fields), 2 ** fields.shape[1]))
    log_z = _forward_backward(prior.coupling, fields, forward, probabilities)
    return ExactPosterior(np.ascontiguousarray(probabilities.T) if wide else probabilities, log_z)


@kernel()
def _forward_backward(
    coupling: float,
    fields: NDArray[np.float64],
    forward: NDArray[np.float64],
    probabilities: NDArray[np.float64],
) -> float:
    rows, width = fields.shape
    states = forward.shape[1]
    message, spare = np.ones(states), np.empty(states)
    log_z = 0.0
    for row in range(rows):
        log_z += _absorb_row(coupling, fields[row], message, forward[row])
        for state in range(states):
            message[state] = forward[row, state]
        message, spare = _cross_to_next_row(coupling, width, message, spare)

    message.fill(1.0)
    for row in range(rows - 1, -1, -1):
        for state in range(states):
            spare[state] = forward[row, state] * message[state]
        _fill_marginals(spare, probabilities[row])
        _absorb_row(coupling, fields[row], message, spare)
        message, spare = _cross_to_next_row(coupling, width, spare, message)
    return log_z


@kernel(fastmath={"reassoc"})
def _absorb_row(
    coupling: float, fields: NDArray[np.float64], message: NDArray[np.float64], weights: NDArray[np.float64]
) -> float:
    """Set `weights` to the message times the row's own factors, scaled to sum to 1; return ln(scale).

    The table of factors doubles with each column. Each field's larger factor is taken out as a logarithm,
    so whatever underflows is a state that no bonds could make likely again.
    """
    log_scale = 0.0
    weights[0] = 1.0
    for column in range(fields.size):
        field = fields[column]
        log_scale += abs(field)
        hidden, active = math.exp(-2 * max(field, 0.0)), math.exp(2 * min(field, 0.0))
        known = 1 << column
        for left in range(2):
            bond = math.exp(coupling * (2 * left - 1)) if column else 1.0
            first, stop = left * known // 2, (left + 1) * known // 2
            if_hidden, if_active = weights[first:stop], weights[known + first :]
            for state in range(if_hidden.size):
                if_active[state] = if_hidden[state] * (active * bond)
                if_hidden[state] *= hidden / bond
    total = 0.0
    for state in range(weights.size):
        weights[state] *= message[state]
        total += weights[state]
    scale = 1 / total
    for state in range(weights.size):
        weights[state] *= scale
    return log_scale + math.log(total)


@kernel(fastmath={"contract"})
def _cross_to_next_row(
    coupling: float, width: int, message: NDArray[np.float64], spare: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Sum over the vertical bonds one at a time; return the buffer with the result, then the other one.

    Each step sums out the lowest bit and writes the new one as the highest, so the bits end in order.
    """
    agree, differ = math.exp(coupling), math.exp(-coupling)
    half = message.size // 2
    for _ in range(width):
        for state in range(half):
            hidden, active = message[2 * state], message[2 * state + 1]
            spare[state] = agree * hidden + differ * active
            spare[np.uintp(half + state)] = differ * hidden + agree * active
        message, spare = spare, message
    return message, spare


@kernel(fastmath={"reassoc"})
def _fill_marginals(joint: NDArray[np.float64], probabilities: NDArray[np.float64]) -> None:
    """Read off the highest bit's probability, fold the table in half, and repeat."""
    for column in range(probabilities.size - 1, -1, -1):
        half = 1 << column
        hidden = active = 0.0
        for state in range(half):
            upper = joint[np.uintp(half + state)]
            hidden += joint[state]
            active += upper
            joint[state] += upper
        probabilities[column] = active / (hidden + active)
