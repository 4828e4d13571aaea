"""LMMSE and the two kinds of loopy BP, against their plain forms and against enumeration."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

import engine
from engine import Alphabet, Channel, IsingPrior
from engine.channels import linear
from tests.engine.channels import plain_detectors as plain
from tests.support.servers import ROOT

BITS, BIASED, ON_OFF = Alphabet([-1, 1]), Alphabet([-1, 1], [0.3, 0.7]), Alphabet([0, 1 + 1j], [0.6, 0.4])
THREE, QPSK = Alphabet([-1, 0.2, 2], [0.2, 0.5, 0.3]), Alphabet([1, 1j, -1, -1j])
LOPSIDED = Alphabet([0, 1, 2j], [0.5, 0.3, 0.2])
SHAPES = (1, 1), (2, 7), (6, 1), (4, 3), (7, 8)


def random_channel(seed, inputs, scale=1.0, weights=9):
    """Odd seeds are complex."""
    random = np.random.default_rng(seed)
    stencil = random.normal(size=9) + (1j * random.normal(size=9) if seed % 2 else 0)
    stencil[random.permutation(9)[weights:]] = 0
    return Channel(stencil=scale * stencil.reshape(3, 3) / np.linalg.norm(stencil), snr_db=seed, inputs=inputs)


def cases(*inputs, **options):
    for seed, shape in enumerate(SHAPES * 2):
        for each in inputs:
            channel = random_channel(seed, each, **options)
            yield channel, channel.transmit(shape, seed).received


def test_lmmse_equals_dense_algebra():
    for channel, received in cases(BITS, THREE, QPSK, ON_OFF, LOPSIDED):
        result = engine.lmmse(channel, received)
        assert result.converged
        assert_allclose(result.means, plain.dense_lmmse(channel, received), atol=2e-5)


def test_for_circular_points_lmmse_is_the_textbook_formula():
    channel = random_channel(7, QPSK)
    received, mixing = channel.transmit((5, 6)).received, plain.matrix(channel, (5, 6))
    gram = mixing.conj().T @ mixing + channel.noise_variance * np.eye(30)
    expected = np.linalg.solve(gram, mixing.conj().T @ received.ravel())
    assert_allclose(engine.lmmse(channel, received).means.ravel(), expected, atol=1e-5)


def test_lmmse_solves_a_singular_channel_and_says_when_it_gives_up(monkeypatch):
    channel = Channel("isi", 1, 30)
    received = channel.transmit((14, 14)).received
    assert_allclose(engine.lmmse(channel, received).means, plain.dense_lmmse(channel, received), atol=2e-5)
    monkeypatch.setattr(linear, "_MOST_STEPS", 3)
    assert not engine.lmmse(channel, received).converged


def test_a_long_lmmse_run_pauses_with_ever_better_results():
    channel = Channel("hex", 0.5, 15)
    received = channel.transmit((256, 256)).received
    first, second, *_, last = engine.stream_lmmse(channel, received)
    assert last.converged and not second.converged
    assert np.linalg.norm(first.means - last.means) > np.linalg.norm(second.means - last.means) > 0


def test_pairwise_bp_equals_its_plain_form():
    for channel, received in cases(BITS, BIASED, IsingPrior(0.3, -0.1), scale=0.5):
        assert_allclose(
            engine.pairwise_bp(channel, received, 3).means, plain.pairwise_bp(channel, received, 3), atol=1e-9
        )


def test_factor_bp_equals_its_plain_form():
    for channel, received in (*cases(BIASED), *cases(THREE, QPSK, weights=4)):
        assert_allclose(engine.factor_bp(channel, received, 2).means, plain.factor_bp(channel, received, 2), atol=1e-9)
    channel = Channel("isi", 0.5, 5)  # More factors of a class than one block holds.
    received = channel.transmit((25, 26)).received
    assert_allclose(engine.factor_bp(channel, received, 1).means, plain.factor_bp(channel, received, 1), atol=1e-9)


TREES = [
    ([[1, -1]], (2, 4), BITS),
    ([[0.5j, 0, 0], [0, -1, 0], [0, 0, 0]], (3, 3), ON_OFF),
    ([[0, 0, 0], [0, 0, 0.7], [0, 0, 0]], (1, 8), IsingPrior(0.5, 0.1)),
    ([[0.6]], (8, 1), IsingPrior(-0.5, 0.1)),
]


@pytest.mark.parametrize("snr_db", [-5, 8, 25])
@pytest.mark.parametrize(("stencil", "shape", "inputs"), TREES)
def test_both_kinds_of_bp_are_exact_on_trees(stencil, shape, inputs, snr_db):
    channel = Channel(stencil=stencil, snr_db=snr_db, inputs=inputs)
    received = channel.transmit(shape, 2).received
    for solve in (engine.factor_bp, engine.pairwise_bp):
        result = solve(channel, received, 50)
        assert result.converged and result.history.shape == (51, *shape)
        assert_allclose(result.history[0], engine.lone_means(channel, received))
        assert_allclose(result.means, plain.enumerated_means(channel, received), atol=1e-8)


@pytest.mark.parametrize("inputs", [BITS, LOPSIDED])
def test_a_factor_graph_can_be_a_tree_where_the_pairwise_graph_has_a_triangle(inputs):
    channel = Channel(stencil=[[1, 0, 0.8], [0, 0, 0], [0.7, 0, 0]], snr_db=2, inputs=inputs)
    received = channel.transmit((3, 3), 3).received
    exact = plain.enumerated_means(channel, received)
    assert_allclose(engine.factor_bp(channel, received, 40).means, exact, atol=1e-8)
    assert inputs != BITS or np.abs(engine.pairwise_bp(channel, received, 40).means - exact).max() > 0.01


def test_factor_bp_takes_and_gives_llrs():
    channel, llr = Channel(stencil=[[1, -1]], inputs=BIASED), np.random.default_rng(1).normal(size=(2, 4))
    received = channel.transmit((2, 4)).received
    result, exact = engine.factor_bp(channel, received, 50, llr), plain.enumerated_means(channel, received, llr)
    assert_allclose(result.means, exact, atol=1e-8)
    assert_allclose(result.extrinsic, 2 * np.arctanh(exact) - llr, atol=1e-6)
    assert_allclose(result.extrinsic, engine.exact_inference(channel, received, llr=llr).extrinsic, atol=1e-6)
    llr[1, 2] = 1e4  # What the decoder says of a bit never comes back to it.
    assert engine.factor_bp(channel, received, 50, llr).extrinsic[1, 2] == pytest.approx(result.extrinsic[1, 2])
    assert engine.factor_bp(Channel(users=2), received).extrinsic is None


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("snr_db", [-30, 30])
@pytest.mark.parametrize("inputs", [BITS, IsingPrior(1, 0.5)])
def test_samples_that_no_input_explains_give_finite_means(snr_db, inputs):
    channel = Channel(stencil=np.full((3, 3), 100), snr_db=snr_db, inputs=inputs)
    for scale in (0, 300, 1e6):
        received = scale * np.random.default_rng(1).uniform(-1, 1, (6, 7))
        for solve in (engine.factor_bp, engine.pairwise_bp):
            assert np.abs(solve(channel, received, 60).history).max() <= 1 + 1e-12


def test_the_five_detectors_rank_as_an_independent_prototype_found():
    shares = plain.wrong_bits(Channel("hex", 0.5, 5))
    assert shares["pairwise_bp"] == pytest.approx(38.9, abs=2)
    for name, expected in (("threshold", 22.6), ("lmmse", 15.0), ("gbp", 8.6)):
        assert shares[name] == pytest.approx(expected, abs=1)
    # The prototype's schedule reached 13.9 %, and ours must be no worse.
    assert shares["gbp"] + 2 < shares["factor_bp"] < 13.9


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: engine.lmmse(Channel(inputs=IsingPrior(0.2, 0)), [[1.0]]), "independent inputs"),
        (lambda: engine.lmmse(Channel(), [[1j]]), "complex"),
        (lambda: engine.pairwise_bp(Channel(users=2), [[1.0]]), "two points"),
        (lambda: engine.factor_bp("hex", [[1.0]]), "channel"),
        (lambda: engine.factor_bp(Channel(), [[1.0]], sweeps=-1), "sweeps"),
        (lambda: engine.factor_bp(Channel(), [[1.0]], llr=[[1.0, 2.0]]), "llr"),
        (lambda: engine.factor_bp(Channel(users=2), [[1.0]], llr=[[1.0]]), "llr"),
        (lambda: engine.factor_bp(random_channel(0, QPSK), np.zeros((65, 64))), "at most 4,096 sites"),
    ],
)
def test_a_refusal_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_the_documented_turbo_loop_makes_the_errors_fall(capsys):
    page = (ROOT / "docs/turbo.md").read_text("utf-8")
    [example] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(example, {})
    wrong = [int(count) for count in re.findall(r"(\d+) of", capsys.readouterr().out)]
    assert wrong[0] > wrong[1] > wrong[2] and wrong[-1] < wrong[0] / 5
    assert f"from {wrong[0]} after the first turn to {wrong[-1]} after the last" in page
