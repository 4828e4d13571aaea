"""`lattice-tutor figures`: runs the lessons' own presets to the end, and writes their charts to files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from app.commands.progress import compute
from engine._core import checks
from lessons.free_energy import lesson as free_energy
from lessons.information_rate import lesson as information_rate
from lessons.kit import Lesson
from lessons.kit.charts import Chart
from lessons.kit.results import Run

# For each preset: its lesson, the streams to run, and the charts to keep by the paper's figure numbers.
RATES = (information_rate.references, information_rate.measuring)
STUDIES: dict[str, tuple[Lesson, tuple[Any, ...], dict[str, Chart]]] = {
    "paper": (
        free_energy.LESSON,
        (free_energy.many_lattices,),
        {"3a": free_energy.accuracy, "3b": free_energy.settling},
    ),
    "figure-4": (information_rate.LESSON, RATES, {"4": information_rate.rates}),
    "figure-5": (information_rate.LESSON, RATES, {"5": information_rate.rates}),
    "figure-6": (information_rate.LESSON, RATES, {"6": information_rate.rates}),
}


def run(directory: Path, realisations: int | None, seed: int) -> None:
    chosen = {"seed": checks.whole_number("--seed", seed)}
    if realisations is not None:
        chosen["realisations"] = checks.whole_number("--realisations", realisations, 10, 100_000)
    directory.mkdir(parents=True, exist_ok=True)
    for name, (lesson, streams, charts) in STUDIES.items():
        preset = lesson.notes.presets[name]
        result = Run(lesson, lesson.state({**preset.set, **chosen}))
        compute(result, streams, preset.label)
        for number, chart in charts.items():
            paths = [directory / f"figure-{number}.{suffix}" for suffix in ("png", "csv")]
            title = f"Figure {number}: {_caption(result.settings)}"
            print(*(result.save(chart.name, path, title=title, reported=["unconverged"]) for path in paths))


def _caption(settings: Mapping[str, Any]) -> str:
    held = {None: ("alpha", "snr_db"), "snr": ("alpha",)}.get(settings.get("against"), ())
    return ", ".join([settings["topology"], *(f"{key} = {settings[key]:g}" for key in (*held, "realisations"))])
