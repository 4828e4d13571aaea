"""Painting on a picture. `lessons.kit.painting` describes the code that the setting holds."""

from typing import Any

import numpy as np
import param

from lessons.kit.painting import LONGEST_SIDE, painted_mask, painting_code


class Brush:
    """A stroke that starts on the region erases; any other paints."""

    def __init__(self, settings: param.Parameterized, key: str) -> None:
        self._settings, self._key = settings, key
        self._history: list[str] = []
        self._at: np.ndarray | None = None
        self._is_own_change = False
        settings.param.watch(self._remember, key)

    def press(self, lattice: tuple[int, int], cell: tuple[int, int]) -> None:
        self._history.append(code := getattr(self._settings, self._key))
        self._lattice = lattice
        self._canvas = painted_mask(code, (min(lattice[0], LONGEST_SIDE), min(lattice[1], LONGEST_SIDE)))
        self._at = self._on_canvas(cell)
        self._ink = 1 - self._canvas[tuple(self._at)]
        self.move(cell)

    def move(self, cell: tuple[int, int]) -> None:
        if self._at is None:
            return
        start, self._at = self._at, self._on_canvas(cell)
        rows, columns = np.indices(self._canvas.shape)
        for row, column in np.linspace(start, self._at, np.abs(self._at - start).max() + 1).round():
            self._canvas[np.hypot(rows - row, columns - column) <= max(self._canvas.shape) / 20] = self._ink
        self._set(painting_code(self._canvas))

    def undo(self) -> None:
        if self._history:
            self._set(self._history.pop())

    def clear(self) -> None:
        setattr(self._settings, self._key, "")

    def _set(self, code: str) -> None:
        self._is_own_change = True
        try:
            setattr(self._settings, self._key, code)
        finally:
            self._is_own_change = False

    def _remember(self, change: Any) -> None:
        """A stroke is undone as a whole, and any other change by itself."""
        if not self._is_own_change:
            self._history.append(change.old)

    def _on_canvas(self, cell: tuple[int, int]) -> np.ndarray:
        return (2 * np.array(cell) + 1) * self._canvas.shape // (2 * np.array(self._lattice))
