"""The homework's cells, run in order, with an answer put in after each exercise."""

import json
from functools import partial
from pathlib import Path

import pytest

from engine import textbook
from tests.homework import solutions

FOLDER = Path(__file__).parents[2] / "docs" / "homework"
NOTEBOOKS = sorted(path.stem for path in FOLDER.glob("*.ipynb"))
RIGHT = {name: value for name, value in vars(solutions).items() if name.startswith("my_")}


def code_cells(name):
    cells = json.loads((FOLDER / f"{name}.ipynb").read_text(encoding="utf-8"))["cells"]
    return [cell for cell in cells if cell["cell_type"] == "code"]


def run(name, answers):
    names = {}
    for cell in code_cells(name):
        exec("".join(cell["source"]), names)
        if "exercise" in cell["metadata"].get("tags", ()):
            names |= answers


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_is_saved_without_outputs_and_stops_until_it_is_filled(name):
    assert not any(cell["outputs"] or cell["execution_count"] for cell in code_cells(name))
    with pytest.raises(NotImplementedError, match="Your turn: write my_"):
        run(name, {})


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_the_solution_runs_to_the_end(name, capsys):
    run(name, RIGHT)
    assert capsys.readouterr().out.endswith("Well done: every frame agrees.\n")


@pytest.mark.parametrize(
    ("name", "wrong", "hint"),
    [
        ("sampler", {"my_sweep": partial(textbook.gibbs_sweep, order="raster")}, "matches the raster order"),
        ("bp", {"my_flooding_sweep": textbook.checkerboard_sweep}, "flooding was asked for"),
        ("rate", {"my_forward_step": lambda forward, factor: (forward[..., None] + factor).max(0)}, "should be"),
        ("rate", {"my_rate": lambda *given: solutions.my_rate(*given) * 0.6931472}, "in nats"),
    ],
)
def test_a_wrong_answer_is_caught_and_explained(name, wrong, hint):
    with pytest.raises(AssertionError, match=hint):
        run(name, RIGHT | wrong)
