import pickle
from dataclasses import replace

import numpy as np
import pytest

import engine
from engine import Alphabet, Channel, IsingPrior
from tests.engine.channels import brute_force
from tests.engine.channels.random_channels import KINDS, random_channel


@pytest.mark.parametrize("kind", KINDS)
def test_a_channel_is_a_value(kind):
    channel = random_channel(kind, 1, 3)
    assert {eval(repr(channel)), pickle.loads(pickle.dumps(channel)), replace(channel)} == {channel}
    assert replace(channel, snr_db=5) == random_channel(kind, 1, 5) != channel


def test_replacing_alpha_or_users_makes_a_new_stencil_or_alphabet():
    assert replace(Channel(), alpha=0.1).stencil[0, 1] == 0.1
    assert replace(Channel(users=2), users=3) == Channel(inputs=Alphabet.users(3))
    assert replace(Channel(), stencil=[[1, 0.5], [0.5, 0.25]]).stencil.tolist() == [
        [0, 0, 0],
        [0, 1, 0.5],
        [0, 0.5, 0.25],
    ]


def test_a_subclass_cannot_swap_the_stencil():
    with pytest.raises(TypeError, match="stencil="):
        type("ReadHead", (Channel,), {"stencil": property(lambda self: np.ones((3, 3)))})


@pytest.mark.parametrize("kind", ["four", "on-off", "complex"])
def test_a_transmission_follows_the_model(kind):
    channel = random_channel(kind, 2, 6)
    sent, unit_noise = channel.draw((6, 5), 1, range(400))
    mixing = brute_force.matrix(channel, (6, 5))
    noise = channel.receive(sent, unit_noise).reshape(400, -1) - sent.reshape(400, -1) @ mixing.T
    assert np.mean(np.abs(noise) ** 2) == pytest.approx(10**-0.6, rel=0.04)
    assert np.mean(noise**2) == pytest.approx(0 if channel.is_complex else 10**-0.6, abs=0.01)
    assert [np.mean(sent == level) for level in channel.levels] == pytest.approx(channel.prior, abs=0.015)
    assert np.array_equal(channel.decide(sent + 0.1), sent)
    assert channel.pairwise_couplings().ravel() == pytest.approx((mixing.conj().T @ mixing)[12, :25])


def test_the_response_is_the_gain_of_a_wave():
    channel, (rows, columns) = random_channel("complex", 1, 0), np.indices((3, 3))
    wave = np.exp(2j * np.pi * (0.1 * rows + 0.3 * columns))[None]
    assert channel.receive(wave, 0)[0, 1, 1] == pytest.approx(channel.response(0.1, 0.3) * wave[0, 1, 1])


def test_an_ising_draw_depends_on_its_number_alone():
    channel = Channel(inputs=IsingPrior(-0.3, 0.1))
    assert np.array_equal(channel.draw((5, 6), 3, range(4))[0][2:], channel.draw((5, 6), 3, range(2, 4))[0])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Channel(stencil=np.ones((4, 3))), "1 to 3 rows"),
        (lambda: Channel(stencil=[[1, 2], [3]]), "equal length"),
        (lambda: Channel(stencil="1 2"), "numbers only"),
        (lambda: Channel(stencil=[[np.nan]]), "finite"),
        (lambda: Channel(stencil=[[0, 0]]), "not 0"),
        (lambda: Channel("isi", stencil=[[1]]), "not both"),
        (lambda: Channel(users=2, inputs=Alphabet([0, 1])), "not both"),
        (lambda: Channel(inputs=[-1, 1]), "an Alphabet or an IsingPrior"),
        (lambda: Channel(inputs=IsingPrior(1.5, 0)), "coupling of inputs"),
        (lambda: Alphabet([1, 1]), "different"),
        (lambda: Alphabet(range(5)), "2 to 4"),
        (lambda: Alphabet([0, 1], [0.5, 0.4]), "add up to 1"),
        (lambda: Alphabet([0, 1], [1.0]), "one a point"),
        (lambda: Alphabet([0, 1, 2], [0.5, 0.5, 0]), "never sent"),
        (lambda: engine.infer_mask(IsingPrior(-0.1, 0), [[0.0]]), "coupling"),
        (lambda: engine.sample_prior(IsingPrior(-0.1, 0)), "coupling"),
    ],
)
def test_a_bad_argument_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
