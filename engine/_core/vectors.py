"""Eight floats that a kernel adds, multiplies and divides at once.

Numba turns long loops into SIMD instructions by itself, but GBP's loops are only eight states long. Here a
kernel can say so directly: `store(out, at, load(left, at) * load(right, at))`. LLVM maps a vector to whatever
registers the processor has. Nothing checks bounds: arrays are flat, contiguous and padded by `padded`.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.extending import models, overload, register_model
from numpy.typing import NDArray

intrinsic: Any = extending.intrinsic  # Callers leave out its first argument, which numba's stubs do not know.

LANES = 8
_REGISTER = ir.VectorType(ir.DoubleType(), LANES)


def padded(length: int) -> int:
    """The next whole number of vectors, in floats."""
    return -(-length // LANES) * LANES


def aligned(*shape: int) -> NDArray[np.float64]:
    """An empty array that starts on a cache line, so that no vector straddles two."""
    spare = np.empty(math.prod(shape) + LANES)
    start = -(spare.ctypes.data // spare.itemsize) % LANES
    return spare[start : start + math.prod(shape)].reshape(shape)


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Vector")


_VECTOR = _VectorType()


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _REGISTER)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _REGISTER.as_pointer())


def _shuffle(builder: Any, vector: Any, order: list[int], second: Any = None) -> Any:
    return builder.shuffle_vector(vector, second or vector, ir.VectorType(ir.IntType(32), LANES)(order))


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """array[start : start + 8]"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return _VECTOR(array, types.intp), emit


@intrinsic
def pick(_: Any, array: Any, places: Any, start: Any) -> Any:
    """array[places[start : start + 8]]"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values, indices = (context.make_array(signature.args[n])(context, builder, arguments[n]).data for n in (0, 1))
        vector, first = _REGISTER(None), builder.gep(indices, [arguments[2]])
        for lane in map(ir.IntType(32), range(LANES)):
            place = builder.zext(builder.load(builder.gep(first, [lane])), ir.IntType(64))
            vector = builder.insert_element(vector, builder.load(builder.gep(values, [place])), lane)
        return vector

    return _VECTOR(array, places, types.intp), emit


@intrinsic
def store(_: Any, array: Any, start: Any, vector: Any) -> Any:
    """array[start : start + 8] = vector"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return types.void(array, types.intp, _VECTOR), emit


@intrinsic
def repeat(_: Any, number: Any) -> Any:
    """One number in all eight lanes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first_lane = builder.insert_element(_REGISTER(None), arguments[0], ir.IntType(32)(0))
        return _shuffle(builder, first_lane, [0] * LANES)

    return _VECTOR(types.float64), emit


@intrinsic
def alternate(_: Any, even: Any, odd: Any) -> Any:
    """Two numbers in turn."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pair = _REGISTER(None)
        for lane, number in enumerate(arguments):
            pair = builder.insert_element(pair, number, ir.IntType(32)(lane))
        return _shuffle(builder, pair, [0, 1] * (LANES // 2))

    return _VECTOR(types.float64, types.float64), emit


@intrinsic
def unzip(_: Any, first: Any, second: Any) -> Any:
    """The even and the odd ones of sixteen numbers."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        halves = [_shuffle(builder, arguments[0], [*range(start, 2 * LANES, 2)], arguments[1]) for start in (0, 1)]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(_VECTOR, 2)(_VECTOR, _VECTOR), emit


@intrinsic
def add_lanes(_: Any, vector: Any) -> Any:
    """The sum of the eight lanes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total = arguments[0]
        for distance in (4, 2, 1):
            total = builder.fadd(total, _shuffle(builder, total, [lane ^ distance for lane in range(LANES)]))
        return builder.extract_element(total, ir.IntType(32)(0))

    return types.float64(_VECTOR), emit


def _define(instruction: str, *operators: Callable[..., Any]) -> None:
    @intrinsic
    def lane_by_lane(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments, flags=["contract"])

        return _VECTOR(_VECTOR, _VECTOR), emit

    def for_vectors(left: Any, right: Any) -> Any:
        return (lambda left, right: lane_by_lane(left, right)) if left == right == _VECTOR else None

    for function in operators:
        overload(function, strict=False)(for_vectors)


_define("fadd", operator.add, operator.iadd)
_define("fmul", operator.mul)
_define("fdiv", operator.truediv)
