"""Four floats that a kernel adds, multiplies and divides at once.

Numba turns long loops into SIMD instructions by itself, but GBP's loops are only a few states long. Here a
kernel can say so directly: `store(out, at, load(left, at) * load(right, at))`. LLVM maps a vector to whatever
registers the processor has. Nothing checks bounds: arrays are flat, contiguous and padded by `padded`.
"""

import math
import operator
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model
from numpy.typing import NDArray

from engine._core.compiling import inner_kernel

intrinsic: Any = extending.intrinsic  # Callers leave out its first argument, which numba's stubs do not know.

LANES = 4
CACHE_LINE = 8  # Floats.
REGISTER = ir.VectorType(ir.DoubleType(), LANES)
_SPARE_VECTORS = 4
_LONGEST_REUSED = 2**18
_reused = threading.local()
_ROUNDER = 1.5 * 2**52 + 1023  # Adding this leaves the nearest whole number, as a float's exponent, in the lowest bits.
_LN_2 = math.log(2)
_SERIES = tuple(1 / math.factorial(power) for power in range(10, -1, -1))


def padded(length: int) -> int:
    """The next whole number of vectors, in floats."""
    return -(-length // LANES) * LANES


def aligned(*shape: int) -> NDArray[np.float64]:
    """An empty array that starts on a cache line, so that no vector straddles two."""
    spare = np.empty(math.prod(shape) + CACHE_LINE)
    start = -(spare.ctypes.data // spare.itemsize) % CACHE_LINE
    return spare[start : start + math.prod(shape)].reshape(shape)


def reused(name: str, *shape: int) -> NDArray[np.float64]:
    """Like `aligned`, but up to 2 MB it is the memory that this thread last got under this name.

    Fresh memory is slow on first touch, by a third of GBP's whole time on a small lattice.
    """
    length = math.prod(shape)
    if length > _LONGEST_REUSED:
        return aligned(*shape)
    if not hasattr(_reused, name):
        setattr(_reused, name, aligned(_LONGEST_REUSED))
    return getattr(_reused, name)[:length].reshape(shape)


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Vector")


_VECTOR = _VectorType()


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, REGISTER)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = arguments[0]
    if isinstance(signature.args[0], types.Array):
        data = context.make_array(signature.args[0])(context, builder, data).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), REGISTER.as_pointer())


def _shuffle(builder: Any, vector: Any, order: list[int], second: Any = None) -> Any:
    return builder.shuffle_vector(vector, second or vector, ir.VectorType(ir.IntType(32), LANES)(order))


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """array[start : start + 4]"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return _VECTOR(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, start: Any, vector: Any) -> Any:
    """array[start : start + 4] = vector"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return types.void(array, types.intp, _VECTOR), emit


@intrinsic
def prefetch(_: Any, array: Any, start: Any) -> Any:
    """Start to fetch the cache line of array[start]. It does no harm if that is out of bounds."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address, word = _address(context, builder, signature, arguments), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        for_reading, into_second_level, of_data = word(0), word(2), word(1)
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, for_reading, into_second_level, of_data])

    return types.void(array, types.intp), emit


@intrinsic
def spare_vectors(_: Any) -> Any:
    """Room to `store` and `load` four vectors, which stay in registers if the loops over them unroll."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        room = cgutils.alloca_once(builder, ir.ArrayType(REGISTER, _SPARE_VECTORS))
        return builder.bitcast(room, ir.DoubleType().as_pointer())

    return types.CPointer(types.float64)(), emit


@intrinsic
def repeat(_: Any, number: Any) -> Any:
    """One number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first_lane = builder.insert_element(REGISTER(None), arguments[0], ir.IntType(32)(0))
        return _shuffle(builder, first_lane, [0] * LANES)

    return _VECTOR(types.float64), emit


@intrinsic
def unzip(_: Any, first: Any, second: Any) -> Any:
    """The even and the odd ones of eight numbers."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        halves = [_shuffle(builder, arguments[0], [*range(start, 2 * LANES, 2)], arguments[1]) for start in (0, 1)]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(_VECTOR, 2)(_VECTOR, _VECTOR), emit


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _arithmetic(instruction: str) -> Callable[..., Any]:
    return lambda builder, left, right: getattr(builder, instruction)(left, right, flags=["contract"])


def _lane_by_lane(combine: Callable[..., Any]) -> Any:
    @intrinsic
    def lane_by_lane(_: Any, left: Any, right: Any) -> Any:
        return _VECTOR(_VECTOR, _VECTOR), lambda context, builder, signature, pair: combine(builder, *pair)

    return lane_by_lane


def _across_lanes(combine: Callable[..., Any]) -> Any:
    @intrinsic
    def across_lanes(_: Any, vector: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            total = arguments[0]
            for distance in (2, 1):
                total = combine(builder, total, _shuffle(builder, total, [lane ^ distance for lane in range(LANES)]))
            return builder.extract_element(total, ir.IntType(32)(0))

        return types.float64(_VECTOR), emit

    return across_lanes


def _define(instruction: str, *operators: Callable[..., Any]) -> None:
    apply = _lane_by_lane(_arithmetic(instruction))

    def for_vectors(left: Any, right: Any) -> Any:
        return (lambda left, right: apply(left, right)) if left == right == _VECTOR else None

    for function in operators:
        overload(function, strict=False)(for_vectors)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub)
_define("fmul", operator.mul)
_define("fdiv", operator.truediv)
larger = _lane_by_lane(_larger)
add_lanes = _across_lanes(_arithmetic("fadd"))
largest_lane = _across_lanes(_larger)


@intrinsic
def _lowest_bits_as_exponent(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        words = ir.VectorType(ir.IntType(64), LANES)
        return builder.bitcast(builder.shl(builder.bitcast(arguments[0], words), words([52] * LANES)), REGISTER)

    return _VECTOR(_VECTOR), emit


@inner_kernel
def exp(power: Any) -> Any:
    """e^x = 2^k · e^r to 12 digits, for x up to 709. It is exactly 0 below −709."""
    power = larger(power, repeat(-1023 * _LN_2))
    rounded = power * repeat(1 / _LN_2) + repeat(_ROUNDER)
    remainder = power - (rounded - repeat(_ROUNDER)) * repeat(_LN_2)
    series = repeat(_SERIES[0])
    for term in range(1, len(_SERIES)):
        series = series * remainder + repeat(_SERIES[term])
    return series * _lowest_bits_as_exponent(rounded)


@inner_kernel
def fill(array: NDArray[np.float64], value: float) -> None:
    for at in range(0, array.size, LANES):
        store(array, at, repeat(value))
