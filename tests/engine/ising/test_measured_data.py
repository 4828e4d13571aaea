"""Pilot blocks, snapshots and dead antennas."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import engine
from tests.support.servers import ROOT

PRIOR = engine.IsingPrior(0.6, -0.05)
MODELS = "rayleigh", "fixed"


def gaussian(seed, *shape):
    return np.random.default_rng(seed).normal(scale=0.5**0.5, size=(*shape, 2)) @ [1, 1j]


def test_orthogonal_pilots_give_the_textbook_statistic():
    pilots, received = np.fft.fft(np.eye(8))[1:4], gaussian(1, 2, 3, 5, 8)
    matched = engine.match_pilots(received, pilots, 0.3)
    for user, snapshot, row, column in np.ndindex(3, 2, 3, 5):
        output = np.vdot(pilots[user], received[snapshot, row, column]) / np.linalg.norm(pilots[user]) ** 2
        assert matched.energies[user, snapshot, row, column] == pytest.approx(abs(output) ** 2 / (0.3 / 8))
    assert_allclose(matched.noise_variances, 0.3 / 8)
    assert_allclose(engine.match_pilots(received[1], 5j * pilots, 0.3).energies, matched.energies[:, 1])


def test_pilots_that_are_not_orthogonal_leave_no_ghost_and_cost_snr():
    pilots = np.array([[1, 1, 1, 1], [2, 2j, 2, 2]])
    overlap = abs(np.vdot(*pilots)) ** 2 / (4 * 16)
    received = 3 * gaussian(1, 100, 100, 1) * pilots[1] + 0.5**0.5 * gaussian(2, 100, 100, 4)
    matched = engine.match_pilots(received, pilots, 0.5)
    assert_allclose(matched.noise_variances, 0.5 / np.array([4, 16]) / (1 - overlap))
    assert stats.kstest(matched.energies[0].ravel(), stats.expon.cdf).pvalue > 1e-3
    assert matched.energies[1].mean() == pytest.approx(1 + 9 / matched.noise_variances[1], rel=0.03)
    assert_allclose(matched.channels[:, 7, 9], np.linalg.lstsq(pilots.T, received[7, 9])[0])
    ghost = engine.match_pilots(received, pilots[:1], 0.5).energies
    assert ghost.mean() == pytest.approx(1 + overlap * 9 * 16 / 0.5, rel=0.03)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"pilots": [[1, 1], [2j, 2j]]}, "linearly independent"),
        ({"pilots": [[1, 1], [1, -1], [1, 0]]}, "linearly independent"),
        ({"pilots": [[1, 1], [0, 0]]}, "row 1"),
        ({"pilots": [[1, np.nan]]}, "pilots"),
        ({"pilots": [1, 1]}, "one row a user"),
        ({"received": np.ones((9, 2))}, r"\(N1, N2, 2\).*not \(9, 2\)"),
        ({"received": np.ones((2, 3, 3))}, "2 symbols"),
        ({"received": "block.mat"}, "received must be numbers"),
        ({"received": np.full((3, 3, 2), np.inf)}, "finite"),
        ({"noise_variance": 0}, "noise_variance"),
    ],
)
def test_a_bad_block_is_named(change, cause):
    with pytest.raises(ValueError, match=cause):
        engine.match_pilots(**{"received": np.ones((3, 3, 2)), "pilots": [[1, 1]], "noise_variance": 1, **change})


def test_snapshots_match_scipys_joint_densities():
    energies = np.random.default_rng(1).exponential(3, (5, 4, 6))
    total = energies.sum(axis=0)
    fading = stats.gamma(5, scale=1 + 2).logpdf(total) - stats.gamma(5).logpdf(total)
    fixed = (stats.ncx2(2, 2 * 2).logpdf(2 * energies) - stats.chi2(2).logpdf(2 * energies)).sum(axis=0)
    assert_allclose(engine.snapshot_llr(energies, 2), fading)
    assert_allclose(engine.snapshot_llr(energies, 2, "fixed"), fixed)
    for energies, snr in ((1.0, 2), ([1.0, 2.0], [[1], [2]])):
        with pytest.raises(ValueError, match="first axis"):
            engine.snapshot_llr(energies, snr)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("model", MODELS)
def test_a_lost_sample_takes_away_one_snapshot_of_one_antenna(model):
    pilots, received = [[1, 1], [1, -1]], gaussian(1, 3, 4, 4, 2)
    whole = engine.match_pilots(received, pilots, 1).energies[1]
    received[0, 1, 2, 1] = received[:, 3, 3] = np.nan
    energies = engine.match_pilots(received, pilots, 1).energies[1]
    assert np.isnan(energies).sum() == 4
    expected = engine.snapshot_llr(whole, 2, model)
    expected[1, 2], expected[3, 3] = engine.snapshot_llr(whole[1:, 1, 2], 2, model), 0
    assert_allclose(engine.snapshot_llr(energies, 2, model), expected)
    assert engine.antenna_llr(np.nan, 2, model) == 0 and engine.energy_density(np.nan, 2, model) == 1
    assert engine.antenna_llr(np.ma.masked_equal([-1, 4], -1), 2, model).tolist() == [
        0,
        engine.antenna_llr(4, 2, model),
    ]


@pytest.mark.parametrize(
    "infer",
    [
        lambda llr: engine.infer_mask(PRIOR, llr).probabilities,
        lambda llr: engine.infer_mask(PRIOR, llr, method="mean-field").probabilities,
        lambda llr: next(engine.stream_inference(PRIOR, llr)).probabilities,
        lambda llr: engine.final_beliefs(PRIOR, llr, 5),
        lambda llr: engine.final_messages(PRIOR, llr),
        lambda llr: engine.exact_mask_posterior(PRIOR, llr).probabilities,
    ],
)
def test_inference_reads_nan_as_no_evidence(infer):
    llr, dead = np.random.default_rng(1).normal(size=(5, 6)), np.eye(5, 6, dtype=bool)
    holed = np.where(dead, np.nan, llr)
    assert np.array_equal(infer(holed), infer(np.where(dead, 0, llr)))
    assert np.isnan(holed).sum() == 5


def test_the_documented_route_from_pilots_to_a_mask(capsys):
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/methods-visibility.md").read_text("utf-8"), re.DOTALL)
    exec(example, {})
    assert float(capsys.readouterr().out.split("%")[0]) < 4
