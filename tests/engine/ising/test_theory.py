import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.ising import theory
from engine.ising.exact import exact_mask_posterior
from engine.ising.inference import infer_mask
from engine.ising.prior import IsingPrior

CURVES = [
    (theory.yang_magnetisation, theory.CRITICAL_COUPLING, 0.4406868),
    (theory.mean_field_magnetisation, theory.MEAN_FIELD_CRITICAL_COUPLING, 0.25),
    (theory.bethe_magnetisation, theory.BETHE_CRITICAL_COUPLING, 0.3465736),
]


def test_onsagers_values():
    couplings = [0, 0.3, theory.CRITICAL_COUPLING, 0.5, 0.9, 10]
    expected = [np.log(2), 0.790559, 0.929695, 1.025793, 1.800790, 20]
    assert_allclose(theory.onsager_log_z(couplings), expected, atol=5e-7)


def test_onsager_is_the_limit_of_finite_lattices():
    log_z = [exact_mask_posterior(IsingPrior(0.2, 0), np.zeros((side, side))).log_z for side in (10, 11, 12)]
    assert np.diff(log_z, 2)[0] / 2 == pytest.approx(theory.onsager_log_z(0.2), abs=1e-8)


def test_yangs_values():
    assert_allclose(theory.yang_magnetisation([0.5, 0.7]), [0.911319, 0.990163], atol=5e-7)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("magnetisation", "critical", "value"), CURVES)
def test_order_sets_in_at_the_critical_coupling(magnetisation, critical, value):
    assert critical == pytest.approx(value, abs=5e-8)
    assert (magnetisation(np.linspace(0, critical, 50)) == 0).all()
    above = magnetisation(critical + np.geomspace(1e-9, 9, 200))
    assert above[0] > 0
    assert (np.diff(above) >= 0).all()
    assert above[-1] == pytest.approx(1)
    assert isinstance(magnetisation(0.5), float)


def test_mean_field_solves_its_equation():
    couplings = 0.25 + np.geomspace(1e-15, 9, 500)
    mean = theory.mean_field_magnetisation(couplings)
    assert_allclose(mean, np.tanh(4 * couplings * mean), rtol=1e-13)


@pytest.mark.parametrize(
    ("method", "magnetisation"), [("bp", theory.bethe_magnetisation), ("mean-field", theory.mean_field_magnetisation)]
)
@pytest.mark.parametrize("coupling", [0.2, 0.3, 0.4, 0.6])
def test_each_approximation_settles_on_its_curve(method, magnetisation, coupling):
    result = infer_mask(IsingPrior(coupling, 1e-9), np.zeros((61, 61)), 400, method)
    assert 2 * result.probabilities[-1, 30, 30] - 1 == pytest.approx(magnetisation(coupling), abs=1e-6)


def test_a_negative_coupling_is_refused():
    with pytest.raises(ValueError, match="coupling must be from 0 to 10"):
        theory.yang_magnetisation([0.5, -1])
