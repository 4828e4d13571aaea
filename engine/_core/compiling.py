"""How every hot loop is compiled, and kept for the next start."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])


def _digest_of_source(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("[!.]*.py")):  # Editors leave hidden files about.
        if path.parent != folder / "textbook":  # No kernel uses it, and students are welcome to edit it.
            digest.update(path.relative_to(folder).as_posix().encode() + b"\0" + path.read_bytes() + b"\0")
    return digest.hexdigest()[:12]


_ENGINE_DIGEST = _digest_of_source(Path(__file__).parents[1])


class _NamedAfterEngine(CompileResultCacheImpl):
    def get_filename_base(self, fullname: str, abiflags: str) -> str:
        return f"{_ENGINE_DIGEST}-{super().get_filename_base(fullname, abiflags)}"


class _EngineCache(FunctionCache):
    """numba watches only a kernel's own file, though it compiles in callees and constants from others.

    This cache holds for one version of the whole engine, and clears away the files of any other.
    """

    _impl_class = _NamedAfterEngine

    def save_overload(self, signature: Any, compiled: Any) -> None:
        for path in Path(self.cache_path).glob("*.nb[ic]"):
            if not path.name.startswith(_ENGINE_DIGEST):
                with suppress(OSError):  # Another process may have removed it, or be reading it.
                    path.unlink()
        super().save_overload(signature, compiled)


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile with numba, releasing the GIL so that threads run kernels side by side."""
    options = {"nogil": True, "error_model": "numpy", **options}

    def compile_lazily(function: Function) -> Function:
        dispatcher: Any = numba.njit(**options)(function)
        with suppress(RuntimeError):  # A read-only install with no home folder has nowhere to keep a cache.
            dispatcher._cache = _EngineCache(function)  # As `cache=True` does with numba's own class.
        return dispatcher

    return compile_lazily


# For the parts of a kernel that allocate nothing, so that numba need not count references to their arrays.
inner_kernel = kernel(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True)
