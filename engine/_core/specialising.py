"""Kernels that are compiled afresh for each size of a problem, so that short loops unroll and indices are constants.

Numba compiles once for each type, and a tuple's length is part of its type. So a `tag` carries whole numbers to the
compiler as the lengths of tuples, and the decorators here turn a Python function of those numbers into compiled code.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import overload
from numpy.typing import NDArray

from engine._core.vectors import LANES, REGISTER, intrinsic

Tag = tuple[tuple[int, ...], ...]

_SHORTEST_LOOP_BODY = 16 * LANES


def tag(*numbers: int) -> Tag:
    return tuple((0,) * number for number in numbers)


def constant(work_out: Callable[..., Any]) -> Callable[[Tag], Any]:
    """From `work_out(*numbers)` make `value(tag)`, which costs a kernel nothing."""

    def value(tag: Tag) -> Any:
        return work_out(*map(len, tag))

    @overload(value, strict=False)
    def when_compiled(tag: Any) -> Any:
        known = value(tag)
        return lambda tag: known

    return value


def gathering(places_for: Callable[..., NDArray[np.int64]]) -> Any:
    """From `places_for(*numbers)` make `gather(tag, source, target)`, for kernels.

    It sets target = source[places].sum(axis=0), where a place of −1 stands for 0.
    """

    @intrinsic
    def gather(_: Any, tag: Any, source: Any, target: Any) -> Any:
        pattern, shifts = _repeating_part(places_for(*map(len, tag)))

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            whole = context.get_value_type(types.intp)
            values, out = (context.make_array(signature.args[n])(context, builder, arguments[n]).data for n in (1, 2))
            table = cgutils.global_constant(
                builder, builder.module.get_unique_name("shifts"), ir.ArrayType(whole, len(shifts))(shifts)
            )
            with cgutils.for_range(builder, whole(len(shifts))) as loop:
                first = builder.gep(values, [builder.load(builder.gep(table, [whole(0), loop.index]))])
                for start in range(0, pattern.shape[1], LANES):
                    total, *terms = (_pick(builder, first, row) for row in pattern[:, start : start + LANES].tolist())
                    for term in terms:
                        total = builder.fadd(total, term)
                    at = builder.add(builder.mul(loop.index, whole(pattern.shape[1])), whole(start))
                    builder.store(total, builder.bitcast(builder.gep(out, [at]), REGISTER.as_pointer()), align=8)

        return types.void(tag, source, target), emit

    return gather


def _pick(builder: Any, values: Any, places: list[int]) -> Any:
    vector = REGISTER([0.0] * LANES)
    for lane, place in enumerate(places):
        if place >= 0:
            value = builder.load(builder.gep(values, [ir.IntType(64)(place)]))
            vector = builder.insert_element(vector, value, ir.IntType(32)(lane))
    return vector


def _repeating_part(places: NDArray[np.int64]) -> tuple[NDArray[np.int64], list[int]]:
    """The shortest start of `places` that the rest repeats with a shift, and each repeat's shift."""
    terms, length = places.shape
    for period in range(_SHORTEST_LOOP_BODY, length, LANES):
        if length % period == 0:
            repeats = places.reshape(terms, -1, period)
            pattern, shifts = repeats[:, :1], repeats[0, :, :1] - places[0, 0]
            if np.array_equal(repeats, np.where(pattern < 0, -1, pattern + shifts)):
                return pattern[:, 0], shifts.ravel().tolist()
    return places, [0]
