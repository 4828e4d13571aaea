import numpy as np
import pytest

import engine
from engine import IsingPrior
from engine.ising.partition import prior_entropy, prior_log_z


@pytest.mark.parametrize("prior", [IsingPrior(0.44, 0), IsingPrior(0.3, -0.2), IsingPrior(-0.5, 0.6)])
@pytest.mark.parametrize("shape", [(1, 1), (2, 5), (4, 3), (4, 4)])
def test_small_lattices_against_enumeration(enumerate_masks, prior, shape):
    _, chances, log_z = enumerate_masks(prior, np.zeros(shape))
    assert prior_log_z(prior, shape) == pytest.approx(log_z, abs=1e-10)
    assert prior_entropy(prior, shape) == pytest.approx(-chances @ np.log2(chances) / np.prod(shape), abs=1e-6)


@pytest.mark.parametrize("prior", [IsingPrior(0.44, 0), IsingPrior(0.6, 0.01)])
def test_a_lattice_too_wide_to_keep_every_state(prior):
    exact = engine.exact_mask_posterior(prior, np.zeros((12, 40))).log_z
    assert prior_log_z(prior, (12, 40)) == pytest.approx(exact, abs=1e-6)


@pytest.mark.parametrize("coupling", [0.2, -0.35, 0.6])
def test_the_planes_entropy_in_a_faint_field_is_onsagers(coupling):
    assert prior_entropy(IsingPrior(coupling, 1e-9)) == pytest.approx(prior_entropy(IsingPrior(coupling, 0)), abs=1e-5)


@pytest.mark.parametrize("field", [0, 0.6])
def test_draws_with_a_negative_coupling(enumerate_masks, field):
    prior = IsingPrior(-0.5, field)
    masks, chances, _ = enumerate_masks(prior, np.zeros((2, 3)))
    drawn = engine.draw_masks(prior, (2, 3), 8000, 1).reshape(-1, 6) @ 2 ** np.arange(5, -1, -1)
    assert np.bincount(drawn, minlength=len(masks)) / 8000 == pytest.approx(chances, abs=0.015)
