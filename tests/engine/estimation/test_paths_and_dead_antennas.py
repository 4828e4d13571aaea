import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

import engine
from tests.engine.estimation.test_em import MASK, PRIOR, estimate
from tests.support.servers import ROOT

METHODS = "ising", "sparsity", "mask"


def waves(paths, shape):
    """The documented formula, written out."""
    x, y = np.indices(shape) - (np.reshape(shape, (2, 1, 1)) - 1) / 2
    total = np.zeros(shape, complex)
    for path in paths:
        (a, b), (e, f) = path.direction, path.astigmatism
        phase = a * x + b * y - (x * x + y * y - (a * x + b * y) ** 2) / (2 * path.range)
        total += path.gain * np.exp(1j * np.pi * (phase - e * (x * x - y * y) / 2 - f * x * y))
    return total


@pytest.mark.parametrize("shape", [(32, 32), (41, 24), (24, 41)])
@pytest.mark.parametrize("seed", range(4))
def test_the_paths_found_are_the_true_ones_at_high_snr(shape, seed):
    mask = engine.make_region("disc", shape, 0.5, seed)
    seen = engine.draw_observation(mask, 50, 3, seed)
    assert_allclose(mask * waves(seen.paths, shape), seen.channel, atol=1e-12)
    result = engine.estimate_channel(1e-3 * seen.received, 1e-6 * seen.noise_variance, PRIOR)
    for found, true in zip(result.paths, seen.paths, strict=True):
        assert found.direction == pytest.approx(true.direction, abs=1e-3)
        assert found.range == pytest.approx(true.range, rel=0.03)
        assert found.gain == pytest.approx(1e-3 * true.gain, rel=0.01)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("snr_db", "paths", "fading"), [(0, 3, "paths"), (25, 8, "paths"), (10, 3, "independent")])
def test_the_paths_rebuild_the_estimate(method, snr_db, paths, fading):
    seen = engine.draw_observation(MASK, snr_db, paths, 1, fading)
    result = estimate(method, MASK, seen.received, seen.noise_variance, fading=fading)
    fitted = waves(result.paths, MASK.shape)
    assert bool(result.paths) == bool(seen.paths) == (fading == "paths")
    assert_allclose(
        result.probabilities * (fitted + result.scatter_share * (seen.received - fitted)), result.channel, atol=1e-9
    )


@pytest.mark.parametrize("shape", [(36, 24), (24, 36)])
def test_a_bent_front_is_reported_whole(shape):
    true = engine.NearFieldPath((0.3, -0.5), 90, 1j, (0.004, -0.003))
    assert_allclose(true.response(shape), waves([true], shape))
    received = true.response(shape) + engine.draw_observation(np.zeros(shape), 40, 1, 1).received
    [found] = engine.estimate_with_mask(received, 1e-4, np.ones(shape), paths=1).paths
    assert found.astigmatism == pytest.approx(true.astigmatism, rel=0.02)


def test_a_line_of_antennas_sees_one_direction_cosine():
    seen = engine.draw_observation(np.ones((64, 1)), 40, 1, 1)
    [found] = engine.estimate_with_mask(seen.received, seen.noise_variance, np.ones((64, 1)), paths=1).paths
    assert found.direction == pytest.approx((seen.paths[0].direction[0], 0), abs=1e-3)


@pytest.mark.parametrize("snr_db", [5, 25])
def test_dead_antennas_are_filled_in_and_do_not_bias_the_noise(snr_db):
    estimates, truths, noises = [], [], []
    for seed in range(12):
        seen = engine.draw_observation(MASK, snr_db, 3, seed)
        dead = np.random.default_rng(seed).random(MASK.shape) < 0.25
        result = engine.estimate_channel(np.where(dead, np.nan, seen.received), 2 * seen.noise_variance, PRIOR)
        estimates += [*result.channel[dead]]
        truths += [*seen.channel[dead]]
        noises.append(result.noise_variance / seen.noise_variance)
    assert engine.nmse_db(estimates, truths) < -9
    assert np.mean(noises) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("fading", ["paths", "independent"])
def test_a_dead_rim_is_the_same_as_a_smaller_panel(fading):
    seen = engine.draw_observation(MASK, 20, 2, 3, fading)
    small = engine.estimate_with_mask(seen.received, 0.01, MASK, 2, fading)
    large = engine.estimate_with_mask(
        np.pad(seen.received, 3, constant_values=np.nan), 0.01, np.pad(MASK, 3, mode="edge"), 2, fading
    )
    assert_allclose(large.channel[3:-3, 3:-3], small.channel, atol=3e-3)
    assert large.noise_variance == pytest.approx(small.noise_variance, rel=1e-3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("fading", ["paths", "independent"])
@pytest.mark.parametrize("share", [0.1, 0.9, 0.998, 1])
def test_any_number_of_dead_antennas_gives_a_finite_result(method, fading, share):
    seen = engine.draw_observation(MASK, 10, 3, 1, fading)
    received = np.where(np.random.default_rng(1).random(MASK.shape) < share, np.nan, seen.received)
    result = estimate(method, MASK, received, 0.1, fading=fading)
    assert all(np.isfinite(step.channel).all() and np.isfinite(step.probabilities).all() for step in result.steps)
    assert 0.01 < result.noise_variance < 1


def test_the_documented_example(capsys):
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/methods-estimation.md").read_text("utf-8"), re.DOTALL)
    exec(example, {})
    assert len(capsys.readouterr().out.splitlines()) == 3
