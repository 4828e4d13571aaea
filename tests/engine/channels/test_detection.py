import json
from pathlib import Path

import numpy as np
import pytest

import engine
from engine import Channel
from tests.benchmarks import numpy_rivals
from tests.engine.channels import brute_force

REFERENCE = json.loads((Path(__file__).parents[2] / "reference" / "channel.json").read_text())


def random_channel(seed, users):
    random = np.random.default_rng(seed)
    return Channel(["hex", "isi"][seed % 2], random.uniform(-1, 1), random.uniform(-20, 20), users)


@pytest.mark.parametrize("case", REFERENCE, ids=range(len(REFERENCE)))
def test_the_reference_values(case):
    channel, received = (Channel(*(case[key] for key in ("topology", "alpha", "snr_db", "users"))), case["received"])
    if "exact_log_density" in case:
        assert engine.exact_inference(channel, received).log_density == pytest.approx(
            case["exact_log_density"], abs=1e-8
        )
    if "exact_means" in case:
        assert engine.exact_inference(channel, received).means == pytest.approx(np.array(case["exact_means"]), abs=1e-8)
    for window, key in ((3, "gbp_log_density"), (4, "gbp_window4_log_density")):
        if key in case:
            result = engine.gbp(channel, received, window)
            assert result.converged and result.sweeps <= 5
            assert result.log_density == pytest.approx(case[key], abs=1e-5)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    ("shape", "users"), [((1, 1), 1), ((1, 9), 1), ((7, 2), 1), ((3, 4), 1), ((5, 3), 1), ((3, 3), 2), ((2, 3), 3)]
)
def test_exact_inference_and_thin_gbp_equal_enumeration(shape, users, seed):
    channel = random_channel(seed, users)
    received = channel.transmit(shape, seed).received
    log_density, means = brute_force.enumerate_all(channel, received)
    for result in (engine.exact_inference(channel, received), engine.gbp(channel, received)):
        assert result.log_density == pytest.approx(log_density, abs=1e-8)
        assert result.means == pytest.approx(means, abs=1e-8)


def test_exact_inference_survives_samples_that_no_input_explains():
    channel, received = Channel("hex", 0.7, 20), np.random.default_rng(1).normal(scale=6, size=(4, 4))
    log_density, means = brute_force.enumerate_all(channel, received)
    result = engine.exact_inference(channel, received)
    assert result.log_density == pytest.approx(log_density, rel=1e-10) and result.means == pytest.approx(
        means, abs=1e-8
    )


@pytest.mark.parametrize("topology", ["hex", "isi"])
@pytest.mark.parametrize("snr_db", [1, 13])
def test_the_kernels_equal_their_rivals_in_the_benchmarks(topology, snr_db):
    channel = Channel(topology, 0.6, snr_db)
    received = channel.transmit((7, 11), 2).received
    assert engine.gbp(channel, received).log_density == pytest.approx(
        numpy_rivals.strip_gbp(channel, received, 8), abs=1e-5
    )
    assert engine.exact_inference(channel, received).log_density == pytest.approx(
        numpy_rivals.eliminate(channel, received.T), abs=1e-8
    )


@pytest.mark.parametrize("snr_db", [-20, -5, 3, 10, 20])
@pytest.mark.parametrize("alpha", [-1, 0.4, 1])
@pytest.mark.parametrize(("users", "shape", "window"), [(1, (7, 7), 3), (1, (7, 7), 4), (2, (5, 5), 3), (3, (4, 5), 3)])
def test_gbp_is_close_to_exact(users, shape, window, alpha, snr_db):
    for topology in ("hex", "isi"):
        channel = Channel(topology, alpha, snr_db, users)
        received = channel.transmit(shape, 3).received
        result = engine.gbp(channel, received, window)
        assert result.converged and np.abs(result.history).max() <= users + 1e-9
        assert abs(result.log_density - engine.exact_inference(channel, received).log_density) < 0.005 * received.size


def test_the_documented_weak_spot_where_different_inputs_give_the_same_samples():
    channel = Channel("isi", 1, 20, users=3)
    assert np.linalg.matrix_rank(brute_force.matrix(channel, (4, 4))) < 16
    received = channel.transmit((4, 4), 3).received
    error = engine.exact_inference(channel, received).log_density - engine.gbp(channel, received).log_density
    assert error / 16 == pytest.approx(0.04, abs=0.005)


@pytest.mark.parametrize("users", [1, 2, 3])
def test_at_20_db_a_large_lattice_is_explained_by_what_was_sent(users):
    channel = Channel("hex", 1, 20, users)
    use = channel.transmit((14, 17), 1)
    noise = use.received - (brute_force.matrix(channel, (14, 17)) @ use.sent.ravel()).reshape(14, 17)
    joint = np.log(channel.prior)[((use.sent + users) // 2).astype(int)] - 50 * noise**2 - np.log(0.02 * np.pi) / 2
    result = engine.gbp(channel, use.received)
    assert result.log_density == pytest.approx(joint.sum(), abs=1e-6) and result.means == pytest.approx(use.sent)


def test_too_few_sweeps_are_reported():
    channel = Channel("hex", 1, 0)
    result = engine.gbp(channel, channel.transmit((20, 20)).received, max_sweeps=1)
    assert not result.converged and result.sweeps == 1 and result.history.shape == (2, 20, 20)


def test_pairwise_bp_is_near_exact_for_weak_interference_and_poor_for_strong():
    weak, strong = Channel("hex", 0.02, 0), Channel("hex", 0.5, 6)
    received = weak.transmit((4, 4)).received
    result = engine.pairwise_bp(weak, received)
    assert result.converged and result.means == pytest.approx(brute_force.enumerate_all(weak, received)[1], abs=0.005)
    use = strong.transmit((30, 30))
    bp, gbp = (
        np.mean(strong.decide(solve(strong, use.received).means) != use.sent)
        for solve in (engine.pairwise_bp, engine.gbp)
    )
    assert bp > 3 * gbp


@pytest.mark.parametrize("topology", ["hex", "isi"])
def test_a_transmission_follows_the_model(topology):
    channel = Channel(topology, 0.3, 6, users=2)
    use = channel.transmit((40, 40), 5)
    noise = use.received.ravel() - brute_force.matrix(channel, (40, 40)) @ use.sent.ravel()
    assert noise.var() == pytest.approx(10**-0.6, rel=0.12) and np.mean(use.sent == 0) == pytest.approx(0.5, abs=0.04)
    gram = brute_force.matrix(channel, (5, 5)).T @ brute_force.matrix(channel, (5, 5))
    assert channel.pairwise_couplings().ravel() == pytest.approx(gram[12])


def test_the_limits_of_exact_inference():
    assert engine.exact_is_feasible(Channel(), (10, 10)) and engine.exact_is_feasible(Channel(), (8, 8), means=True)
    assert np.isfinite(engine.exact_inference(Channel(), np.zeros((10, 10))).log_density)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Channel("ring"), "topology"),
        (lambda: Channel(alpha=1.5), "alpha"),
        (lambda: Channel(users=4), "users"),
        (lambda: engine.gbp(Channel(), [1.0, 2.0]), "2-D"),
        (lambda: engine.gbp(Channel(), [[np.nan]]), "finite"),
        (lambda: engine.gbp(Channel(users=2), np.zeros((5, 5)), window=4), "window"),
        (lambda: engine.gbp(Channel(users=3), np.zeros((100, 100))), "at most 4,096 sites"),
        (lambda: engine.exact_inference(Channel(), np.zeros((11, 11))), "shorter side of at most 10"),
        (lambda: engine.information_rate(Channel(), realisations=1), "realisations"),
        (lambda: engine.refine_rates([Channel()], size=4, edge_corrected=True), "size"),
        (lambda: engine.strip_bounds(Channel(users=2)), "users"),
    ],
)
def test_a_bad_argument_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
