import json
from pathlib import Path

import pytest

from tests.engine.seeded_outputs import GROUPS, summary

RELEASED = json.loads((Path(__file__).parents[1] / "reference" / "seeded-outputs.json").read_text())


@pytest.mark.parametrize("group", GROUPS, ids=lambda group: group.__name__)
def test_the_outputs_are_those_of_the_first_release(group):
    outputs, released = dict(group()), RELEASED[group.__name__]
    assert list(outputs) == list(released)
    for name, output in outputs.items():
        old = released[name]
        assert summary(output) == (old if isinstance(old, str) else pytest.approx(old, rel=1e-7, abs=1e-8)), name
