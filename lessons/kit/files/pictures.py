"""Draws a picture of a lattice on a sheet, with every cell on the same number of whole pixels."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.path import Path
from numpy.typing import NDArray

from lessons.kit.files.colours import Bytes, level_colours
from lessons.kit.files.sheet import GAP, MUTED, POINTS, Sheet
from lessons.kit.formats import significant, true_minus
from lessons.kit.pictures import Picture, Scale
from lessons.kit.plots import at_frame
from lessons.kit.updates import Outline

CROSS, HALO, OUTLINE = "#c1121f", "#ffffff", "#ff5c8a"
THINNEST, STRIP = 0.08, 0.24  # Inches. If square cells would leave a strip thinner than the first, it gets the second.
LARGEST_CROSS = 0.2  # Inches.


class Lattice:
    """Lays out all but the cells. `draw_cells` adds those of one frame; an animation paints its own."""

    def __init__(self, sheet: Sheet, picture: Picture) -> None:
        run = sheet.contents.run
        self.sheet, self.scale = sheet, picture.scale
        self.values, self.crosses = run.frames(picture.name), run.crosses(picture.name)
        self.shape = np.array(self.values.shape[1:])
        side = max(1, int(sheet.room * sheet.dpi / self.shape.max()))
        if side * self.shape[1] > sheet.width * sheet.dpi:
            raise ValueError(f"{self.shape[1]} columns need as many pixels. Raise the width or the dpi.")
        is_thin = side * self.shape < THINNEST * sheet.dpi
        self.cell = np.where(is_thin, STRIP * sheet.dpi // self.shape, side).astype(int)  # Height and width in pixels.
        self.cross = np.minimum(0.7 * self.cell, LARGEST_CROSS * sheet.dpi)
        self.stroke = self.cross.min() / 5

        self._add_key(picture)
        sheet.height += GAP / 2
        height, width = self.shape * self.cell / sheet.dpi
        self.axes = sheet.add_axes(width, height)
        self.axes.set(xlim=(0, self.shape[1]), ylim=(self.shape[0], 0), xticks=[], yticks=[])
        self.axes.spines[:].set_visible(False)
        self._add_box(0, 0, self.shape[0], self.shape[1], gap=0, thickness=0.007, colour=MUTED)
        if outline := run.outline(picture.name):
            self._add_outline(outline)
        if run.timeline.frames > 1 and sheet.contents.title and not sheet.contents.is_moving:
            sheet.add_line(lambda _: " ", 9, MUTED)  # So that a still lines up with the moving pictures beside it.
        sheet.finish(is_labelled=sheet.contents.is_moving)

    def levels_at(self, frame: int) -> Bytes:
        return self.scale.levels(at_frame(self.values, frame))

    def crossed_at(self, frame: int) -> NDArray[np.bool_]:
        return at_frame(self.crosses, frame) if len(self.crosses) else np.zeros(self.shape, bool)

    def enlarged(self, cells: NDArray[Any]) -> NDArray[Any]:
        return cells.repeat(self.cell[1], axis=1).repeat(self.cell[0], axis=0)

    def draw_cells(self, frame: int) -> None:
        # Enlarged even in a PDF, because some viewers smooth every image.
        image = self.enlarged(level_colours(self.scale)[self.levels_at(frame)])
        self.axes.imshow(image, extent=(0, self.shape[1], self.shape[0], 0), aspect="auto", interpolation="none")
        rows, columns = np.nonzero(self.crossed_at(frame))
        corners = np.array([(-1, -1), (1, 1), (-1, 1), (1, -1)]) * self.cross[::-1]
        marker, points = Path(corners, [Path.MOVETO, Path.LINETO] * 2), POINTS / self.sheet.dpi
        # A dark cross on a white one shows on every colour.
        for colour, stroke in ((HALO, 2 * self.stroke), (CROSS, self.stroke)):
            style = {"markersize": self.cross.max() * points, "markeredgewidth": stroke * points, "snap": False}
            self.axes.plot(columns + 0.5, rows + 0.5, linestyle="none", marker=marker, color=colour, **style)

    def cross_pixels(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Which pixels of a cell its cross's halo covers, and which the cross."""
        y, x = np.abs(np.indices(self.cell.tolist()) - (self.cell[:, None, None] - 1) / 2)
        dy, dx = self.cross / np.hypot(*self.cross)
        along, beside = x * dx + y * dy, np.abs(x * dy - y * dx)
        is_within = along <= max(np.hypot(*self.cross) / 2, 1)
        return is_within & (beside <= max(self.stroke, 1)), is_within & (beside <= max(self.stroke / 2, 0.75))

    def _add_key(self, picture: Picture) -> None:
        scale, entries = self.scale, list[tuple[Artist, str]]()
        has_ramp = len(scale.palette) > 3
        if not has_ramp:
            for colour, end in zip((scale.palette[0], scale.palette[-1]), scale.ends, strict=True):
                entries.append((Patch(facecolor=colour, edgecolor=MUTED, linewidth=0.5), end))
        if picture.crosses_mean:
            cross = Line2D([], [], linestyle="none", marker="x", color=CROSS, markeredgewidth=1.5)
            entries.append((cross, picture.crosses_mean))
        self.sheet.add_legend(entries, handle_length=0.8)
        if has_ramp:
            self.sheet.add_colour_bar(scale, _ticks(scale, self.values))

    def _add_outline(self, cell: Outline) -> None:
        gap = 0.0
        for colour, thickness in ((OUTLINE, 0.02), (HALO, 0.014), ("black", 0.007)):
            gap += self._add_box(cell.row, cell.column, 1, 1, gap, thickness, colour)

    def _add_box(
        self, row: int, column: int, rows: int, columns: int, gap: float, thickness: float, colour: str
    ) -> float:
        """A line round some cells, `gap` inches outside them. Returns its thickness, which is in whole pixels."""
        thickness = max(self.sheet.snap(thickness), 1 / self.sheet.dpi)
        dy, dx = (gap + thickness / 2) * self.sheet.dpi / self.cell
        box = Rectangle((column - dx, row - dy), columns + 2 * dx, rows + 2 * dy, edgecolor=colour, fill=False)
        box.set(linewidth=thickness * POINTS, antialiased=False, snap=False, clip_on=False, zorder=3)
        self.axes.add_patch(box)
        return thickness


def _ticks(scale: Scale, values: NDArray[Any]) -> list[str]:
    low = f"≤ {scale.ends[0]}" if scale.clips and values.min() < scale.low else scale.ends[0]
    high = f"≥ {scale.ends[1]}" if scale.clips and values.max() > scale.high else scale.ends[1]
    are_numbers = scale.ends[1].lstrip("+") == significant(scale.high)
    return [low, true_minus(significant((scale.low + scale.high) / 2)), high] if are_numbers else [low, high]
