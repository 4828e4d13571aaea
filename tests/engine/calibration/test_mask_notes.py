"""Notes, and the names of files with no fit, reach the page, the command and Python."""

import json

import numpy as np
import pytest
from scipy.io import savemat

import engine
from app.cli import main
from lessons.calibration.traces import read_trace
from tests.support.mask_files import saved

MASKS = engine.draw_masks(engine.IsingPrior(0.35, 0.0), (12, 16), 20, seed=1)
WORKSPACE = saved(savemat, {"masks": MASKS, "snr": [3, 6]})
SAID = ("left out 'snr'", "along its first axis, as 20 of 12 × 16")


def test_python_gets_warnings_beside_the_stacks():
    with pytest.warns(UserWarning) as caught:
        [stack] = engine.read_masks([("hall.mat", WORKSPACE)])
    assert np.array_equal(stack, MASKS)
    assert all(words in str(warning.message) for words, warning in zip(SAID, caught, strict=True))


def test_the_page_gets_them_in_the_description():
    description = read_trace([("hall.mat", WORKSPACE)]).description
    assert description.startswith("20 of 12 × 16, from hall.mat. Note on hall.mat")
    assert all(words in description for words in SAID)


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_the_command_prints_them(flags, tmp_path, capsys):
    (tmp_path / "hall.mat").write_bytes(WORKSPACE)
    assert main(["calibrate", str(tmp_path / "hall.mat"), *flags]) == 0
    printed = capsys.readouterr().out
    notes = json.loads(printed)["notes"] if flags else printed.splitlines()[3:]
    assert all(words in note for words, note in zip(SAID, notes, strict=True))


def test_masks_with_no_fit_are_named():
    with pytest.raises(ValueError, match=r"^edge\.csv: the masks have no finite fit"):
        read_trace([("edge.csv", b"1,1,0,0\n" * 4)])
