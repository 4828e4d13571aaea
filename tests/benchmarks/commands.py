"""Each command, from the shell."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import engine
from tests.benchmarks.timing import report
from tests.support import servers


def seconds_for(*command):
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def timed(label, words, limit=None, rounds=3):
    seconds = min(seconds_for(servers.BIN / "lattice-tutor", *words) for _ in range(rounds))
    report(label, f"{seconds:.2f} s", *([f"{limit} s", seconds <= limit] if limit else []))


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


if __name__ == "__main__":
    main()
