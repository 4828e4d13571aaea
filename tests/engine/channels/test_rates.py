import csv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import engine
from engine import Channel
from tests.engine.channels import brute_force

REFERENCE = list(
    csv.DictReader((Path(__file__).parents[2] / "reference" / "information-rate.csv").read_text().splitlines())
)
REFERENCE_ERROR = 0.0006


@pytest.mark.parametrize("row", REFERENCE, ids=lambda row: "{topology} {alpha} {snr_db}".format(**row))
def test_the_reference_rates(row):
    channel = Channel(row["topology"], float(row["alpha"]), float(row["snr_db"]))
    rate = engine.information_rate(channel, realisations=100)
    assert rate.unconverged == 0 and rate.realisations == 100
    assert abs(rate.bits - float(row["sir_30x30_bits"])) < 3 * np.hypot(rate.standard_error, REFERENCE_ERROR)
    if row["gaussian_30x30_bits"]:
        assert engine.gaussian_rate(channel, 30) == pytest.approx(float(row["gaussian_30x30_bits"]), abs=1e-5)
        assert engine.gaussian_rate(channel) == pytest.approx(float(row["gaussian_infinite_bits"]), abs=1e-5)


@pytest.mark.parametrize(("snr_db", "bits"), [(-10, 0.0687), (0, 0.4859), (8, 0.9760)])
def test_without_interference_it_is_bpsk(snr_db, bits):
    assert engine.bpsk_rate(snr_db) == pytest.approx(bits, abs=5e-5)
    channel = Channel(alpha=0, snr_db=snr_db)
    rate, bounds = engine.information_rate(channel, realisations=100), engine.strip_bounds(channel)
    assert abs(rate.bits - engine.bpsk_rate(snr_db)) < 3 * rate.standard_error
    assert abs(bounds.lower - bits) < 3 * bounds.lower_error + 5e-5 and bounds.upper == pytest.approx(
        bounds.lower, abs=3 * bounds.lower_error
    )


@pytest.mark.parametrize("seed", range(18))
def test_the_rate_is_under_the_gaussian_rate_and_the_entropy(seed):
    random = np.random.default_rng(seed)
    channel = Channel(["hex", "isi"][seed % 2], random.uniform(-1, 1), random.uniform(-20, 20), 1 + seed % 3)
    rate, gaussian = (
        engine.information_rate(channel, size=6, realisations=40, seed=seed),
        engine.gaussian_rate(channel, 6),
    )
    assert 0 < rate.bits < min(gaussian, channel.input_entropy) + 3 * rate.standard_error
    mixing = brute_force.matrix(channel, (6, 6))
    covariance = np.eye(36) + channel.users / channel.noise_variance * mixing @ mixing.T
    assert gaussian == pytest.approx(np.linalg.slogdet(covariance)[1] / (72 * np.log(2)))


@pytest.mark.parametrize(("users", "entropy"), [(1, 1), (2, 1.5), (3, 1.811278)])
def test_the_rate_saturates_at_the_entropy(users, entropy):
    assert engine.information_rate(Channel(snr_db=20, users=users), size=6, realisations=12).bits == pytest.approx(
        entropy, abs=1e-6
    )


@pytest.mark.parametrize("topology", ["hex", "isi"])
@pytest.mark.parametrize("snr_db", [-10, 0, 4])
def test_the_edge_corrected_rate_lies_between_the_bounds(topology, snr_db):
    channel = Channel(topology, 0.5, snr_db)
    rate, bounds = (
        engine.information_rate(channel, realisations=150, edge_corrected=True),
        engine.strip_bounds(channel),
    )
    assert rate.bits > bounds.lower - 3 * np.hypot(rate.standard_error, bounds.lower_error)
    assert rate.bits < bounds.upper + 3 * np.hypot(rate.standard_error, bounds.upper_error)
    if snr_db == -10:  # Here the plane's Gaussian rate is an independent answer, and the 30×30 one is 0.002 away.
        assert rate.bits == pytest.approx(engine.gaussian_rate(channel), abs=0.0003)


def test_the_bounds_close_in():
    loose, tight = (engine.strip_bounds(Channel("isi"), rows) for rows in (2, 3))
    assert loose.lower < tight.lower < tight.upper < loose.upper + 0.003 and tight.upper - tight.lower < 0.015


@pytest.mark.parametrize(
    ("snr_db", "realisations", "corrected"), [(-10, 10, False), (0, 30, False), (6, 30, False), (0, 30, True)]
)
def test_the_standard_error_matches_the_scatter_across_seeds(snr_db, realisations, corrected):
    rates = [
        engine.information_rate(Channel(snr_db=snr_db), 12, realisations, seed, edge_corrected=corrected)
        for seed in range(100)
    ]
    reported = np.sqrt(np.mean([rate.standard_error**2 for rate in rates]))
    assert np.std([rate.bits for rate in rates], ddof=1) == pytest.approx(reported, rel=0.25)


def test_the_error_covers_the_truth_when_doubt_is_rare():
    rates = [engine.information_rate(Channel(alpha=0, snr_db=10), 10, 10, seed) for seed in range(100)]
    assert sum(abs(rate.bits - engine.bpsk_rate(10)) < 3 * rate.standard_error for rate in rates) >= 95


def test_the_bounds_errors_match_their_scatter():
    found = [engine.strip_bounds(Channel("isi"), rows=2, columns=4096, seed=seed) for seed in range(60)]
    for side in ("lower", "upper"):
        scatter = np.std([getattr(each, side) for each in found], ddof=1)
        assert scatter == pytest.approx(np.mean([getattr(each, f"{side}_error") for each in found]), rel=0.3)


def test_a_seed_gives_one_result_however_the_work_is_split():
    channels = [Channel(snr_db=snr_db) for snr_db in (-5, 0, 5)]
    expected = [engine.information_rate(channel, 24, 600, seed=3) for channel in channels]
    with ThreadPoolExecutor(5) as pool:
        rounds = list(engine.refine_rates(channels, 24, 600, seed=3, executor=pool))
    assert rounds[-1] == expected and expected[1] != engine.information_rate(channels[1], 24, 600, seed=4)
    assert all(estimate.realisations >= 8 for estimate in rounds[0])
    whole, part = (engine.sample_free_energies(channels[0], 6, numbers).values for numbers in (9, range(4, 7)))
    assert np.array_equal(whole[4:7], part)


def test_it_runs_on_a_dask_cluster():
    from distributed import Client, LocalCluster

    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        rate = engine.information_rate(Channel(), realisations=40, executor=client.get_executor())
    assert rate == engine.information_rate(Channel(), realisations=40)
