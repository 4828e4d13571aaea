"""How every hot loop is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile with numba, releasing the GIL so that threads run kernels side by side."""
    options = {"nogil": True, "error_model": "numpy", **options}

    def compile_lazily(function: Function) -> Function:
        try:
            return cast(Function, numba.njit(cache=True, **options)(function))
        except RuntimeError:  # A read-only install with no home folder has nowhere to keep a cache.
            return cast(Function, numba.njit(**options)(function))

    return compile_lazily
