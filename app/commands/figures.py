"""`lattice-tutor figures`: runs the lessons' own presets to the end, and writes their charts to files."""

import csv
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from tqdm import tqdm

from engine._core import checks
from lessons.free_energy import lesson as free_energy
from lessons.information_rate import lesson as information_rate
from lessons.kit import Lesson
from lessons.kit.charts import Chart, Estimates
from lessons.kit.lesson import call

Contents = Mapping[str, Mapping[str, Any]]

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
MARKERS = {"circle": "o", "square": "s", "triangle": "^", "inverted_triangle": "v", "diamond": "D"}


def run(directory: Path, realisations: int | None, seed: int) -> None:
    chosen = {"seed": checks.whole_number("--seed", seed)}
    if realisations is not None:
        chosen["realisations"] = checks.whole_number("--realisations", realisations, 10, 100_000)
    directory.mkdir(parents=True, exist_ok=True)
    for name, (lesson, streams, charts) in STUDIES.items():
        preset = lesson.notes.presets[name]
        state = lesson.state({**preset.set, **chosen})
        contents: dict[str, Mapping[str, Any]] = {}
        with tqdm(desc=preset.label, total=1, bar_format="{l_bar}{bar}| {elapsed}<{remaining}", leave=False) as bar:
            for step in (step for stream in streams for step in call(stream, state)):
                contents |= {update.target: update.content for update in step}
                bar.update(contents.get("progress", {"fraction": 0})["fraction"] - bar.n)
        settings = {key: state[key] for key in lesson.parameters}
        settings["unconverged"] = contents["number:unconverged"]["texts"][0]
        for number, chart in charts.items():
            stem = directory / f"figure-{number}"
            _write_table(stem.with_suffix(".csv"), chart, contents, settings)
            _write_plot(stem.with_suffix(".png"), chart, contents, f"Figure {number}: {_caption(settings)}")
            print(stem.with_suffix(".png"), stem.with_suffix(".csv"))


def _caption(settings: Mapping[str, Any]) -> str:
    held = {None: ("alpha", "snr_db"), "snr": ("alpha",)}.get(settings.get("against"), ())
    return ", ".join([settings["topology"], *(f"{key} = {settings[key]:g}" for key in (*held, "realisations"))])


def _x_label(chart: Chart, contents: Contents) -> str:
    return contents.get(chart.name, {}).get("x_label", chart.x_label)


def _write_table(path: Path, chart: Chart, contents: Contents, settings: Mapping[str, Any]) -> None:
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        table = csv.writer(file)
        table.writerow(["series", _x_label(chart, contents), chart.y_label, "standard_error", *settings])
        for layer in chart.layers:
            points = contents.get(layer.name, {"x": []})
            for index, x in enumerate(points["x"]):
                error = points["error"][index] if "error" in points else ""
                table.writerow([layer.label, x, points["y"][index], error, *settings.values()])


def _write_plot(path: Path, chart: Chart, contents: Contents, title: str) -> None:
    figure = Figure(figsize=(7, 5.2), layout="constrained")
    axes = figure.add_subplot(title=title, xlabel=_x_label(chart, contents), ylabel=chart.y_label)
    for layer in chart.layers:
        if points := contents.get(layer.name):
            marker = MARKERS[layer.marker] if isinstance(layer, Estimates) else None
            style: dict[str, Any] = {"color": layer.colour, "linestyle": layer.dash, "marker": marker, "markersize": 4}
            axes.errorbar(points["x"], points["y"], points.get("error"), label=layer.label, **style)
    axes.set_yscale("log" if chart.log_y else "linear")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(path, dpi=160)
