"""Checks what is asked for, makes the file in memory, and puts it in place whole."""

import os
import secrets
from collections.abc import Collection
from io import BytesIO
from numbers import Real
from pathlib import Path
from typing import Any

from lessons.kit.charts import Chart
from lessons.kit.files.animation import Track, gif
from lessons.kit.files.charts import draw_chart
from lessons.kit.files.contents import Contents
from lessons.kit.files.pictures import Lattice
from lessons.kit.files.sheet import Sheet, house_style
from lessons.kit.files.tables import table
from lessons.kit.lesson import Figure
from lessons.kit.pictures import Picture
from lessons.kit.results import Run

SUFFIXES = (".gif", ".svg", ".pdf", ".png", ".csv")
MAKER = "Lattice Tutor"
WIDTHS, DPIS = (2.5, 20), (50, 1200)
WIDEST_GIF, WIDEST_STILL = 1600, 5000  # Pixels. Pillow holds all the frames of a GIF at once.


def save(
    run: Run,
    name: str,
    path: str | os.PathLike[str],
    *,
    frame: int | None = None,
    hide: str | Collection[str] = (),
    title: str | None = None,
    width: float | None = None,
    dpi: float | None = None,
    reported: Collection[str] = (),
    track: Track = iter,
) -> Path:
    """Write one figure in the format that the suffix names. docs/figures.md describes the options."""
    contents, path = Contents(run, name, frame, hide, title, reported), destination(path)
    suffix = path.suffix.lower()
    width, dpi = dimensions(contents.figure, path, width, dpi)
    if isinstance(contents.figure, Picture) and not len(run.frames(name)):
        raise ValueError(f"The picture {name!r} has no frames in this run.")
    _write_whole(path, table(contents) if suffix == ".csv" else _image(contents, suffix, width, dpi, track))
    return path


def destination(given: str | os.PathLike[str]) -> Path:
    """The path, if a figure can be written there."""
    path = Path(given).expanduser()
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Name a file in it that ends in one of {', '.join(SUFFIXES)}.")
    if path.suffix.lower() not in SUFFIXES:
        raise ValueError(f"The name {path.name!r} must end in one of {', '.join(SUFFIXES)}.")
    if not path.parent.is_dir():
        nearest = next(folder for folder in path.absolute().parents if folder.is_dir())
        inside = sorted(each.name for each in nearest.glob("[!.]*") if each.is_dir())
        choices = f", which has the folders {', '.join(inside[:12])}{', …' * (len(inside) > 12)}" if inside else ""
        raise FileNotFoundError(f"There is no folder {path.parent}. Make it first, or save in {nearest}{choices}.")
    if not all(os.access(each, os.W_OK) for each in (path.parent, path) if each.exists()):
        raise PermissionError(f"{path} cannot be written: it or its folder is read-only.")
    return path


def dimensions(figure: Figure, path: Path, width: Any, dpi: Any) -> tuple[float, float]:
    """The width in inches and the pixels to an inch, with their defaults."""
    is_gif, is_wide = path.suffix.lower() == ".gif", isinstance(figure, Chart) and not figure.description
    widest = WIDEST_GIF if is_gif else WIDEST_STILL
    width = _within("width, in inches,", (5.6 if is_wide else 4) if width is None else width, *WIDTHS)
    dpi = _within("dpi", min(150 if is_gif else 300, widest // width) if dpi is None else dpi, *DPIS)
    if width * dpi > widest:
        raise ValueError(f"The width times the dpi is {width * dpi:,.0f} pixels, and the limit is {widest:,}.")
    return width, dpi


def _within(name: str, value: Any, low: float, high: float) -> float:
    if not (isinstance(value, Real) and low <= float(value) <= high):
        raise ValueError(f"The {name} must be a number from {low} to {high}, not {value!r}.")
    return float(value)


def _image(contents: Contents, suffix: str, width: float, dpi: float, track: Track) -> bytes:
    first = 0 if suffix == ".gif" and contents.is_moving else contents.frame
    with house_style():
        sheet, lattice = Sheet(contents, width, dpi, range(first, contents.frame + 1)), None
        if isinstance(contents.figure, Chart):
            draw_chart(sheet, contents.figure)
        else:
            lattice = Lattice(sheet, contents.figure)
        if suffix == ".gif":
            return gif(sheet, lattice, track)
        if lattice:
            lattice.draw_cells(contents.frame)
        file = BytesIO()
        sheet.figure.savefig(file, format=suffix[1:], metadata=_metadata(contents, suffix))
        return file.getvalue()


def _metadata(contents: Contents, suffix: str) -> dict[str, str | None]:
    """With no date, so that the same figure has the same bytes."""
    about = contents.description
    by_suffix: dict[str, dict[str, str | None]] = {
        ".png": {"Description": about, "Software": MAKER},
        ".svg": {"Description": about, "Creator": MAKER, "Date": None},
        ".pdf": {"Subject": about, "Creator": MAKER, "CreationDate": None},
    }
    return {"Title": contents.plain(contents.title or contents.figure.title), **by_suffix[suffix]}


def _write_whole(path: Path, data: bytes) -> None:
    target = path.resolve()  # A symbolic link stays one.
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        draft.write_bytes(data)
        draft.replace(target)
    except OSError as problem:
        raise OSError(problem.errno, problem.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
