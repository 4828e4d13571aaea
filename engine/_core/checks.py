"""Argument checks. Each returns the clean value, or raises a ValueError that says what is allowed."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    if isinstance(value, Real) and math.isfinite(value) and low <= float(value) <= high:
        return float(value)
    raise ValueError(f"{name} must be a finite number{_span(low, high)}, not {value!r}")


def whole_number(name: str, value: Any, low: float = 0, high: float = math.inf) -> int:
    if isinstance(value, Integral) and not isinstance(value, bool) and low <= int(value) <= high:
        return int(value)
    raise ValueError(f"{name} must be a whole number{_span(low, high)}, not {value!r}")


def choice(name: str, value: Any, options: Collection[str]) -> str:
    if isinstance(value, str) and value.lower() in options:
        return value.lower()
    raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}")


def lattice_shape(name: str, value: Any, longest: int) -> tuple[int, int]:
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise ValueError(f"{name} must be a pair (rows, columns), not {value!r}")
    rows, columns = (whole_number(f"each side of {name}", side, 1, longest) for side in value)
    return rows, columns


def lattice(name: str, values: ArrayLike, dtype: type = np.float64) -> NDArray[Any]:
    """One finite number per site, as a contiguous 2-D array."""
    try:
        array: NDArray[Any] = np.asarray(values).astype(dtype, order="C", casting="same_kind", copy=False)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be a 2-D array of {np.dtype(dtype).name} numbers") from None
    if array.ndim != 2 or array.size == 0:
        raise ValueError(f"{name} must be a 2-D array with at least one site, not of shape {array.shape}")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must hold finite numbers only")
    return array


def numbers(name: str, values: ArrayLike, low: float, high: float) -> NDArray[np.float64]:
    """A number or an array of numbers, each from low to high."""
    try:
        array = np.asarray(values).astype(np.float64, casting="same_kind", copy=False)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be a real number or an array of them") from None
    allowed = (array >= low) & (array <= high)
    if not allowed.all():
        raise ValueError(f"{name} must be from {low:g} to {high:g}, not {array[~allowed][0]:g}")
    return array


def amplitudes(name: str, values: ArrayLike, largest: float) -> NDArray[Any]:
    """An array of real or complex numbers. It comes back real unless one has an imaginary part."""
    try:
        array = np.asarray(values).astype(np.complex128, casting="same_kind")
    except (TypeError, ValueError):
        raise ValueError(f"{name} must hold numbers only, in rows of equal length, not {values!r}") from None
    if not (np.abs(array) <= largest).all():
        raise ValueError(f"{name} must hold finite numbers of size at most {largest:g}")
    return array if array.imag.any() else array.real.copy()


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Numba compiles writable and read-only arrays apart, so a caller's array always goes in read-only."""
    view = array.view()
    view.setflags(write=False)
    return view


def _span(low: float, high: float) -> str:
    if math.isfinite(high):
        return f" from {low:.10g} to {high:.10g}"
    return f" of at least {low:.10g}" if math.isfinite(low) else ""
