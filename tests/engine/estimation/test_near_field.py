import numpy as np
import pytest

from engine.estimation.near_field import draw_observation, nmse_db, path_response
from engine.ising.regions import make_region

MASK = make_region("disc", (64, 48), 0.3, seed=1)


def test_a_path_is_a_spherical_wave_to_second_order():
    a, b, distance = 0.5, -0.3, 300
    x, y = np.indices((17, 21)) - np.reshape([8, 10], (2, 1, 1))
    exact = np.sqrt((x - a * distance) ** 2 + (y - b * distance) ** 2 + (1 - a * a - b * b) * distance**2)
    error = path_response((17, 21), a, b, distance) - np.exp(1j * np.pi * (distance - exact))
    assert np.abs(error).max() < 0.02


@pytest.mark.parametrize("fading", ["paths", "independent"])
def test_the_snr_is_that_of_a_visible_antenna(fading):
    seen = draw_observation(np.ones_like(MASK), 7, 3, seed=2, fading=fading)
    assert nmse_db(seen.received, seen.channel) == pytest.approx(-7, abs=0.3)
    assert np.var(seen.received - seen.channel) == pytest.approx(seen.noise_variance, rel=0.06)


@pytest.mark.parametrize("fading", ["paths", "independent"])
def test_a_seed_fixes_the_channel_and_the_noise(fading):
    quiet, loud = (draw_observation(np.ones_like(MASK), 20, 3, 5, fading), draw_observation(MASK, 0, 3, 5, fading))
    assert np.array_equal(loud.channel, MASK * quiet.channel)
    assert np.allclose(loud.received - loud.channel, 10 * (quiet.received - quiet.channel))
    assert not np.allclose(loud.channel, draw_observation(MASK, 0, 3, 6, fading).channel)


def test_nmse_at_its_extremes():
    assert nmse_db([0, 0], [1j, 2]) == 0
    assert nmse_db([1j, 2], [1j, 2]) == -np.inf
    assert np.isnan(nmse_db([1, 0], [0, 0]))
    with pytest.raises(ValueError, match="shape"):
        nmse_db([1, 0], [1])


@pytest.mark.parametrize(
    ("name", "value"), [("mask", [[2]]), ("snr_db", np.nan), ("paths", 0), ("seed", -1), ("fading", "rice")]
)
def test_bad_arguments_are_named(name, value):
    with pytest.raises(ValueError, match=name):
        draw_observation(**{"mask": MASK, "snr_db": 0, "paths": 3, "seed": 1, name: value})
