"""`lattice-tutor export`."""

from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

import lessons
from app.commands.progress import compute
from lessons.kit.files.contents import Contents
from lessons.kit.files.saving import destination, dimensions
from lessons.kit.links import resolve
from lessons.kit.results import Run


def run(kind: str, **options: Any) -> None:
    {"figure": figure}[kind](**options)


def figure(
    link: str,
    name: str,
    output: Path,
    course: Path | None,
    frame: int | None,
    title: str | None,
    width: float | None,
    dpi: float | None,
) -> None:
    lesson, asked = resolve(lessons.course(course), link.strip(), {})
    width, dpi = dimensions(lesson.figure(name), destination(output), width, dpi)  # Refuse before computing.

    result = Run(lesson, lesson.state(asked.values), asked.hidden, asked.frame if frame is None else frame)
    compute(result, lesson.streams, lesson.slug)
    # Only running a study tells what it draws. But each part has one stream, so a full figure needs no more of them.
    for study in lesson.studies:
        if Contents(result, name, title=title).is_complete:
            break
        compute(result, [study], study.__name__.replace("_", " "))

    track = partial(tqdm, desc=name, unit=" frames", leave=False)
    print(result.save(name, output, width=width, dpi=dpi, track=track, title=title))
