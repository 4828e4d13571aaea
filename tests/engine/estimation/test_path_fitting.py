import numpy as np
import pytest
from scipy.optimize import least_squares

from engine.estimation.near_field import draw_observation, nmse_db, path_response
from engine.estimation.path_fitting import refine
from engine.estimation.path_search import fit_paths
from engine.ising.regions import make_region


def plain_channel(shape, paths):
    x, y = np.indices(shape) - (np.reshape(shape, (2, 1, 1)) - 1) / 2
    return sum(
        complex(real, imaginary)
        * path_response(shape, a, b, 1 / curvature)
        * np.exp(-1j * np.pi * (e * (x * x - y * y) / 2 + f * x * y))
        for real, imaginary, a, b, curvature, e, f in paths.reshape(-1, 7)
    )


def test_refinement_finds_the_same_minimum_as_scipy():
    shape, random = (13, 18), np.random.default_rng(1)
    paths = np.array([[1, 0.5, 0.3, -0.6, 0.02, 0.002, 0], [-0.4, 0.6, 0.1, -0.5, 0.01, 0, 0.003]])
    received = plain_channel(shape, paths) + 0.2 * random.normal(size=shape)
    weights, ridge = random.random(shape), np.array([0.1, 0.1, 1, 1, 50, 500, 500.0])

    def misfits(point):
        error = np.sqrt(weights) * (received - plain_channel(shape, point))
        return np.concatenate([error.real, error.imag, np.sqrt(ridge) * point.reshape(-1, 7)], axis=None)

    expected = least_squares(misfits, paths.ravel(), method="lm", ftol=1e-14, xtol=1e-14)
    residual = np.empty_like(received)
    assert refine(received, weights, ridge, 1e-13, paths, residual) == pytest.approx(2 * expected.cost)
    assert np.allclose(paths.ravel(), expected.x, atol=1e-5)
    assert np.allclose(residual, received - plain_channel(shape, paths))


@pytest.mark.parametrize("shape", [(32, 32), (1, 256), (255, 3), (97, 131)])
@pytest.mark.parametrize("kind", ["disc", "edge", "clusters"])
def test_clean_paths_are_found_off_the_grid(shape, kind):
    mask = make_region(kind, shape, 0.3, seed=1)
    errors = []
    for seed in range(7):
        seen = draw_observation(mask, 40, 3, seed)
        waves, _ = fit_paths(seen.received, mask.astype(float), seen.noise_variance, 3)
        errors.append(nmse_db(mask * waves, seen.channel))
    assert np.median(errors) < -48


def test_noise_alone_seldom_yields_a_path():
    noises = [draw_observation(np.zeros((24, 24)), 0, 1, seed).received for seed in range(60)]
    assert sum(len(fit_paths(noise, np.ones((24, 24)), 1.0, 3)[1]) for noise in noises) < 15
