"""Sweeps as they are often written by mistake, or just differently, each with words that explain it.

The right sweep in another order comes first. Then come the slips, each in every order.
"""

from collections.abc import Callable, Iterator

import numpy as np

from engine.textbook.gibbs import visiting_order
from engine.textbook.lattice import ABOVE, BELOW, LEFT, RIGHT, black_squares, deliver, neighbour_sums, sigmoid

Slips = Iterator[tuple[str, np.ndarray]]
Rule = Callable[[np.ndarray], np.ndarray]

_UNCHANGED = "nothing has changed; return the new values, and check against a copy of the old ones"
_WRAPPED = "your lattice wraps round, as np.roll and the index −1 do, but ours has open edges"
_WHITE_FIRST = "you start with the white squares, but we start with the black ones, where row + column is even"


def of_gibbs(mask: np.ndarray, coupling: float, field: float, uniforms: np.ndarray, order: str) -> Slips:
    black = black_squares(mask.shape)

    def sweep(rule: Rule, turns: list) -> np.ndarray:
        spins = 2 * mask - 1
        for turn in turns:
            spins[turn] = np.where(rule(spins)[turn], 1, -1)
        return (spins + 1) / 2

    def drawn(sums: np.ndarray, scale: float = 2, numbers: np.ndarray = uniforms) -> np.ndarray:
        return numbers < sigmoid(scale * (coupling * sums + field))

    def wrapped(spins: np.ndarray) -> np.ndarray:
        return np.sum([np.roll(spins, shift, axis) for shift in (-1, 1) for axis in (0, 1)], axis=0)

    rules: dict[str, Rule] = {
        "": lambda spins: drawn(neighbour_sums(spins)),
        "the factor 2 is missing from sigmoid(2Jn + 2h)": lambda spins: drawn(neighbour_sums(spins), scale=1),
        "you add up the neighbours' 0s and 1s, not their spins ±1": lambda spins: drawn(neighbour_sums(spins.clip(0))),
        _WRAPPED: lambda spins: drawn(wrapped(spins)),
        "an antenna should be active if its number is below its chance, not above": lambda spins: (
            ~drawn(neighbour_sums(spins))
        ),
        "you compare with 1 − uniform, which is as valid, but draws another mask": lambda spins: drawn(
            neighbour_sums(spins), numbers=1 - uniforms
        ),
    }
    orders: dict[str, tuple[str, list]] = {
        "checkerboard": ("this matches the checkerboard order, but raster was asked for", [black, ~black]),
        "white": (_WHITE_FIRST, [~black, black]),
        "at once": ("you draw all antennas at once, but each must see its neighbours' newest spins", [...]),
        "raster": (
            "this matches the raster order, which is as valid; the page opens with the checkerboard order",
            visiting_order(mask.shape[0], mask.shape[1], "raster"),
        ),
    }
    yield _UNCHANGED, mask
    yield "you return spins ±1, not a mask of 0s and 1s", 2 * sweep(rules[""], orders[order][1]) - 1
    yield from _combined(sweep, rules, orders, order)


def of_bp(messages: np.ndarray, coupling: float, fields: np.ndarray, schedule: str) -> Slips:
    black = black_squares(fields.shape)

    def sweep(rule: Rule, turns: list) -> np.ndarray:
        heard = messages
        for listeners in turns:
            heard = np.where(listeners, rule(heard), heard)
        return heard

    def cavity(heard: np.ndarray) -> np.ndarray:
        return fields + heard.sum(axis=0) - heard

    def softened(field: np.ndarray) -> np.ndarray:
        return np.arctanh(np.tanh(coupling) * np.tanh(field))

    def wrapped(sent: np.ndarray) -> np.ndarray:
        moves = (BELOW, 1, 0), (RIGHT, 1, 1), (LEFT, -1, 1), (ABOVE, -1, 0)
        return np.array([np.roll(sent[side], shift, axis) for side, shift, axis in moves])

    rules: dict[str, Rule] = {
        "": lambda heard: deliver(softened(cavity(heard))),
        "each receiver hears its own echo; leave its message out of the sum": lambda heard: deliver(
            softened(cavity(heard) + heard)
        ),
        "the atanh is missing": lambda heard: deliver(np.tanh(softened(cavity(heard)))),
        "you send J · tanh(…), not atanh(tanh J · tanh(…))": lambda heard: deliver(coupling * np.tanh(cavity(heard))),
        "you return what each antenna sends, not what it hears": lambda heard: softened(cavity(heard)),
        _WRAPPED: lambda heard: wrapped(softened(cavity(heard))),
    }
    orders: dict[str, tuple[str, list]] = {
        "checkerboard": ("this matches the checkerboard order, but flooding was asked for", [~black, black]),
        "flooding": (
            "this matches flooding, where all antennas speak at once; the page uses the checkerboard order",
            [True],
        ),
        "white": (_WHITE_FIRST, [black, ~black]),
    }
    yield _UNCHANGED, messages
    yield "your messages are log-odds, 2u; ours are fields, u", 2 * sweep(rules[""], orders[schedule][1])
    yield from _combined(sweep, rules, orders, schedule)


def _combined(
    sweep: Callable[[Rule, list], np.ndarray], rules: dict[str, Rule], orders: dict[str, tuple[str, list]], asked: str
) -> Slips:
    for slip, rule in rules.items():
        for name in sorted(orders, key=lambda name: name != asked):
            remark, turns = orders[name]
            causes = [slip, remark if name != asked else ""]
            yield "; also, ".join(filter(None, causes)), sweep(rule, turns)
