import numpy as np
import pytest

from engine.ising.prior import IsingPrior


def test_three_active_neighbours_and_one_hidden():
    assert IsingPrior(0.9, 0).active_probability(2) == pytest.approx(0.9734, abs=5e-5)
    assert IsingPrior(1, 0).active_probability(2) == pytest.approx(0.9820, abs=5e-5)


def test_the_local_conditional_follows_from_the_joint(enumerate_masks):
    prior, llr = IsingPrior(0.7, -0.2), np.full((3, 3), 0.8)
    masks, chances, _ = enumerate_masks(prior, llr)
    active = masks[:, 1, 1] == 1
    sums = (2 * masks[active][:, [0, 1, 1, 2], [1, 0, 2, 1]] - 1).sum(1)
    expected = chances[active] / (chances[active] + chances[~active])
    assert prior.active_probability(sums, llr=0.8) == pytest.approx(expected)


@pytest.mark.filterwarnings("error")
def test_overwhelming_evidence():
    assert IsingPrior(10, 100).active_probability(4, [-1e4, 1e4]).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("coupling", "field", "name"),
    [(-11, 0, "coupling"), (11, 0, "coupling"), ("1", 0, "coupling"), (1, np.nan, "field")],
)
def test_a_bad_parameter_is_named(coupling, field, name):
    with pytest.raises(ValueError, match=name):
        IsingPrior(coupling, field)


def test_a_dead_antenna_leaves_the_prior_as_it_is():
    chance = IsingPrior(0.5, 0.1).active_probability
    assert chance(2, [float("nan"), 1.0]).tolist() == [chance(2), chance(2, 1.0)]
