"""`lattice-tutor figures`: runs the lessons' own presets to the end, and writes their charts to files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import lessons
from app.commands.progress import compute
from engine._core import checks
from lessons.kit.results import Run

# For each preset: its lesson, the streams to run, and the charts to keep by the paper's figure numbers.
PRESETS = {
    "paper": ("free-energy", ["many_lattices"], {"3a": "accuracy", "3b": "settling"}),
    "figure-4": ("information-rate", ["references", "measuring"], {"4": "rates"}),
    "figure-5": ("information-rate", ["references", "measuring"], {"5": "rates"}),
    "figure-6": ("information-rate", ["references", "measuring"], {"6": "rates"}),
}


def run(directory: Path, realisations: int | None, seed: int) -> None:
    chosen = {"seed": checks.whole_number("--seed", seed)}
    if realisations is not None:
        chosen["realisations"] = checks.whole_number("--realisations", realisations, 10, 100_000)
    directory.mkdir(parents=True, exist_ok=True)
    for name, (route, names, charts) in PRESETS.items():
        lesson = lessons.course().lesson(route)
        preset = lesson.notes.presets[name]
        result = Run(lesson, lesson.state({**preset.set, **chosen}))
        streams = [each for each in (*lesson.streams, *lesson.studies) if each.__name__ in names]
        compute(result, streams, preset.label)
        for number, chart in charts.items():
            paths = [directory / f"figure-{number}.{suffix}" for suffix in ("png", "csv")]
            title = f"Figure {number}: {_caption(result.settings)}"
            print(*(result.save(chart, path, title=title, reported=["unconverged"]) for path in paths))


def _caption(settings: Mapping[str, Any]) -> str:
    held = {None: ("alpha", "snr_db"), "snr": ("alpha",)}.get(settings.get("against"), ())
    return ", ".join([settings["topology"], *(f"{key} = {settings[key]:g}" for key in (*held, "realisations"))])
