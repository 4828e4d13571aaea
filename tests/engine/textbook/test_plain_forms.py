"""The plain forms against enumeration and the tuned ones. Gibbs, BP and mean field meet theirs in ../ising."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.signal import correlate2d
from scipy.special import logsumexp

import engine
from engine import textbook


def described(channel):
    return channel.stencil, channel.noise_variance, channel.levels, channel.prior


def test_both_schedules_are_exact_on_a_chain(enumerate_masks):
    prior, llr = engine.IsingPrior(0.8, -0.1), np.random.default_rng(1).normal(size=(7, 1))
    masks, chances, _ = enumerate_masks(prior, llr)
    fields = prior.field + llr / 2
    for sweep in (textbook.flooding_sweep, textbook.checkerboard_sweep):
        messages = np.zeros((4, 7, 1))
        for _ in range(7):
            messages = sweep(messages, prior.coupling, fields)
        assert_allclose(textbook.bp_beliefs(messages, fields), np.tensordot(chances, masks, 1), atol=1e-12)


def test_flooding_leaves_the_engines_fixed_point_as_it_is():
    prior, llr = engine.IsingPrior(0.3, -0.1), np.random.default_rng(1).normal(size=(9, 14))
    settled = engine.final_messages(prior, llr, 200)
    assert_allclose(textbook.flooding_sweep(settled, prior.coupling, prior.field + llr / 2), settled, atol=1e-10)


@pytest.mark.parametrize("topology", ["hex", "isi"])
@pytest.mark.parametrize("snr_db", [-10, 1, 30])
@pytest.mark.parametrize(("shape", "users"), [((1, 1), 1), ((1, 4), 1), ((2, 3), 2), ((9, 5), 1), ((4, 2), 3)])
def test_the_forward_recursion_equals_exact_inference(shape, users, snr_db, topology):
    channel = engine.Channel(topology, 0.6, snr_db, users)
    received = channel.transmit(shape, 2).received
    exact = engine.exact_inference(channel, received).log_density
    assert textbook.forward_log_density(received, *described(channel)) == pytest.approx(exact, abs=1e-8)


@pytest.mark.parametrize("topology", ["hex", "isi"])
@pytest.mark.parametrize(
    ("shape", "users", "alpha", "snr_db"),
    [((7, 11), 1, 0.6, 1), ((7, 11), 1, 0.6, 13), ((8, 8), 1, -1, 15), ((4, 5), 2, 0.4, 3), ((6, 3), 1, 0.5, 0)],
)
def test_plain_gbp_equals_the_tuned_one(shape, users, alpha, snr_db, topology):
    channel = engine.Channel(topology, alpha, snr_db, users)
    received = channel.transmit(shape, 2).received
    log_z, beliefs = textbook.gbp_sweeps(textbook.window_factors(received, *described(channel)), 6)
    tuned = engine.gbp(channel, received)
    assert log_z == pytest.approx(tuned.log_density, abs=1e-5)
    assert_allclose(np.einsum("swabcdefghi,e->sw", beliefs, channel.levels), tuned.means[1:-1, 1:-1], atol=1e-3)


@pytest.mark.parametrize("shape", [(3, 4), (4, 3)])
def test_any_stencil_and_prior_against_enumeration(shape):
    random = np.random.default_rng(3)
    stencil, received, levels, prior = random.normal(size=(3, 3)), random.normal(size=shape), [0, 1.5], [0.3, 0.7]
    patterns = np.array(list(np.ndindex((2,) * 12))).reshape(-1, *shape)
    noise = received - np.array([correlate2d(symbols, stencil, "same") for symbols in np.take(levels, patterns)])
    exact = logsumexp((np.log(prior)[patterns] - noise**2 / 4 - np.log(4 * np.pi) / 2).sum((1, 2)))
    assert textbook.forward_log_density(received, stencil, 2, levels, prior) == pytest.approx(exact)
    assert textbook.gbp_sweeps(textbook.window_factors(received, stencil, 2, levels, prior))[0] == pytest.approx(exact)
