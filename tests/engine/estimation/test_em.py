from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import expit

from engine.estimation import em_steps
from engine.estimation.em import estimate_channel, estimate_with_mask, estimate_with_sparsity
from engine.estimation.near_field import draw_observation, nmse_db
from engine.ising.evidence import antenna_llr
from engine.ising.prior import IsingPrior
from engine.ising.regions import make_region

PRIOR = IsingPrior(0.6, 0.0)
MASK = make_region("disc", (32, 32), 0.3, seed=1)
SEEN = draw_observation(MASK, 5, 3, seed=1)


def estimate(method, mask, received, noise_variance, **options):
    if method == "ising":
        return estimate_channel(received, noise_variance, PRIOR, **options)
    if method == "sparsity":
        return estimate_with_sparsity(received, noise_variance, **options)
    return estimate_with_mask(received, noise_variance, mask, **options)


@cache
def score(method, snr_db, mismatch=1, fading="paths", **options):
    estimates, truths = [], []
    for seed in range(40):
        mask = make_region("disc", (32, 32), 0.3, seed)
        seen = draw_observation(mask, snr_db, 3, seed, fading)
        truths.append(seen.channel)
        if method == "least squares":
            estimates.append(seen.received)
        else:
            guess = mismatch * seen.noise_variance
            estimates.append(estimate(method, mask, seen.received, guess, fading=fading, **options).channel)
    return nmse_db(estimates, truths)


@pytest.mark.parametrize("snr_db", [0, 5, 10])
def test_the_ising_prior_meets_its_targets(snr_db):
    ours = score("ising", snr_db)
    assert ours < score("least squares", snr_db) - 14
    assert ours < score("sparsity", snr_db) - 6
    assert ours > score("mask", snr_db)
    assert max(score("ising", snr_db, 0.5), score("ising", snr_db, 2)) < ours + 1


@pytest.mark.parametrize("snr_db", [5, 10])
def test_the_baseline_has_had_all_the_rounds_it_needs(snr_db):
    assert score("sparsity", snr_db) < score("sparsity", snr_db, rounds=16) + 0.3


def test_the_true_mask_reaches_the_cramer_rao_bound():
    bound = 10 * np.log10(2.5 * 3 / MASK.sum()) - 20
    assert score("mask", 20) == pytest.approx(bound, abs=0.7)


def test_trusting_a_wrong_noise_variance_costs():
    assert score("ising", 0, 0.5, learn_noise=False) > score("ising", 0, 0.5) + 1
    assert estimate_channel(SEEN.received, 0.1, PRIOR, learn_noise=False).noise_variance == 0.1


@pytest.mark.parametrize("mismatch", [0.01, 0.5, 2, 100])
def test_the_noise_variance_is_learnt(mismatch):
    learnt = estimate_channel(SEEN.received, mismatch * SEEN.noise_variance, PRIOR).noise_variance
    assert learnt == pytest.approx(np.var(SEEN.received - SEEN.channel), rel=0.05)


@pytest.mark.parametrize("snr_db", [0, 10])
def test_independent_fading_leaves_little_to_gain(snr_db):
    known, ours, sparse = (score(name, snr_db, fading="independent") for name in ("mask", "ising", "sparsity"))
    assert known == pytest.approx(-10 * np.log10(1 + 10 ** (snr_db / 10)), abs=0.2)
    assert known < ours < sparse - 0.8 < ours + 2


def test_signal_beyond_the_assumed_paths_is_not_thrown_away():
    seen = draw_observation(MASK, 25, 8, seed=1)
    assert nmse_db(estimate_channel(seen.received, seen.noise_variance, PRIOR, paths=2).channel, seen.channel) < -24


def test_positions_may_be_measured_from_a_corner():
    x, y = np.indices(MASK.shape)
    along = 0.6 * x - 0.4 * y
    channel = MASK * np.exp(1j * np.pi * (along - (x * x + y * y - along**2) / (2 * 60)))
    received = channel + draw_observation(0 * MASK, 20, 1, seed=1).received
    assert nmse_db(estimate_channel(received, 0.01, PRIOR).channel, channel) < -34


def test_the_evidence_has_both_textbook_forms():
    received, waves = SEEN.received, SEEN.channel
    problem = em_steps.Problem(received, np.ones(MASK.shape), 3, 0.3, True)
    coherent = (2 * (received.conj() * waves).real - np.abs(waves) ** 2) / 0.3
    assert np.allclose(em_steps.evidence(problem, em_steps.Model(waves, 0.3)), coherent)
    by_energy = antenna_llr(np.abs(received) ** 2 / 0.3, snr=4.0)
    assert np.allclose(em_steps.evidence(problem, em_steps.Model(0 * waves, 0.3, 1.2)), by_energy)


def test_the_sparsity_prior_takes_the_most_likely_share():
    llr = antenna_llr(np.abs(SEEN.received) ** 2 / SEEN.noise_variance, snr=3.0)

    def cost(share):
        return -np.log(1 - share + share * np.exp(llr)).sum() - np.log(share * (1 - share))

    share = minimize_scalar(cost, bounds=(0, 1)).x
    assert np.allclose(em_steps.independent_beliefs(llr), expit(llr + np.log(share / (1 - share))), atol=1e-4)


def test_steps_alternate_and_end_at_the_estimate():
    result = estimate_channel(SEEN.received, SEEN.noise_variance, PRIOR, rounds=2)
    assert [step.name for step in result.steps] == ["Start", "M-step 1", "E-step 1", "M-step 2", "E-step 2"]
    assert np.array_equal(result.steps[1].probabilities, result.steps[0].probabilities)
    assert np.array_equal(result.steps[-1].channel, result.channel)
    assert not estimate_channel(SEEN.received, SEEN.noise_variance, PRIOR, rounds=1).converged
    assert estimate_channel(SEEN.received, SEEN.noise_variance, PRIOR, rounds=8).converged


@pytest.mark.parametrize("method", ["ising", "sparsity", "mask"])
@pytest.mark.parametrize("unit", [1e-9, 1e120j])
def test_units_do_not_matter(method, unit):
    plain = estimate(method, MASK, SEEN.received, SEEN.noise_variance)
    scaled = estimate(method, MASK, unit * SEEN.received, abs(unit) ** 2 * SEEN.noise_variance)
    assert np.allclose(scaled.channel / unit, plain.channel, atol=1e-6)
    assert scaled.noise_variance / abs(unit) ** 2 == pytest.approx(plain.noise_variance)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", ["ising", "sparsity", "mask"])
@pytest.mark.parametrize("fading", ["paths", "independent"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (3, 3), (1, 256), (255, 3), (9, 14)])
def test_results_are_finite_and_bounded_at_the_extremes(method, fading, shape):
    for seed, (fraction, snr_db, paths) in enumerate(np.ndindex(3, 3, 2)):
        mask = make_region("disc", shape, fraction / 2, seed)
        seen = draw_observation(mask, 25 * snr_db - 20, 1 + 7 * paths, seed, fading)
        for received in (seen.received, seen.channel):
            result = estimate(method, mask, received, seen.noise_variance, paths=1 + 7 * paths, fading=fading)
            assert np.linalg.norm(result.channel) <= 1.5 * np.linalg.norm(received)
            assert np.all((result.probabilities >= 0) & (result.probabilities <= 1))
            assert 0 < result.noise_variance < np.inf


def test_threads_and_layouts_give_the_same_estimate():
    frozen = SEEN.received.copy()
    frozen.flags.writeable = False
    copies = [SEEN.received, frozen, np.asfortranarray(frozen), frozen.tolist()] * 3
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(lambda received: estimate_channel(received, 0.3, PRIOR).channel, copies)
    assert all(np.allclose(first, other, atol=1e-9) for other in others)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("received", [1, 2]),
        ("received", [[np.inf]]),
        ("noise_variance", 0),
        ("prior", (0.6, 0)),
        ("paths", 0),
        ("rounds", -1),
        ("fading", "rice"),
    ],
)
def test_bad_arguments_are_named(name, value):
    with pytest.raises(ValueError, match=name):
        estimate_channel(**{"received": SEEN.received, "noise_variance": 1, "prior": PRIOR, name: value})


def test_the_mask_must_match():
    with pytest.raises(ValueError, match="mask must have the shape"):
        estimate_with_mask(SEEN.received, 1, MASK[1:])
