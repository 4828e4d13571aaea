import json
import shlex

import pytest

import engine
from app.cli import main
from engine import Alphabet, Channel, IsingPrior

QUICK = ["--size", "4", "--realisations", "12"]


def sir(capsys, words):
    status = main(["sir", *QUICK, *shlex.split(words)])
    return status, *capsys.readouterr()


@pytest.mark.parametrize(
    ("words", "channel"),
    [
        ("--stencil '[1 0,5; 0,5 1/4]' --snr-db 3", Channel(stencil=[[1, 0.5], [0.5, 0.25]], snr_db=3)),
        ("--stencil '-1 0.5i' --users 2", Channel(stencil=[[-1, 0.5j]], users=2)),
        ("--topology isi --coupling 0.1 -0.25 --field -0.1", Channel("isi", inputs=IsingPrior(-0.25, -0.1))),
        (
            "--alphabet 1 -j -1 --probabilities 1/2 1/3 1/6",
            Channel(inputs=Alphabet([1, -1j, -1], [1 / 2, 1 / 3, 1 / 6])),
        ),
        ("--alphabet '[0, 1]' --probabilities 0.7,0.3", Channel(inputs=Alphabet([0, 1], [0.7, 0.3]))),
    ],
)
def test_it_gives_the_engines_rate_and_bounds(capsys, words, channel):
    status, printed, _ = sir(capsys, f"{words} --json")
    point, rate = json.loads(printed)[-1], engine.information_rate(channel, 4, 12)
    assert status == 0 and (point["bits"], point["untrusted"]) == (rate.bits, rate.untrusted)
    assert point["water_filling_bits"] == engine.water_filling_rate(channel)
    assert point["gaussian_bits"] == engine.gaussian_rate(channel, 4)


def test_the_released_columns_and_keys_keep_their_places(capsys):
    released = ["topology", "alpha", "snr_db", "users", "bits", "standard_error", "gaussian_bits", "unconverged"]
    assert sir(capsys, "")[1].split()[:8] == released
    [point] = json.loads(sir(capsys, "--json")[1])
    assert point.keys() >= {*released, "size", "seed", "edge_corrected", "realisations"}


def test_it_shows_where_it_put_the_centre_and_only_the_columns_that_apply(capsys):
    _, table, notes = sir(capsys, "--stencil '1 -1' --coupling -0.2")
    assert "0 0 0; 0 1 -1; 0 0 0" in notes and "trust" not in notes
    assert table.split()[:4] == ["snr_db", "coupling", "field", "bits"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--stencil 1 --topology hex", "--stencil or --topology"),
        ("--stencil 1 --alpha 0.5", "--stencil or --alpha"),
        ("--users 1 --alphabet 0 1", "--users or --alphabet"),
        ("--alphabet 0 1 --field 0", "--alphabet or --field"),
        ("--probabilities 0.5 0.5", "--alphabet"),
        ("--alphabet 0 1 --probabilities 0.5 0.6", "add up to 1"),
        ("--alphabet 0 1 --probabilities 0,5 0,5", "one number or two"),
        ("--alphabet 0 one", "'one' is not a number"),
        ("--stencil ''", "no weights"),
        ("--stencil '0 0'", "not 0"),
        ("--stencil '1 2; 3'", "equally long"),
        ("--coupling 2", "from -1 to 1"),
        ("--users 0", "users"),
    ],
)
def test_a_conflict_or_a_bad_value_gets_one_clear_line(capsys, words, cause):
    status, printed, problem = sir(capsys, words)
    assert status == 2 and not printed and cause in problem and len(problem.splitlines()) == 1


def test_it_says_which_result_is_not_to_be_trusted(capsys, monkeypatch):
    monkeypatch.setattr("engine.channels.gbp.MAX_SWEEPS", 1)  # Enough only where there is no interference.
    status, printed, notes = sir(capsys, "--alpha 0 1 --size 20 --json")
    clear, doubted = json.loads(printed)
    assert status == 0 and clear["untrusted"] == 0 < doubted["untrusted"]
    assert "Do not trust result 2" in notes and "result 1" not in notes
