"""Each command, from the shell, and the figure files."""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import holoviews as hv
import holoviews.plotting.mpl
import numpy as np

import engine
import lessons
from tests.benchmarks.timing import best_seconds, report
from tests.support import servers


def seconds_for(*command):
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def timed(label, words, limit=None, rounds=3):
    seconds = min(seconds_for(servers.BIN / "lattice-tutor", *words) for _ in range(rounds))
    report(label, f"{seconds:.2f} s", *([f"{limit} s", seconds <= limit] if limit else []))


def holoviews_gif(run, name, path):
    """The same frames at about the same size, though with no crosses."""
    frames = {index: hv.Image(frame.astype(float)) for index, frame in enumerate(run.frames(name))}
    style = {"cmap": "cividis", "clim": (0, 1), "colorbar": True, "xaxis": None, "yaxis": None}
    hv.save(
        hv.HoloMap(frames, "Sweep").opts(backend="matplotlib", **style), path, backend="matplotlib", dpi=150, fps=25
    )


def figure_files(folder):
    default, largest = lessons.run("cleaning"), lessons.run("cleaning", n1=256, n2=256, sweeps=200)
    longest = lessons.run("prior", n1=256, n2=256, sweeps=300)
    for size, run, name in (
        ("a picture, 9 frames of 32×32", default, "belief"),
        ("a picture, 201 frames of 256×256", largest, "belief"),
        ("a chart, 9 frames", default, "errors"),
        ("a chart, 301 frames", longest, "area"),
    ):
        for suffix in ("gif", "png", "svg", "pdf", "csv"):
            path = Path(folder, f"figure.{suffix}")
            [seconds] = best_seconds(partial(run.save, name, path), rounds=2)
            report(f"`save` as {suffix}: {size}", f"{seconds:.2f} s, {path.stat().st_size / 1000:,.0f} kB")
    path = Path(folder, "rival.gif")
    for size, run, name in (("9 frames of 32×32", default, "belief"), ("301 frames of 256×256", longest, "ising")):
        ours, theirs = best_seconds(partial(run.save, name, path), partial(holoviews_gif, run, name, path), rounds=1)
        report(f"a GIF of {size}, against `hv.save`", f"{ours:.2f} s", f"{theirs:.2f} s", ours <= theirs)


def main():
    starts = []
    for _ in range(4):
        start = time.perf_counter()
        with servers.tutor():
            starts.append(time.perf_counter() - start)
    seconds = np.median(starts[1:])
    report("a second start of the server", f"{seconds:.1f} s", "5 s", seconds <= 5)
    timed("`--help`", ["--help"], 0.3)
    report("`import engine`", f"{min(seconds_for(sys.executable, '-c', 'import engine') for _ in range(3)):.2f} s")
    timed("`sir`: one point, 1,000 lattices of 30×30", ["sir"])
    with tempfile.TemporaryDirectory() as folder:
        np.save(
            Path(folder, "masks.npy"),
            np.tile(engine.draw_masks(engine.IsingPrior(0.3, 0), (128, 128), 30, 1), (10, 1, 1)),
        )
        timed("`calibrate`: 300 masks of 128×128", ["calibrate", Path(folder, "masks.npy")])
        timed("`figures`", ["figures", folder], 300, rounds=1)
        gif = Path(folder, "belief.gif")
        timed("`export figure`: the GIF of `belief`", ["export", "figure", "cleaning", "belief", "--output", gif])
        figure_files(folder)


if __name__ == "__main__":
    main()
