"""The sweeps of loopy BP and of mean field, on the two-colour layout of `checkerboard`.

The state of a run has eight rows: the evidence of each colour, the beliefs of each colour, and four of edges.
In checkerboard order an edge holds one message at a time: a site reads what came in and overwrites it with
its reply. An edge is filed under its end of colour 0, in the row for the direction of its other end.

The plain forms are `engine.textbook.bp.checkerboard_sweep` and `engine.textbook.mean_field`. Their message u is
the edge e^(2J + 2u) here, so their sums are products and no tanh is needed. Their black squares are colour 0.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine._core.compiling import kernel
from engine.ising import checkerboard
from engine.ising.odds import odds

Floats = NDArray[np.float64]
_EVIDENCE, _BELIEFS, _EDGES = 0, 2, 4
_BAND_SITES = 8192  # About 256 kB of state.
_FAST = {"contract"}


@kernel()
def start(coupling: float, field: float, llr: Floats, mean_field: bool) -> Floats:
    """The state at frame 0. The evidence is kept as odds e^(ℓ + 2h), which are 0 in the padding alone.

    BP scales it by w^−4, to cancel the w in each of four messages.
    """
    rows, columns = llr.shape
    weight = math.exp(2 * coupling)
    scale = 1.0 if mean_field else math.exp(-8 * coupling)
    state = np.empty((8, checkerboard.colour_length(rows, columns)))
    state[_EVIDENCE:_BELIEFS].fill(-np.inf)
    checkerboard.split(llr, state[_EVIDENCE:_BELIEFS])
    for colour in range(2):
        evidence, beliefs = state[_EVIDENCE + colour], state[_BELIEFS + colour]
        for entry in range(evidence.size):
            ratio = odds(evidence[entry] + 2 * field) * (evidence[entry] > -np.inf)
            evidence[entry] = ratio * scale
            beliefs[entry] = ratio / (1 + ratio)
    if not mean_field:
        # Colour 0 sends first. With nothing heard yet, a site tells all four neighbours the same.
        for entry in range(state.shape[1]):
            total = state[_EVIDENCE, entry] * weight**4
            message = 1 + (weight**2 - 1) * total / (total + weight) if total > 0 else weight
            for direction in range(4):
                state[_EDGES + direction, entry] = message
    return state


@kernel()
def advance(
    coupling: float,
    state: Floats,
    mean_field: bool,
    first_frame: int,
    watched_site: int,
    probabilities: Floats,
    changes: Floats,
    messages: Floats,
) -> None:
    """Go through as many frames as `changes` has room for, and keep the last ones in `probabilities`.

    In a BP sweep colour 0 sends, then colour 1. A site forms its belief as it sends, so colour 0 runs half a
    sweep ahead: its new belief ends one sweep and its messages open the next.

    A band of rows takes all its turns while it is in the cache. Each turn stays one row behind the turn
    before, so every site sees just what it would in whole sweeps.
    """
    kept, rows, columns = probabilities.shape
    watched_row, watched_column = divmod(watched_site, columns)
    watched_colour, watched_entry = checkerboard.locate(watched_row, watched_column, columns)
    weight = math.exp(2 * coupling)
    band = max(1, _BAND_SITES // columns)
    turns = 2 * changes.size
    changes.fill(0.0)
    for band_top in range(0, rows + turns, band):
        for turn in range(max(band_top - rows + 1, 0), min(band_top + band, turns)):
            frame, second = divmod(turn, 2)
            colour = second if mean_field else 1 - second
            top, bottom = max(band_top - turn, 0), min(band_top + band - turn, rows)
            first, count = checkerboard.span(top, bottom, columns)
            if first_frame + frame > 0:
                if not mean_field and (top == 0 or bottom == rows):
                    _silence_rim(weight, state, colour, rows, columns)
                if len(messages) and colour == watched_colour and top <= watched_row < bottom:
                    _read_messages(coupling, state, mean_field, colour, watched_entry, columns, messages[frame])
                if mean_field:
                    change = _mean_field_turn(coupling, state, colour, first, count, columns)
                else:
                    change = _bp_turn(weight, state, colour, first, count, columns)
                changes[frame] = max(changes[frame], change)
            if second and changes.size - frame <= kept:
                checkerboard.merge(state[_BELIEFS:_EDGES], probabilities[frame - changes.size], top, bottom)


@kernel()
def take_messages(coupling: float, state: Floats, mean_field: bool, messages: Floats) -> None:
    """Turn the state of `start` into the one in which each site has heard `messages`, of shape (4, N1, N2)."""
    _, rows, columns = messages.shape
    weight = math.exp(2 * coupling)
    for row in range(rows):
        for column in range(columns):
            colour, entry = checkerboard.locate(row, column, columns)
            total = state[_EVIDENCE + colour, entry] * (1.0 if mean_field else weight**4)
            for direction in range(4):
                total *= math.exp(2 * messages[direction, row, column])
            state[_BELIEFS + colour, entry] = total / (1 + total)
            if colour == 0 and not mean_field:
                for direction in range(4):
                    heard = weight * math.exp(2 * messages[direction, row, column])
                    state[_EDGES + direction, entry] = 1 + (weight**2 - 1) * total / (total + heard)


@kernel()
def record_sweep(coupling: float, state: Floats, mean_field: bool, messages: Floats) -> None:
    """One more sweep, which notes in `messages` (4, N1, N2) what each site hears before it replies."""
    _, rows, columns = messages.shape
    weight, heard = math.exp(2 * coupling), np.empty(4)
    first, count = checkerboard.span(0, rows, columns)
    for colour in (0, 1) if mean_field else (1, 0):
        if not mean_field:
            _silence_rim(weight, state, colour, rows, columns)
        for row in range(rows):
            for column in range((row + colour) % 2, columns, 2):
                entry = checkerboard.locate(row, column, columns)[1]
                _read_messages(coupling, state, mean_field, colour, entry, columns, heard)
                for direction in range(4):
                    messages[direction, row, column] = heard[direction]
        if mean_field:
            _mean_field_turn(coupling, state, colour, first, count, columns)
        else:
            _bp_turn(weight, state, colour, first, count, columns)


@kernel(fastmath=_FAST)
def _bp_turn(weight: float, state: Floats, colour: int, first: int, count: int, columns: int) -> float:
    """Update some beliefs of one colour, send their messages, and return the largest change of a belief.

    The textbook message is u_(a→b) = atanh(tanh J · tanh(h_a + Σ_(c≠b) u_(c→a))). Kept as m = w·e^(2u), with
    w = e^(2J), it is 1 + (w² − 1)·b/(b + m'), where b is the sender's belief as odds and m' is the message
    that came from the receiver. Messages go in pairs that share a division.
    """
    evidence, beliefs = state[_EVIDENCE + colour, first:], state[_BELIEFS + colour, first:]
    above, left = _edges(state, colour, first, 0, columns), _edges(state, colour, first, 1, columns)
    right, below = _edges(state, colour, first, 2, columns), _edges(state, colour, first, 3, columns)
    change = 0
    for entry in range(count):
        north, west, east, south = above[entry], left[entry], right[entry], below[entry]
        total = evidence[entry] * (north * west) * (east * south)
        least = 1.0 if evidence[entry] > 0 else weight  # The padding sends u = 0.
        under_north, under_west = total + north, total + west
        under_east, under_south = total + east, total + south
        north_west = (weight**2 - 1) * total / (under_north * under_west)
        south_east = (weight**2 - 1) * total / (under_south * under_east)
        above[entry] = least + north_west * under_west
        left[entry] = least + north_west * under_north
        right[entry] = least + south_east * under_south
        below[entry] = least + south_east * under_east
        belief = total / (1 + total)
        change = max(change, _distance(belief, beliefs[entry]))
        beliefs[entry] = belief
    return np.int64(change).view(np.float64)


@kernel(fastmath=_FAST)
def _mean_field_turn(coupling: float, state: Floats, colour: int, first: int, count: int, columns: int) -> float:
    """μ_a = tanh(h_a + J Σ μ_neighbours) for one colour, in odds: the evidence times e^(2J Σ μ)."""
    evidence, beliefs = state[_EVIDENCE + colour, first:], state[_BELIEFS + colour, first:]
    offsets = checkerboard.neighbour_offsets(colour, columns)
    change = 0
    for entry in range(count):
        pull = 0.0
        for offset in offsets:
            pull += _mean_spin(state, 1 - colour, first + offset + entry)
        total = evidence[entry] * odds(2 * coupling * pull)
        belief = total / (1 + total)
        change = max(change, _distance(belief, beliefs[entry]))
        beliefs[entry] = belief
    return np.int64(change).view(np.float64)


@kernel()
def _distance(new: float, old: float) -> Any:
    """|new − old| as an integer with the same bits. The order is the same, and its maximum vectorises."""
    return np.float64(abs(new - old)).view(np.int64)


@kernel(inline="always")
def _mean_spin(state: Floats, colour: int, entry: int) -> float:
    """2P − 1, or 0 in the padding."""
    return 2 * state[_BELIEFS + colour, np.uintp(entry)] - (state[_EVIDENCE + colour, np.uintp(entry)] > 0)


@kernel()
def _edges(state: Floats, colour: int, entry: int, direction: int, columns: int) -> Floats:
    """The edges in one direction (0 above, 1 left, 2 right, 3 below) of a colour's sites, from `entry` on."""
    if colour == 0:
        return state[_EDGES + direction, entry:]
    return state[_EDGES + 3 - direction, entry + checkerboard.neighbour_offsets(1, columns)[direction] :]


@kernel()
def _silence_rim(weight: float, state: Floats, colour: int, rows: int, columns: int) -> None:
    """The padding above and below the lattice takes no turn, so its replies are filled in here."""
    first, count = checkerboard.span(0, rows, columns)
    for direction, offset in enumerate(checkerboard.neighbour_offsets(colour, columns)):
        beyond = first if offset < 0 else first + count - offset
        _edges(state, colour, beyond, direction, columns)[: abs(offset)].fill(weight)


@kernel()
def _read_messages(
    coupling: float, state: Floats, mean_field: bool, colour: int, entry: int, columns: int, messages: Floats
) -> None:
    """The four messages u that a site is about to use."""
    offsets = checkerboard.neighbour_offsets(colour, columns)
    for direction in range(4):
        if mean_field:
            messages[direction] = coupling * _mean_spin(state, 1 - colour, entry + offsets[direction])
        else:
            message = _edges(state, colour, entry, direction, columns)[0]
            messages[direction] = math.log(message / math.exp(2 * coupling)) / 2
