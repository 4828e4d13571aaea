import itertools
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from engine import textbook
from engine.ising import propagation
from engine.ising.evidence import antenna_llr, draw_energies
from engine.ising.exact import exact_mask_posterior
from engine.ising.inference import METHODS, final_beliefs, final_messages, infer_mask, stream_inference
from engine.ising.prior import IsingPrior
from engine.ising.regions import make_region

REFERENCE = json.loads((Path(__file__).parents[2] / "reference" / "ising.json").read_text())
PRIOR = IsingPrior(0.6, -0.05)
SHAPES = [(1, 1), (1, 2), (2, 1), (1, 9), (8, 1), (2, 2), (3, 4), (4, 3), (5, 5), (7, 18), (6, 37)]


def noise(shape, scale=2.0):
    return np.random.default_rng(shape).normal(scale=scale, size=shape)


def plain_frames(prior, llr, sweeps, method, start=None):
    """Each frame's beliefs, and the messages (4, N1, N2) behind them, by `engine.textbook`."""
    fields, black = prior.field + llr / 2, textbook.black_squares(llr.shape)
    messages = [np.zeros((4, *llr.shape)) if start is None else start]
    beliefs = [textbook.bp_beliefs(messages[0], fields)]
    for _ in range(sweeps):
        if method == "bp":
            messages.append(textbook.checkerboard_sweep(messages[-1], prior.coupling, fields))
            beliefs.append(textbook.bp_beliefs(messages[-1], fields))
        else:
            beliefs.append(textbook.mean_field_sweep(beliefs[-1], prior.coupling, fields))
            old, new = (textbook.deliver(np.array([prior.coupling * (2 * each - 1)] * 4)) for each in beliefs[-2:])
            messages.append(np.where(black, old, new))
    return np.array(beliefs), np.array(messages)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", SHAPES)
def test_every_frame_and_message_matches_the_textbook_form(shape, method):
    llr = noise(shape)
    expected, messages = plain_frames(PRIOR, llr, 4, method)
    for row, column in np.ndindex(shape):
        result = infer_mask(PRIOR, llr, 4, method, watch=(row, column))
        assert_allclose(result.messages, messages[:, :, row, column], atol=1e-10)
    assert_allclose(result.probabilities, expected, atol=1e-10)
    assert_allclose(result.changes, [0, *np.abs(np.diff(expected, axis=0)).max((1, 2))], atol=1e-10)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(64, 256), (67, 255), (5, 4096), (4096, 3)])
def test_the_bands_of_a_large_lattice_leave_no_seams(shape, method):
    llr = noise(shape)
    result, turned = (infer_mask(PRIOR, evidence, 6, method) for evidence in (llr, llr.T))
    assert_allclose(result.probabilities, turned.probabilities.transpose(0, 2, 1), atol=1e-12)
    assert_allclose(result.changes[1:], np.abs(np.diff(result.probabilities, axis=0)).max((1, 2)))
    for row in {min(row, shape[0] - 1) for row in (1, 2, 3, 31, 32, 33, 63, 2730)}:
        for column in (0, 1):
            messages = infer_mask(PRIOR, llr, 6, method, watch=(row, column)).messages
            expected = expit(2 * (PRIOR.field + llr[row, column] / 2 + messages.sum(1)))
            assert_allclose(result.probabilities[:, row, column], expected, atol=1e-12)


@pytest.mark.parametrize("method", METHODS)
def test_a_run_with_more_turns_than_a_band_has_rows(method):
    llr = noise((20, 1000), 0.5)
    result, turned = (infer_mask(PRIOR, evidence, 60, method) for evidence in (llr, llr.T))
    assert_allclose(result.probabilities, turned.probabilities.transpose(0, 2, 1), atol=1e-9)


@pytest.mark.parametrize("case", REFERENCE)
def test_bp_reaches_the_reference_fixed_point(case):
    result = infer_mask(IsingPrior(case["coupling"], case["field"]), case["llr"], sweeps=400)
    assert result.converged
    assert_allclose(result.probabilities[-1], case["bp_probabilities"], atol=1e-8)


@pytest.mark.parametrize("coupling", [0, 0.44, 5, 10])
@pytest.mark.parametrize("scale", [0.1, 30, 1e4])
def test_bp_is_exact_on_a_chain(coupling, scale):
    prior, llr = IsingPrior(coupling, 0.1), noise((1, 40), scale)
    assert_allclose(final_beliefs(prior, llr, 40), exact_mask_posterior(prior, llr).probabilities, atol=1e-9)


@pytest.mark.parametrize("method", METHODS)
def test_beliefs_follow_from_the_messages_at_every_extreme(method):
    for coupling, field, scale in itertools.product([0, 2, 10], [-100, 0, 100], [0, 50, 1e4, 1e300]):
        llr = noise((9, 20), scale)
        result = infer_mask(IsingPrior(coupling, field), llr, 12, method, watch=(4, 7))
        assert ((result.probabilities >= 0) & (result.probabilities <= 1)).all()
        assert np.abs(result.messages).max() <= coupling + 1e-12
        expected = expit(2 * (field + llr[4, 7] / 2 + result.messages.sum(1)))
        assert_allclose(result.probabilities[:, 4, 7], expected, atol=1e-11)


def test_strong_evidence_outweighs_four_certain_neighbours():
    llr = np.full((3, 3), 1e4)
    llr[1, 1] = -81
    assert final_beliefs(IsingPrior(10, 0), llr, 3)[1, 1] == pytest.approx(expit(80 - 81))


def test_convergence_is_reported_only_when_reached():
    llr = noise((32, 32), 1.0)
    assert [infer_mask(PRIOR, llr, sweeps).converged for sweeps in (0, 2, 500)] == [False, False, True]


def test_bp_cleans_a_disc_at_0_db():
    errors = []
    for seed in range(30):
        truth = make_region("disc", (32, 32), 0.3, seed)
        result = infer_mask(IsingPrior(0.6, 0), antenna_llr(draw_energies(truth, 1.0, seed), 1.0))
        errors.append(((result.probabilities > 0.5) != truth).mean((1, 2)))
    assert_allclose(np.mean(errors, axis=0)[[0, 8]], [0.32, 0.059], atol=0.015)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(256, 255), (700, 600)])
def test_chunks_join_up_to_the_whole_run(shape, method):
    whole = infer_mask(PRIOR, noise(shape), 7, method, watch=(3, 4))
    chunks = list(stream_inference(PRIOR, noise(shape), 7, method, watch=(3, 4)))
    assert len(chunks) > 1
    assert not chunks[0].converged
    for name in ("probabilities", "changes", "messages"):
        assert_array_equal(np.concatenate([getattr(chunk, name) for chunk in chunks]), getattr(whole, name))


@pytest.mark.parametrize("sweeps", [0, 1, 9])
def test_final_beliefs_are_the_last_frame(sweeps):
    llr = noise((13, 21))
    assert_array_equal(final_beliefs(PRIOR, llr, sweeps), infer_mask(PRIOR, llr, sweeps).probabilities[-1])


def test_any_array_gives_the_same_result_without_a_new_compilation():
    llr = noise((6, 8)).round()
    frozen = llr.copy()
    frozen.setflags(write=False)
    expected = infer_mask(PRIOR, llr).probabilities
    for same in (llr.tolist(), llr.astype(int), llr.astype(np.float32), np.asfortranarray(llr), frozen):
        assert_array_equal(infer_mask(PRIOR, same).probabilities, expected)
    assert len(propagation.start.signatures) == len(propagation.advance.signatures) == 1


def test_threads_do_not_disturb_each_other():
    inputs = [noise((60, 60 + extra)) for extra in range(8)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda llr: final_beliefs(PRIOR, llr, 50), inputs))
    for llr, beliefs in zip(inputs, together, strict=True):
        assert_array_equal(beliefs, final_beliefs(PRIOR, llr, 50))


@pytest.mark.parametrize("function", [infer_mask, stream_inference])
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("prior", 0.6),
        ("llr", [1.0, 2.0]),
        ("llr", [[np.inf]]),
        ("llr", np.zeros((1, 5000))),
        ("sweeps", -1),
        ("method", "gibbs"),
        ("watch", (2, 0)),
        ("watch", (0, -1)),
        ("watch", 1),
        ("start", np.zeros((2, 3, 4))),
        ("start", np.ones((4, 2, 3))),
        ("start", np.full((4, 2, 3), np.nan)),
    ],
)
def test_a_bad_argument_is_named_at_once(function, name, value):
    with pytest.raises(ValueError, match=name):
        function(**{"prior": PRIOR, "llr": np.zeros((2, 3)), name: value})


def test_a_result_too_large_to_hold_is_refused():
    with pytest.raises(ValueError, match="sweeps is too large"):
        infer_mask(PRIOR, np.zeros((256, 256)), sweeps=100_000)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", SHAPES)
def test_a_run_from_given_messages_matches_the_textbook_form(shape, method):
    llr, start = noise(shape), textbook.deliver(noise((4, *shape), 0.5))
    kept = start.copy()
    beliefs, messages = plain_frames(PRIOR, llr, 3, method, start)
    result = infer_mask(PRIOR, llr, 3, method, watch=(0, shape[1] - 1), start=start)
    assert_allclose(result.probabilities, beliefs, atol=1e-10)
    assert_allclose(result.messages, messages[:, :, 0, -1], atol=1e-10)
    assert_allclose(result.changes, [0, *np.abs(np.diff(beliefs, axis=0)).max((1, 2))], atol=1e-10)
    for sweeps in range(4):
        assert_allclose(final_messages(PRIOR, llr, sweeps, method, start=start), messages[sweeps], atol=1e-10)
    assert_array_equal(start, kept)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("prior", "shape", "scale"), [(PRIOR, (256, 255), 2), (IsingPrior(10, 0), (9, 20), 1e4)])
def test_the_final_messages_continue_a_run(prior, shape, scale, method):
    llr = noise(shape, scale)
    chunks = stream_inference(prior, llr, 7, method, start=final_messages(prior, llr, 3, method))
    continued = np.concatenate([chunk.probabilities for chunk in chunks])
    assert_allclose(continued, infer_mask(prior, llr, 10, method).probabilities[3:], atol=1e-9)
