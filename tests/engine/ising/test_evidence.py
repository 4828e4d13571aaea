import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from engine.ising.evidence import MODELS, antenna_llr, draw_energies, energy_density
from engine.ising.prior import IsingPrior


def visible_energy(snr, model):
    return stats.expon(scale=1 + snr) if model == "rayleigh" else stats.ncx2(2, 2 * snr, scale=0.5)


@pytest.mark.parametrize(("energy", "llr", "probability"), [(6.2, 3.264, 0.963), (0.5, -1.011, 0.267)])
def test_worked_examples(energy, llr, probability):
    found = antenna_llr(energy, snr=3.0)
    assert found == pytest.approx(llr, abs=5e-4)
    assert IsingPrior(0, 0).active_probability(0, found) == pytest.approx(probability, abs=5e-4)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("snr", [0.1, 3.0, 100.0])
def test_densities_and_their_ratio_match_scipy(snr, model):
    energies = np.linspace(0.01, 150, 300)
    visible = visible_energy(snr, model)
    assert_allclose(energy_density(energies, snr, model), np.exp(visible.logpdf(energies)), rtol=1e-9)
    assert_allclose(energy_density(energies, 0, model), np.exp(-energies), rtol=1e-12)
    assert_allclose(antenna_llr(energies, snr, model), visible.logpdf(energies) + energies, atol=1e-9)


@pytest.mark.parametrize("model", MODELS)
def test_drawn_energies_follow_the_densities(model):
    mask = np.tri(200, dtype=bool)
    energies = draw_energies(mask, 3.0, seed=1, model=model)
    assert stats.kstest(energies[mask], visible_energy(3.0, model).cdf).pvalue > 1e-3
    assert stats.kstest(energies[~mask], stats.expon.cdf).pvalue > 1e-3
    assert (draw_energies(mask, 9.0, seed=1, model=model)[~mask] == energies[~mask]).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("function", [antenna_llr, energy_density])
def test_finite_at_every_extreme(function, model):
    assert np.isfinite(function([[0], [1e4], [1e100]], [0, 1e-9, 1e4, 1e30], model)).all()


@pytest.mark.parametrize(
    ("name", "value"), [("energy", -1), ("energy", [1, np.inf]), ("energy", 1j), ("snr", -3), ("model", "rice")]
)
def test_a_bad_argument_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        antenna_llr(**{"energy": 1.0, "snr": 1.0, name: value})
