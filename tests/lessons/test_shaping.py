"""What the text of /shaping says, beyond its presets and steps."""

import numpy as np
import pytest

import engine
from lessons.kit.stencils import Taps
from lessons.shaping import search, spectra
from tests.support.course import LESSONS
from tests.support.results import Shown


@pytest.fixture(scope="module")
def shown():
    return Shown("shaping", ["measuring", "bracketing"], realisations=30, snr_db=-8)


def test_the_rate_rises_above_the_sir_and_falls_under_the_entropy(shown):
    couplings, bits = shown.column("curve", "x"), shown.column("curve")
    top = bits.argmax()
    assert 0.2 <= couplings[top] <= 0.35 and np.all(np.diff(bits[: top + 1]) > 0) and np.all(np.diff(bits[top:]) < 0)
    assert bits[-1] < shown.at("curve", 0) == shown.column("sir")[0]
    assert np.all(bits < np.interp(couplings, shown.column("entropy", "x"), shown.column("entropy")))


def test_the_best_rate_lies_between_the_sir_and_the_ceiling_and_beats_the_gaussian_rate_in_strong_noise(shown):
    for snr_db in shown.column("best", "x"):
        best, error = shown.at("best", snr_db), shown.at("best", snr_db, "error")
        assert shown.at("plain", snr_db) - 3 * error < best < shown.at("ceiling", snr_db) + 3 * error
        assert snr_db > -4 or best > 1.1 * shown.at("gaussian", snr_db)
    assert shown.at("best", -8) == pytest.approx(shown.column("curve").max(), abs=0.005)


def test_the_search_has_draws_of_its_own(monkeypatch):
    seeds = []
    monkeypatch.setattr(engine, "refine_rates", lambda channels, size, count, seed, **_: seeds.append(seed))
    for seed in (0, 1):
        search.trials(Taps(), 0, 10, seed)
        search.plane_rates(Taps(), 0, [0], 10, seed)
    assert len(set(seeds)) == 4


@pytest.mark.parametrize(("top", "found"), [(0.27, 0.27), (-0.04, -0.04), (0.6, 0.4)])
def test_the_search_finds_the_top_between_its_points(top, found):
    assert search.best_coupling([engine.RateEstimate(-((each - top) ** 2), 0, 2, 0) for each in search.TRIED]) == found


@pytest.mark.parametrize("J", [-0.5, -0.2, 0.3])
def test_shaping_moves_power_and_adds_none(J):
    shown = Shown("shaping", J=J)
    power = shown.column("power")
    assert power.mean() == pytest.approx(1) and (power[0] > power[-1]) == (J > 0)
    channel = engine.Channel("isi", inputs=engine.IsingPrior(J, 0), snr_db=30)
    arriving = np.mean(channel.transmit((200, 200)).received ** 2) / np.sum(channel.stencil**2)
    assert shown.number("boost") == pytest.approx(arriving, abs=0.12)
    assert spectra.channel_gains(channel).mean() == pytest.approx(2)


def test_the_worked_example_on_a_long_row():
    facts, shape = LESSONS["shaping"].facts(), (1, 1000)
    channel = engine.Channel(stencil=[[1, 1]], inputs=engine.IsingPrior(0.5, 0))
    spins = channel.draw(shape, 1, range(50))[0]
    assert np.mean((spins[..., 1:] + spins[..., :-1]) ** 2) == pytest.approx(float(facts["example_power"]), abs=0.06)
    assert channel.lattice_entropy(shape) == pytest.approx(float(facts["example_entropy"]), abs=0.005)
