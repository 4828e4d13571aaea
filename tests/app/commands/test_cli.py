import csv
import json
import signal
import subprocess

import numpy as np
import pytest
from PIL import Image, ImageColor

import engine
from app.cli import main
from lessons.kit.charts import BLUE, GREEN, GREY, ORANGE
from tests.support.servers import BIN


def test_sir_gives_the_engines_rates_for_a_grid(capsys):
    assert (
        main(
            [
                "sir",
                "--topology",
                "ISI",
                "--alpha",
                "0",
                "0.5",
                "--snr-db",
                "-10,0,8",
                "--size",
                "8",
                "--realisations",
                "30",
                "--json",
            ]
        )
        == 0
    )
    points = json.loads(capsys.readouterr().out)
    assert [(point["alpha"], point["snr_db"]) for point in points] == [
        (alpha, snr) for alpha in (0, 0.5) for snr in (-10, 0, 8)
    ]
    expected = engine.information_rate(engine.Channel("isi", 0.5, 8), size=8, realisations=30, seed=1)
    assert (points[-1]["bits"], points[-1]["standard_error"]) == (expected.bits, expected.standard_error)


def test_sir_prints_a_table(capsys):
    assert main(["sir", "--realisations", "40"]) == 0
    row = dict(zip(*map(str.split, capsys.readouterr().out.splitlines()), strict=True))
    assert float(row["bits"]) == pytest.approx(0.5566, abs=0.004)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("sir --alpha 2", "from -1 to 1"),
        ("sir --users 9", "users"),
        ("calibrate absent.npy", "absent.npy"),
        ("serve --port 99999", "--port"),
    ],
)
def test_bad_input_gets_one_clear_line(words, cause):
    result = subprocess.run([BIN / "lattice-tutor", *words.split()], capture_output=True, text=True)
    assert result.returncode == 2 and cause in result.stderr and len(result.stderr.splitlines()) == 1


@pytest.mark.parametrize("command", ["sir", "figures"])
def test_ctrl_c_stops_cleanly(command, tmp_path):
    words = [BIN / "lattice-tutor", command, *["out"] * (command == "figures"), "--realisations", "100000"]
    # A shell's background jobs inherit an ignored SIGINT.
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    process = subprocess.Popen(words, stderr=subprocess.PIPE, cwd=tmp_path, preexec_fn=restore)
    assert b"%|" in process.stderr.read(300)
    process.send_signal(signal.SIGINT)
    rest = process.communicate(timeout=20)[1].decode(errors="replace")
    assert process.returncode == 130 and "Stopped." in rest and "Traceback" not in rest


def test_figures_writes_plots_and_tables(tmp_path):
    assert main(["figures", str(tmp_path / "new"), "--realisations", "10"]) == 0
    curves = {
        "3a": [BLUE, ORANGE],
        "3b": [BLUE, GREY],
        "4": [BLUE, GREEN, ORANGE],
        "5": [BLUE, GREEN, ORANGE],
        "6": [BLUE],
    }
    for number, colours in curves.items():
        pixels = np.asarray(Image.open(tmp_path / "new" / f"figure-{number}.png").convert("RGB"))
        above_the_legend = pixels[: 3 * len(pixels) // 4]
        for colour in colours:
            reached = (above_the_legend == ImageColor.getrgb(colour)).all(axis=2).any(axis=0)
            assert reached.mean() > 0.15, f"figure {number} has no curve in {colour}"
    rows = list(csv.DictReader((tmp_path / "new" / "figure-6.csv").open(encoding="utf-8-sig")))
    [row] = [row for row in rows if row["series"] == "SIR" and float(row["SNR (dB)"]) == 0]
    assert float(row["Bits per symbol"]) == pytest.approx(0.5566, abs=0.01) and row["seed"] == "1"
    assert ",".join(row) == (
        "series,SNR (dB),Bits per symbol,standard_error,"
        "alpha,snr_db,users,size,realisations,against,topology,stencil,lattice,seed,unconverged"
    )


def test_calibrate_reads_files_of_several_forms_and_sizes(tmp_path, capsys):
    stack, single = (engine.draw_masks(engine.IsingPrior(0.3, 0.02), shape, 6, 1) for shape in ((20, 30), (9, 9)))
    np.save(tmp_path / "a.npy", stack)
    np.savetxt(tmp_path / "b.csv", 2.0 * single[0] - 1, delimiter=";")
    assert main(["calibrate", str(tmp_path / "a.npy"), str(tmp_path / "b.csv"), "--json"]) == 0
    printed, expected = json.loads(capsys.readouterr().out), engine.fit_prior([stack, single[0]]).prior
    assert (printed["coupling"], printed["field"], printed["masks"]) == (expected.coupling, expected.field, 7)
