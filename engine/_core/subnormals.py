"""Treating numbers below 10⁻³⁰⁸ as 0. An x86 processor is slow with them, and at a high SNR they are everywhere."""

import platform
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from engine._core.vectors import intrinsic

_IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
_WORD = ir.IntType(32)
_FLUSH_TO_ZERO = _WORD(0x8040)  # Two bits of the MXCSR register: one for results, one for operands.


def _access(builder: Any, instruction: str, mode: Any) -> Any:
    """Store or load this thread's floating-point mode, by way of a word in memory, and return that word."""
    word = cgutils.alloca_once_value(builder, mode)
    if _IS_X86:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t])
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.x86.sse.{instruction}")
        builder.call(function, [builder.bitcast(word, cgutils.voidptr_t)])
    return builder.load(word)


@intrinsic
def flush_subnormals(_: Any) -> Any:
    """Start flushing in this thread, and return the mode to give to `restore_mode`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        mode = _access(builder, "stmxcsr", _WORD(0))
        _access(builder, "ldmxcsr", builder.or_(mode, _FLUSH_TO_ZERO))
        return mode

    return types.uint32(), emit


@intrinsic
def restore_mode(_: Any, mode: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        _access(builder, "ldmxcsr", arguments[0])

    return types.void(types.uint32), emit
