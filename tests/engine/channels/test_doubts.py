"""GBP says when it is not to be trusted, alone and in a stack."""

import numpy as np
import pytest

import engine
from engine import Channel, IsingPrior
from engine.channels.gbp import gbp_log_densities


def doubt_of(channel, received):
    result = engine.gbp(channel, received)
    assert result.trusted == (not result.doubt) == gbp_log_densities(channel, received[None])[2][0]
    return result.doubt


@pytest.mark.parametrize("users", [2, 3])
def test_on_a_singular_channel_just_the_wrong_numbers_are_doubted(users):
    channel = Channel("isi", 1, 20, users)
    stack = np.array([channel.transmit((4, 4), seed).received for seed in range(8)])
    log_densities, converged, trusted = gbp_log_densities(channel, stack)
    errors = np.abs(log_densities - [engine.exact_inference(channel, each).log_density for each in stack]) / 16
    assert converged.all() and errors.max() > 0.03 and (trusted == (errors <= 0.002)).all()
    assert "miscounts" in doubt_of(channel, stack[errors.argmax()])


def test_samples_that_no_input_explains_are_doubted():
    assert doubt_of(Channel("hex", 0.7, 25), np.random.default_rng(1).normal(scale=3, size=(14, 14)))


@pytest.mark.parametrize("seed", range(3))
def test_a_right_answer_at_a_high_snr_is_not_denied(seed):
    channel = Channel("hex", 1, 20 + 5 * seed, users=3)
    use = channel.transmit((9, 9), seed)
    result = engine.gbp(channel, use.received)
    assert result.converged and result.trusted and result.means == pytest.approx(use.sent)


@pytest.mark.parametrize(
    ("coupling", "snr_db", "doubted"), [(0.5, -25, True), (-0.5, -25, True), (0.5, -8, False), (0.3, -25, False)]
)
def test_a_critical_input_is_doubted_while_the_samples_are_weak(coupling, snr_db, doubted):
    channel = Channel(stencil=[[1]], snr_db=snr_db, inputs=IsingPrior(coupling, 0))
    assert ("critical" in doubt_of(channel, channel.transmit((30, 30)).received)) == doubted


def test_too_few_sweeps_are_doubted():
    channel = Channel("hex", 1, 0)
    assert "converge" in engine.gbp(channel, channel.transmit((20, 20)).received, max_sweeps=1).doubt


def test_rates_and_free_energies_pass_the_doubt_on():
    channel = Channel("isi", 1, 20, users=2)
    rate, energies = engine.information_rate(channel, 4, 40), engine.sample_free_energies(channel, 4, 40)
    assert rate.untrusted == np.count_nonzero(~energies.trusted) > rate.unconverged
