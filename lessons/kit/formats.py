"""Numbers as the text shows them, and the error bar of a mean."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def percent(share: float, decimals: int = 1) -> str:
    return f"{100 * share:z.{decimals}f}\N{NO-BREAK SPACE}%"


def term(value: float, decimals: int = 3) -> str:
    """A number that follows an operator: in brackets if it is negative."""
    text = f"{value:z.{decimals}f}"
    return f"({text})" if text.startswith("-") else text


def mean_and_error(draws: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The mean of independent draws along the first axis, and its standard error."""
    values = np.asarray(draws, float)
    if len(values) < 2:
        return values.mean(axis=0), np.full(values.shape[1:], np.nan)
    return values.mean(axis=0), values.std(axis=0, ddof=1) / np.sqrt(len(values))
