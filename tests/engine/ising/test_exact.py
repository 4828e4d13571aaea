import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

from engine.ising.exact import EXACT_SIDE, exact_mask_posterior
from engine.ising.prior import IsingPrior

REFERENCE = json.loads((Path(__file__).parents[2] / "reference" / "ising.json").read_text())


@pytest.mark.parametrize("case", REFERENCE)
def test_reference_cases(case):
    result = exact_mask_posterior(IsingPrior(case["coupling"], case["field"]), case["llr"])
    assert result.log_z == pytest.approx(case["exact_log_z"], abs=1e-9)
    assert_allclose(result.probabilities, case["exact_probabilities"], atol=1e-9)


@pytest.mark.parametrize("shape", [(1, 1), (1, 6), (7, 1), (2, 5), (4, 3)])
@pytest.mark.parametrize(("coupling", "scale"), [(0, 2), (0.7, 2), (10, 2), (10, 60), (3, 1e4)])
def test_against_enumeration(enumerate_masks, shape, coupling, scale):
    prior, llr = IsingPrior(coupling, -0.3), np.random.default_rng(shape).normal(scale=scale, size=shape)
    masks, chances, log_z = enumerate_masks(prior, llr)
    result = exact_mask_posterior(prior, llr)
    assert result.log_z == pytest.approx(log_z, rel=1e-12)
    assert_allclose(result.probabilities, np.tensordot(chances, masks, 1), atol=1e-9)


def log_domain_log_z(prior, llr):
    """Variable elimination in logarithms, where nothing can underflow."""
    spins = 2 * np.indices((2,) * llr.shape[1]) - 1
    bonds = prior.coupling * (spins[1:] * spins[:-1]).sum(0)
    table = np.zeros(bonds.shape)
    for row, fields in enumerate(prior.field + llr / 2):
        for axis in range(llr.shape[1] if row else 0):
            table = np.logaddexp(table + prior.coupling, np.flip(table, axis) - prior.coupling)
        table = table + bonds + np.tensordot(fields, spins, 1)
    return np.logaddexp.reduce(table.ravel())


@pytest.mark.parametrize("strength", [30, 59, 79, 81, 1e4])
@pytest.mark.parametrize("pattern", ["checks", "stripes", "random"])
def test_nothing_that_matters_underflows_where_evidence_fights_the_strongest_coupling(pattern, strength):
    rows, columns = np.indices((EXACT_SIDE + 1, EXACT_SIDE))
    parity = {"checks": rows + columns, "stripes": rows, "random": (rows * 5 + columns**2 * 3) % 7}[pattern]
    prior, llr = IsingPrior(10, 0), strength * (-1.0) ** parity
    result, log_z = exact_mask_posterior(prior, llr), log_domain_log_z(prior, llr)
    assert result.log_z == pytest.approx(log_z, rel=1e-12)
    llr[6, 5] += 1e3  # This pins the site to active, and multiplies what is left of Z by e^500.
    if strength < 1e3:
        assert result.probabilities[6, 5] == pytest.approx(np.exp(log_domain_log_z(prior, llr) - 500 - log_z), abs=1e-9)


def test_the_longest_lesson_lattice_either_way_round():
    llr = np.random.default_rng(1).normal(size=(EXACT_SIDE, 256))
    for evidence in (llr, llr.T):
        result = exact_mask_posterior(IsingPrior(0, 0.2), evidence)
        assert_allclose(result.probabilities, expit(evidence + 0.4), atol=1e-12)
        assert result.log_z == pytest.approx(np.log(2 * np.cosh(0.2 + llr / 2)).sum())


def test_a_wide_lattice_is_refused():
    with pytest.raises(ValueError, match="shorter side of at most 12"):
        exact_mask_posterior(IsingPrior(0.5, 0), np.zeros((13, 13)))
