"""A sheet as an animated GIF. It is drawn once; each frame redraws only what moves, straight into the GIF's palette."""

from collections.abc import Callable, Iterable, Iterator
from io import BytesIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.spatial import KDTree

from lessons.kit.files.colours import LEVELS, Bytes, level_colours, rgb
from lessons.kit.files.pictures import CROSS, HALO, OUTLINE, Lattice
from lessons.kit.files.sheet import FAINT, INK, MUTED, Sheet

Track = Callable[[range], Iterable[int]]

SECONDS_PER_RUN, SLOWEST, FASTEST = 4, 1.5, 25  # As the page's player; the last two are in frames a second.
REST = 2000  # Milliseconds on the last frame.
MOST_COLOURS = 256
GREYS = ("#000000", INK, "#383838", MUTED, "#777777", "#999999", "#bdbdbd", FAINT, "#ffffff")  # For the edges of text.
UNPAINTED = "#ff00ff"  # Marks the pixels that show cells, as against an outline over them.


class Palette:
    def __init__(self, colours: Bytes) -> None:
        self.colours = np.unique(colours, axis=0)
        self._tree = KDTree(self.colours)

    def nearest(self, colours: Bytes) -> Bytes:
        """Pillow's own matching drops the low bits, and so misses colours that the palette has."""
        codes = colours[..., :3] @ np.array([1 << 16, 1 << 8, 1], np.int32)
        distinct, where = np.unique(codes, return_inverse=True)
        _, indices = self._tree.query(distinct[:, None] >> [16, 8, 0] & 255)
        return indices.astype(np.uint8)[where].reshape(codes.shape)


def gif(sheet: Sheet, lattice: Lattice | None, track: Track) -> bytes:
    if lattice:
        lattice.axes.set_facecolor(UNPAINTED)
        lattice.axes.patch.set_antialiased(False)
    for artist in sheet.moving:
        artist.set_alpha(0)  # Hiding a legend's text would move the rest.
    sheet.canvas.draw()
    backdrop = np.array(sheet.canvas.buffer_rgba())
    palette = _picture_palette(lattice) if lattice else _chart_palette(sheet, backdrop)
    paint = _cell_painter(lattice, palette, backdrop) if lattice else lambda pixels, frame: None

    def images() -> Iterator[Image.Image]:
        still = palette.nearest(backdrop)
        for artist in sheet.moving:
            artist.set_alpha(None)
        for frame in track(sheet.frames):
            pixels = still.copy()
            changed, colours = _redraw(sheet, backdrop, frame)
            pixels.ravel()[changed] = palette.nearest(colours)
            paint(pixels, frame)
            image = Image.fromarray(pixels)
            image.putpalette(palette.colours.tobytes())
            yield image

    rate = np.clip((len(sheet.frames) - 1) / SECONDS_PER_RUN, SLOWEST, FASTEST)
    durations = [10 * round(100 / rate)] * (len(sheet.frames) - 1) + [REST]  # A GIF counts in hundredths of a second.
    file, frames = BytesIO(), images()
    options = {"duration": durations, "loop": 0, "comment": sheet.contents.description, "optimize": False}
    next(frames).save(file, "gif", save_all=True, append_images=frames, **options)
    return file.getvalue()


def _redraw(sheet: Sheet, backdrop: Bytes, frame: int) -> tuple[NDArray[np.intp], Bytes]:
    """The flat indices of the pixels that the moving artists cover, and their colours."""
    for artist, move in sheet.moving.items():
        move(frame)
        sheet.figure.draw_artist(artist)
    canvas, clean = np.asarray(sheet.canvas.buffer_rgba()).reshape(-1, 4), backdrop.reshape(-1, 4)
    changed = np.flatnonzero(canvas.view(np.uint32) != clean.view(np.uint32))
    colours = canvas[changed]
    canvas[changed] = clean[changed]
    return changed, colours


def _chart_palette(sheet: Sheet, backdrop: Bytes) -> Palette:
    """The layers' own colours, and then the commonest of the rest."""
    own = rgb([*GREYS, *{layer.colour for layer in sheet.contents.layers}])
    codes, counts = np.unique(backdrop.view(np.uint32), return_counts=True)
    commonest = codes[np.argsort(-counts, kind="stable")[: MOST_COLOURS - len(own)]]
    return Palette(np.vstack([own, commonest.view(np.uint8).reshape(-1, 4)[:, :3]]))


def _picture_palette(lattice: Lattice) -> Palette:
    """Text and marks take a few entries. The levels that are left out are unused ones, as far as there are any."""
    own, colours = rgb([*GREYS, CROSS, OUTLINE]), level_colours(lattice.scale)
    is_used = np.zeros(LEVELS, bool)
    for frame in lattice.sheet.frames:
        is_used[lattice.levels_at(frame)] = True
        if is_used.all():
            break
    used, room = colours[is_used], MOST_COLOURS - len(own)
    return Palette(np.vstack([own, _thinned(used, room), _thinned(colours[~is_used], room - len(used))]))


def _thinned(colours: Bytes, most: int) -> Bytes:
    return colours[np.linspace(0, len(colours) - 1, np.clip(most, 0, len(colours))).round().astype(int)]


def _cell_painter(lattice: Lattice, palette: Palette, backdrop: Bytes) -> Callable[[Bytes, int], None]:
    left, bottom, right, top = np.round(lattice.axes.bbox.extents).astype(int)
    box = np.s_[len(backdrop) - top : len(backdrop) - bottom, left:right]
    is_open = (backdrop[box][..., :3] == rgb([UNPAINTED])).all(axis=-1)
    index_of_level = palette.nearest(level_colours(lattice.scale))
    halo, cross = lattice.cross_pixels()
    is_marked = np.tile(halo, lattice.shape)
    marks = np.tile(palette.nearest(rgb([HALO, CROSS]))[cross.astype(int)], lattice.shape)

    def paint(pixels: Bytes, frame: int) -> None:
        cells = lattice.enlarged(index_of_level.take(lattice.levels_at(frame)))
        if (crossed := lattice.crossed_at(frame)).any():
            np.copyto(cells, marks, where=lattice.enlarged(crossed) & is_marked)
        np.copyto(pixels[box], cells, where=is_open)

    return paint
