"""Exact inference and GBP, for any stencil and any input."""

import json
from pathlib import Path

import numpy as np
import pytest

import engine
from engine import Alphabet, Channel, IsingPrior, textbook
from engine.channels.gbp import gbp_log_densities
from tests.engine.channels import brute_force
from tests.engine.channels.random_channels import KINDS, random_channel

REFERENCE = json.loads((Path(__file__).parents[2] / "reference" / "any-channel.json").read_text())


@pytest.mark.parametrize("case", REFERENCE, ids=range(len(REFERENCE)))
def test_the_reference_values(case):
    def numbers(key):
        return np.array(case[key]) @ [1, 1j] if case.get("complex") else np.array(case[key])

    if "levels" in case:
        inputs = Alphabet(numbers("levels"), case["probabilities"])
    else:
        inputs = IsingPrior(case["coupling"], case["field"])
    channel = Channel(stencil=numbers("stencil"), snr_db=case["snr_db"], inputs=inputs)
    exact = engine.exact_inference(channel, numbers("received"), llr=case.get("llr"))
    close = engine.gbp(channel, numbers("received"), llr=case.get("llr"))
    assert exact.log_density == pytest.approx(case["exact_log_density"], abs=1e-8)
    assert close.trusted and close.log_density == pytest.approx(exact.log_density, abs=5e-3)
    if "exact_means" in case:
        assert exact.means == pytest.approx(numbers("exact_means"), abs=1e-8)
        assert close.means == pytest.approx(exact.means, abs=0.01)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("seed", "snr_db"), [(0, -5), (1, 8), (2, 18), (3, 30)])
def test_exact_inference_and_thin_gbp_equal_enumeration(kind, seed, snr_db):
    channel = random_channel(kind, seed, snr_db)
    levels = len(channel.levels)
    for shape in [(1, 1), (1, 5), (2, 1), (3, 2)] + {2: [(3, 4), (4, 3)], 3: [(3, 3)], 4: []}[levels]:
        received = channel.transmit(shape, seed).received
        llr = np.random.default_rng(seed).normal(size=shape) if levels == 2 and seed < 2 else None
        log_density, means = brute_force.enumerate_all(channel, received, 0 if llr is None else llr)
        for solve in (engine.exact_inference, engine.gbp):
            result = solve(channel, received, llr=llr)
            assert result.log_density == pytest.approx(log_density, abs=1e-8)
            assert result.means == pytest.approx(means, abs=1e-8)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("seed", "snr_db"), [(4, -5), (5, 10), (8, 28)])
def test_gbp_is_exact_on_a_lattice_as_narrow_as_its_window(kind, seed, snr_db):
    channel = random_channel(kind, seed, snr_db)
    for window in (3, 4) if len(channel.levels) == 2 else (3,):
        for shape in (window, 6), (6, window):
            received = channel.transmit(shape, seed).received
            exact, result = engine.exact_inference(channel, received), engine.gbp(channel, received, window)
            assert result.trusted and result.log_density == pytest.approx(exact.log_density, abs=1e-8)
            assert result.means == pytest.approx(exact.means, abs=1e-8)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(6))
def test_gbp_is_close_to_exact(kind, seed):
    channel = random_channel(kind, seed, [-8, 0, 5, 10, 15, 25][seed])
    shape = (8, 7) if len(channel.levels) == 2 else (4, 5)
    received = channel.transmit(shape, seed).received
    exact, result = engine.exact_inference(channel, received), engine.gbp(channel, received)
    [stacked], _, [trusted] = gbp_log_densities(channel, received[None])
    assert result.trusted and trusted
    assert [result.log_density, stacked] == pytest.approx([exact.log_density] * 2, abs=0.002 * received.size)
    assert np.abs(result.means - exact.means).mean() < 0.01


@pytest.mark.parametrize("taps", [[1, -1], [0.4, 1, -0.7]])
def test_the_rows_of_a_one_row_stencil_are_separate_channels(taps):
    channel = Channel(stencil=taps, snr_db=4, inputs=Alphabet([-1, 2], [0.6, 0.4]))
    received = channel.transmit((6, 25)).received
    down_a_column = channel.stencil.T, channel.noise_variance, channel.levels, channel.prior
    expected = sum(textbook.forward_log_density(row[:, None], *down_a_column) for row in received)
    for solve in (engine.exact_inference, engine.gbp):
        assert solve(channel, received).log_density == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("kind", ["binary", "on-off", "three"])
def test_the_plain_forms_equal_the_tuned_ones(kind):
    channel = random_channel(kind, 7, 6)
    received = channel.transmit((5, 4) if kind == "three" else (8, 6)).received
    described = received, channel.stencil, channel.noise_variance, channel.levels, channel.prior
    log_z, _ = textbook.gbp_sweeps(textbook.window_factors(*described), 6)
    assert engine.gbp(channel, received).log_density == pytest.approx(log_z, abs=1e-5)
    exact = engine.exact_inference(channel, received).log_density
    assert exact == pytest.approx(textbook.forward_log_density(*described), abs=1e-8)


@pytest.mark.parametrize("solve", [engine.exact_inference, engine.gbp])
@pytest.mark.parametrize("kind", ["binary", "ising"])
def test_a_sites_extrinsic_llr_does_not_depend_on_its_own_llr(solve, kind):
    channel = random_channel(kind, 1, 2)
    received, llr = channel.transmit((3, 4)).received, np.random.default_rng(1).normal(size=(3, 4))
    llr[1, 2] = 0
    expected = 2 * np.arctanh(brute_force.enumerate_all(channel, received, llr)[1][1, 2])
    for llr[1, 2] in (0, 3, -60, np.inf):
        assert solve(channel, received, llr=llr).extrinsic[1, 2] == pytest.approx(expected, abs=1e-8)
    assert solve(Channel(users=2), received).extrinsic is None


@pytest.mark.parametrize("solve", [engine.exact_inference, engine.gbp])
@pytest.mark.parametrize(
    ("channel", "received", "llr", "cause"),
    [
        (Channel(), [[1j]], None, "received is complex"),
        (Channel(users=2), [[1.0]], [[0.0]], "two points"),
        (Channel(), [[1.0, 2.0]], [[0.0], [0.0]], "shape of received"),
        (Channel(), [[1.0]], [[np.nan]], "llr"),
    ],
)
def test_bad_evidence_is_named(solve, channel, received, llr, cause):
    with pytest.raises(ValueError, match=cause):
        solve(channel, received, llr=llr)


def test_corner_weights_narrow_what_exact_inference_takes():
    with pytest.raises(ValueError, match="4 levels, exact inference needs a shorter side of at most 4"):
        engine.exact_inference(Channel(stencil=np.ones((3, 3)), users=3), np.zeros((5, 5)))


def test_gbp_leaves_tiny_numbers_working():
    engine.gbp(Channel(), np.ones((4, 4)))
    assert np.float64(1e-300) * 1e-15 > 0
