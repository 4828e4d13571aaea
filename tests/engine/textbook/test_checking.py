"""Sweeps with a slip in them, written with loops as a student would, and what the check says about each."""

import numpy as np
import pytest
from scipy.special import expit

from engine import textbook
from engine.textbook import check_bp_sweep, check_gibbs_sweep

RANDOM = np.random.default_rng(1)
SHAPE, J, H = (8, 10), 0.6, -0.1
MASK, UNIFORMS, FIELDS = RANDOM.integers(2, size=SHAPE), RANDOM.random(SHAPE), RANDOM.normal(size=SHAPE)
MESSAGES = textbook.deliver(RANDOM.uniform(-J, J, (4, *SHAPE)))
RASTER = list(np.ndindex(SHAPE))
BLACK_FIRST = sorted(RASTER, key=lambda site: sum(site) % 2)


def neighbours(row, column, wrap):
    for side, (down, across) in enumerate([(-1, 0), (0, -1), (0, 1), (1, 0)]):
        other = (row + down) % SHAPE[0], (column + across) % SHAPE[1]
        if wrap or other == (row + down, column + across):
            yield side, other


def gibbs(sites=BLACK_FIRST, two=2, hidden=-1, wrap=False, stale=False, active=np.less):
    mask = MASK.copy()
    for site in sites:
        total = sum(1 if (MASK if stale else mask)[other] else hidden for _, other in neighbours(*site, wrap))
        mask[site] = active(UNIFORMS[site], expit(two * (J * total + H)))
    return mask


def bp(sites=BLACK_FIRST, flooding=False, echo=False, wrap=False, rule=lambda x: np.arctanh(np.tanh(J) * np.tanh(x))):
    messages = MESSAGES.copy()
    for site in sites:
        heard = (MESSAGES if flooding else messages)[:, *site]
        for side, other in neighbours(*site, wrap):
            messages[3 - side, *other] = rule(FIELDS[site] + heard.sum() - (0 if echo else heard[side]))
    return messages


def test_right_sweeps_agree():
    assert check_gibbs_sweep(gibbs() > 0, MASK.tolist(), J, H, UNIFORMS)
    assert check_gibbs_sweep(gibbs(RASTER), MASK, J, H, UNIFORMS, "raster")
    assert check_bp_sweep(bp().astype(np.float32), MESSAGES, J, FIELDS)
    assert check_bp_sweep(bp(flooding=True), MESSAGES, J, FIELDS, "flooding")
    assert check_bp_sweep(expit(2 * (FIELDS + bp().sum(0))), MESSAGES, J, FIELDS)


@pytest.mark.parametrize(
    ("mine", "cause"),
    [
        (gibbs(RASTER), "cause: this matches the raster order"),
        (gibbs(BLACK_FIRST[::-1]), "cause: you start with the white"),
        (gibbs(stale=True), "at once"),
        (gibbs(two=1), "factor 2"),
        (gibbs(RASTER, two=1), "2h); also, this matches the raster"),
        (gibbs(hidden=0), "not their spins"),
        (gibbs(wrap=True), "wraps round"),
        (gibbs(active=np.greater), "not above"),
        (gibbs(active=lambda number, chance: number > 1 - chance), "1 − uniform"),
        (2 * gibbs() - 1, "return spins"),
        (MASK, "nothing has changed"),
        (gibbs().T, "shape (10, 8)"),
    ],
)
def test_a_slip_in_a_gibbs_sweep_is_named(mine, cause):
    check = check_gibbs_sweep(mine, MASK, J, H, UNIFORMS)
    assert not check and cause in str(check)


@pytest.mark.parametrize(
    ("mine", "cause"),
    [
        (bp(flooding=True), "cause: this matches flooding"),
        (expit(2 * (FIELDS + bp(flooding=True).sum(0))), "cause: this matches flooding"),
        (bp(BLACK_FIRST[::-1]), "cause: you start with the white"),
        (bp(echo=True), "own echo"),
        (bp(echo=True, flooding=True), "sum; also, this matches flooding"),
        (bp(wrap=True), "wraps round"),
        (bp(rule=lambda x: np.tanh(J) * np.tanh(x)), "atanh is missing"),
        (bp(rule=lambda x: J * np.tanh(x)), "you send J"),
        (np.arctanh(np.tanh(J) * np.tanh(FIELDS + MESSAGES.sum(0) - MESSAGES)), "not what it hears"),
        (2 * bp(), "log-odds"),
    ],
)
def test_a_slip_in_a_bp_sweep_is_named(mine, cause):
    check = check_bp_sweep(mine, MESSAGES, J, FIELDS)
    assert not check and cause in str(check)


@pytest.mark.parametrize("error", [0.25, np.nan])
def test_an_unknown_slip_is_located(error):
    mine = bp()
    mine[2, 3, 5] += error
    message = check_bp_sweep(mine, MESSAGES, J, FIELDS).message
    assert message.startswith("1 of 320 values differs, most at [2, 3, 5], a message from the right")
    assert f"(off by {error})" in message and "none of the usual" in message


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: check_bp_sweep(None, MESSAGES, J, FIELDS), "your sweep returns, not NoneType"),
        (lambda: check_bp_sweep(bp(), MESSAGES.T, J, FIELDS), "messages must have the shape"),
        (lambda: check_bp_sweep(bp(), MESSAGES, J, FIELDS, "raster"), "schedule"),
        (lambda: check_gibbs_sweep(MASK, 2 * MASK - 1, J, H, UNIFORMS), "mask must hold 0s and 1s"),
        (lambda: check_gibbs_sweep(MASK, MASK, J, H, FIELDS), "uniforms must be from 0 to 1"),
    ],
)
def test_a_bad_argument_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
