"""A matplotlib figure of a given width, filled from the bottom up: the key, the plot, and the title.

Lengths are in inches. The layout is worked out here because matplotlib's own engines cannot put cells on whole pixels.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from lessons.kit.files import wording
from lessons.kit.files.colours import level_colours
from lessons.kit.files.contents import Contents
from lessons.kit.pictures import Scale

INK, MUTED, FAINT = "#1a1a1a", "#555555", "#e2e2e2"
MARGIN, GAP = 0.12, 0.08
POINTS = 72  # In an inch.
STYLE = {
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "font.size": 10,
    "text.color": INK,
    "text.hinting": "no_hinting",  # Text is then as wide in an SVG or a PDF as it measures here.
    "axes.labelcolor": INK,
    "axes.edgecolor": MUTED,
    "axes.formatter.useoffset": False,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
    "legend.fontsize": 9,
    "path.simplify": False,
    "image.composite_image": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "lattice-tutor",  # Otherwise the ids are random.
    "pdf.fonttype": 42,  # TrueType. Publishers refuse the default, Type 3.
}

_styling = threading.Lock()


@contextmanager
def house_style() -> Iterator[None]:
    """matplotlib reads its options from one global table, which is put back afterwards."""
    with _styling, matplotlib.style.context(["default", STYLE]):
        yield


class Sheet:
    def __init__(self, contents: Contents, width: float, dpi: float, frames: range) -> None:
        self.contents, self.dpi, self.frames = contents, dpi, frames
        self.width, self.height = self.snap(width), MARGIN
        self.room = self.width - 2 * MARGIN
        self.figure = Figure((self.width, self.width), dpi)
        self.canvas = FigureCanvasAgg(self.figure)
        self.moving: dict[Artist, Callable[[int], object]] = {}  # With what moves each to a frame.
        self.boxes: dict[Axes, Bbox] = {}

    def snap(self, length: float) -> float:
        return round(length * self.dpi) / self.dpi

    def measure(self, artist: Artist) -> Bbox:
        box = artist.get_tightbbox(self.canvas.get_renderer())
        assert box is not None
        return box.transformed(self.figure.dpi_scale_trans.inverted())

    def worded(self, text: str, frame: int) -> str:
        return wording.typeset(text, self.contents.numbers(frame))

    def add_axes(self, width: float, height: float) -> Axes:
        """Centred, with its corner on a whole pixel."""
        axes = self.figure.add_axes((0, 0, 1, 1))
        left, bottom = self.snap((self.width - width) / 2), self.snap(self.height)
        self.place(axes, Bbox.from_bounds(left, bottom, width, height))
        self.height = bottom + height + GAP
        return axes

    def place(self, axes: Axes, box: Bbox) -> None:
        self.boxes[axes] = box
        axes.set_position(box.transformed(self.figure.dpi_scale_trans - self.figure.transFigure))

    def add_line(self, words: Callable[[int], str], size: float, colour: str) -> None:
        """A line of text, made smaller if in some frame it would not fit."""
        if not (longest := max(map(words, self.frames), key=len)):
            return
        text = self.figure.text(self.width / 2, 0, longest, size=size, color=colour, ha="center")
        text.set_transform(self.figure.dpi_scale_trans)
        box = self.measure(text)
        # Unless its maths is tall, a line has one height whatever its letters, so that figures line up.
        below, above = max(-box.y0, 0.3 * size / POINTS), max(box.y1, size / POINTS)
        text.set(y=self.height + below, size=size * self.room / max(box.width, self.room))
        self.height += below + above + GAP / 4
        self._follow(text, words)

    def add_legend(self, entries: Sequence[tuple[Artist, str]], handle_length: float = 2.6) -> None:
        """In as few rows as the width allows."""
        handles, labels = [handle for handle, _ in entries], [label for _, label in entries]
        longest = [max((self.worded(label, frame) for frame in self.frames), key=len) for label in labels]
        for rows in range(1, len(entries) + 1):
            legend = self.figure.legend(
                handles,
                longest,
                ncols=-(-len(entries) // rows),
                loc="lower center",
                bbox_to_anchor=(self.width / 2, self.height),
                bbox_transform=self.figure.dpi_scale_trans,
                frameon=False,
                borderpad=0,
                borderaxespad=0,
                columnspacing=1.4,
                handlelength=handle_length,
                handletextpad=0.5,
            )
            box = self.measure(legend)
            if box.width <= self.room or rows == len(entries):
                self.height += box.height + 1.5 * GAP
                for text, label in zip(legend.get_texts(), labels, strict=True):
                    self._follow(text, partial(self.worded, label))
                return
            legend.remove()

    def add_colour_bar(self, scale: Scale, ticks: Sequence[str]) -> None:
        """The ticks are spread evenly from end to end."""
        self.height += 0.2
        axes = self.add_axes(self.snap(0.6 * self.room), self.snap(0.11))
        axes.imshow(level_colours(scale)[None], extent=(0, 1, 0, 1), aspect="auto", interpolation="none")
        axes.set_xticks([index / (len(ticks) - 1) for index in range(len(ticks))], map(wording.literal, ticks))
        axes.set_yticks([])
        axes.tick_params(length=2.5, pad=2, labelcolor=INK)

    def finish(self, is_labelled: bool) -> None:
        """Add the frame's label and the title, and cut the sheet to its height."""
        if is_labelled:
            self.add_line(lambda frame: wording.literal(self.contents.run.timeline.label(frame)), 9, MUTED)
        self.add_line(partial(self.worded, self.contents.title), 12, INK)
        self.figure.set_size_inches(self.width, self.snap(self.height + GAP))
        for axes, box in self.boxes.items():
            self.place(axes, box)

    def _follow(self, text: Text, words: Callable[[int], str]) -> None:
        text.set_text(words(self.frames[-1]))
        if len(set(map(words, self.frames))) > 1:
            self.moving[text] = lambda frame: text.set_text(words(frame))
