"""Rates and bounds for any stencil and any input, each against an answer found another way."""

import itertools
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import logsumexp
from scipy.stats import chi2

import engine
from engine import Alphabet, Channel, IsingPrior
from engine.channels import rate as rate_module
from engine.channels.control_variates import controls

DICODE = [[0.5**0.5, -(0.5**0.5)]]
QPSK = Alphabet(np.array([1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j]) / 2**0.5)
INPUTS = [
    Alphabet([-1, 1]),
    Alphabet([0, 1], [0.7, 0.3]),
    Alphabet([0, 1, 1j], [0.5, 0.3, 0.2]),
    Alphabet([-3, -1, 1, 3], [0.15, 0.35, 0.35, 0.15]),
    IsingPrior(0.3, 0),
    IsingPrior(-0.35, 0.4),
]


def random_channel(seed):
    """Twelve seeds give each input with a real and a complex stencil."""
    random = np.random.default_rng(seed)
    stencil = random.normal(size=(3, 3)) + (1j * random.normal(size=(3, 3)) if seed // 6 % 2 else 0)
    return Channel(stencil=stencil / np.linalg.norm(stencil), snr_db=random.uniform(-10, 8), inputs=INPUTS[seed % 6])


def mixing_matrix(stencil, rows, columns):
    shifts = itertools.product((-1, 0, 1), repeat=2)
    return sum(stencil[1 + a, 1 + b] * np.kron(np.eye(rows, k=a), np.eye(columns, k=b)) for a, b in shifts)


def agree(rate, bits, error=0.0):
    return abs(rate.bits - bits) < 3.5 * np.hypot(rate.standard_error, error)


@pytest.mark.parametrize(("stencil", "snr_db"), [([[1]], 0.187), (DICODE, 0.823), (np.transpose(DICODE), 0.823)])
def test_half_a_bit_needs_the_published_snr(stencil, snr_db):
    channel = Channel(stencil=stencil, snr_db=snr_db)
    rate = engine.information_rate(channel, realisations=120, edge_corrected=True)
    assert agree(rate, 0.5) and rate.standard_error < 0.001 and rate.untrusted == 0


def forward_rate(channel, chains=400, length=400):
    """A one-row stencil's rate and its error, by the forward recursion over pairs of symbols along many chains."""
    random, taps, levels = np.random.default_rng(1), channel.stencil[1], channel.levels
    sent = random.choice(levels, (length + 2, chains), p=channel.prior)
    noise = random.normal(size=(length, chains))
    if channel.is_complex:
        noise = (noise + 1j * random.normal(size=noise.shape)) / 2**0.5
    received = taps[0] * sent[:-2] + taps[1] * sent[1:-1] + taps[2] * sent[2:] + channel.noise_variance**0.5 * noise
    clean = taps[0] * levels[:, None, None] + taps[1] * levels[:, None] + taps[2] * levels
    belief, nats = np.tile(np.outer(channel.prior, channel.prior), (chains, 1, 1)), np.empty(noise.shape)
    for step, samples in enumerate(received):
        misses = abs(samples[:, None, None, None] - clean) ** 2 / channel.noise_variance
        misses -= abs(noise[step, :, None, None, None]) ** 2
        belief = (belief[..., None] * channel.prior * np.exp(-misses / (1 if channel.is_complex else 2))).sum(axis=1)
        nats[step] = -np.log(belief.sum(axis=(1, 2)))
        belief *= np.exp(nats[step])[:, None, None]
    bits = nats[20:].mean(axis=0) / np.log(2)
    return bits.mean(), bits.std() / chains**0.5


@pytest.mark.parametrize(
    "channel",
    [
        Channel(stencil=[[0.3, 0.8, -0.5]], snr_db=2),
        Channel(stencil=[[0.3j, 0.8, -0.5 + 0.2j]], snr_db=-3),
        Channel(stencil=[[1, 0.6]], snr_db=4, inputs=INPUTS[1]),
        Channel(stencil=[[0.5, 1, 0.4j]], snr_db=4, inputs=INPUTS[2]),
    ],
    ids=repr,
)
def test_one_row_has_the_rate_of_the_forward_recursion(channel):
    assert agree(engine.information_rate(channel, 16, 40, edge_corrected=True), *forward_rate(channel))


def test_qpsk_on_a_real_stencil_is_two_binary_channels():
    both, one = (
        engine.information_rate(Channel(stencil=[[1, 0.5], [0.5, 0.25]], inputs=inputs), 6, count)
        for inputs, count in ((QPSK, 60), (None, 600))
    )
    assert agree(both, 2 * one.bits, 2 * one.standard_error)


@pytest.mark.parametrize("prior", [IsingPrior(0.35, 0), IsingPrior(-0.5, 0.3), IsingPrior(0.8, -0.1)], ids=repr)
def test_an_ising_input_has_the_rate_of_a_sum_over_all_inputs(prior):
    channel, count = Channel(stencil=[[1, 0.5], [-0.3, 0.25]], snr_db=-3, inputs=prior), 8000
    random, spins = np.random.default_rng(1), np.array(list(itertools.product((-1.0, 1.0), repeat=9)))
    bonds = mixing_matrix(np.array([[0, 0, 0], [0, 0, 1], [0, 1, 0]]), 3, 3)
    log_prior = prior.coupling * (spins @ bonds * spins).sum(axis=1) + prior.field * spins.sum(axis=1)
    log_prior -= logsumexp(log_prior)
    clean = spins @ mixing_matrix(channel.stencil, 3, 3).T / channel.noise_variance**0.5
    sent = random.choice(len(spins), count, p=np.exp(log_prior))
    fits = (clean[sent] + random.normal(size=(count, 9))) @ clean.T - (clean**2).sum(axis=1) / 2
    bits = (fits[np.arange(count), sent] - logsumexp(fits + log_prior, axis=1)) / (9 * np.log(2))
    assert agree(engine.information_rate(channel, 3, 3000), bits.mean(), bits.std() / count**0.5)


@pytest.mark.parametrize("corrected", [False, True])
def test_no_coupling_gives_the_sir(corrected):
    sir, none, faint = (
        engine.information_rate(Channel("isi", inputs=inputs), 16, 60, edge_corrected=corrected)
        for inputs in (None, IsingPrior(0, 0), IsingPrior(1e-6, 0))
    )
    assert none == sir and agree(faint, sir.bits, sir.standard_error)


def test_the_rates_of_a_separate_implementation():
    """Its eight values are simulated too, each to ±0.01 bit."""
    theirs = np.array([[0.115, 0.137, 0.153, 0.160], [0.337, 0.387, 0.403, 0.360]])
    channels = [Channel("isi", 0.5, snr, inputs=IsingPrior(J, 0)) for snr in (-10, -4) for J in (0, 0.15, 0.25, 0.33)]
    ours = [engine.information_rate(channel, 14, 100).bits for channel in channels]
    assert np.square((ours - theirs.ravel()) / 0.01).sum() < chi2.ppf(0.9, theirs.size)


def test_flipping_every_other_site_changes_the_signs_of_alpha_and_the_coupling():
    smooth, rough = (
        engine.information_rate(Channel("isi", sign / 2, -4, inputs=IsingPrior(sign / 4, 0)), 12, 100)
        for sign in (1, -1)
    )
    assert agree(smooth, rough.bits, rough.standard_error)


@pytest.mark.parametrize("prior", [IsingPrior(0.25, 0), IsingPrior(0.42, 0), IsingPrior(-0.3, 0.2)], ids=repr)
def test_an_ising_rate_saturates_at_the_entropy_of_the_lattice_or_of_the_plane(prior):
    channel = Channel("isi", 0.2, 20, inputs=prior)
    finite, plane = (engine.information_rate(channel, 10, 20, edge_corrected=each).bits for each in (False, True))
    assert finite == pytest.approx(channel.lattice_entropy((10, 10)), abs=1e-5)
    assert plane == pytest.approx(channel.input_entropy, abs=1e-5) and plane < finite


def test_the_edge_corrected_ising_rate_does_not_depend_on_the_size():
    channel = Channel("isi", 0.5, -4, inputs=IsingPrior(0.3, 0))
    small, large = (
        engine.information_rate(channel, size, count, edge_corrected=True) for size, count in ((14, 600), (40, 40))
    )
    assert agree(small, large.bits, large.standard_error)


@pytest.mark.parametrize("seed", range(12))
def test_no_rate_is_above_the_entropy_or_water_filling(seed):
    channel = random_channel(seed)
    rate = engine.information_rate(channel, 8, 12 if len(channel.levels) > 2 else 60, seed, edge_corrected=True)
    gaussian, ceiling = engine.gaussian_rate(channel), engine.water_filling_rate(channel)
    assert gaussian <= ceiling
    assert (
        0 < rate.bits < min(channel.input_entropy, ceiling if channel.coupling else gaussian) + 3 * rate.standard_error
    )


@pytest.mark.parametrize("seed", range(12))
def test_every_control_has_mean_zero(seed):
    channel, shape, count = random_channel(seed), (5, 4), 4000
    sent, noise = channel.draw(shape, seed, range(count))
    found = np.array(controls(channel, sent, noise, channel.receive(sent, noise), channel.lattice_entropy(shape)))
    assert np.all(np.abs(found.mean(axis=1)) < 4 * found.std(axis=1) / count**0.5)


@pytest.mark.parametrize(
    ("channel", "corrected"),
    [(random_channel(7), False), (random_channel(5), False), (Channel("isi", 0.5, -4, inputs=INPUTS[4]), True)],
    ids=["complex", "Ising with a field", "Ising on the plane"],
)
def test_the_standard_error_matches_the_scatter_across_seeds(channel, corrected):
    rates = [engine.information_rate(channel, 10, 30, seed, edge_corrected=corrected) for seed in range(80)]
    reported = np.sqrt(np.mean([rate.standard_error**2 for rate in rates]))
    assert np.std([rate.bits for rate in rates], ddof=1) == pytest.approx(reported, rel=0.25)


@pytest.mark.parametrize("seed", range(12))
def test_the_gaussian_rate_and_water_filling_follow_their_definitions(seed):
    channel = random_channel(seed)
    half = 1 if channel.is_complex else 0.5
    snr = channel.prior @ abs(channel.levels) ** 2 / channel.noise_variance
    for size in (1, 2, 5):
        mixing = mixing_matrix(channel.stencil, size, size)
        nats = half * np.linalg.slogdet(np.eye(size**2) + snr * mixing @ mixing.conj().T)[1]
        assert engine.gaussian_rate(channel, size) == pytest.approx(nats / size**2 / np.log(2))
    gains = snr * abs(np.fft.fft2(channel.stencil, (300, 300))) ** 2
    assert engine.gaussian_rate(channel) == pytest.approx(half * np.log2(1 + gains).mean())
    level = brentq(lambda level: np.maximum(level - 1 / gains, 0).mean() - 1, 0, 1e4)
    filled = half * np.log2(np.maximum(level * gains, 1)).mean()
    assert engine.water_filling_rate(channel) == pytest.approx(filled, abs=1e-5)


@pytest.mark.parametrize("snr_db", [-30, 0, 30])
def test_closed_forms(snr_db):
    flat, dicode = (Channel(stencil=stencil, snr_db=snr_db) for stencil in ([[1]], DICODE))
    snr = 10 ** (snr_db / 10)
    assert engine.water_filling_rate(flat) == pytest.approx(np.log2(1 + snr) / 2)
    assert engine.gaussian_rate(dicode) == pytest.approx(np.log2((1 + snr + np.sqrt(1 + 2 * snr)) / 2) / 2)


def test_the_strip_bounds_of_one_row_meet_at_its_rate():
    bounds = engine.strip_bounds(Channel(stencil=DICODE, snr_db=0.823), rows=2)
    assert abs(bounds.lower - 0.5) < 3 * bounds.lower_error and abs(bounds.upper - 0.5) < 3 * bounds.upper_error


@pytest.mark.parametrize("seed", [0, 12, 24])
def test_the_strip_bounds_hold_the_rate_of_any_real_stencil(seed):
    channel = random_channel(seed)
    rate, bounds = engine.information_rate(channel, 24, 60, edge_corrected=True), engine.strip_bounds(channel)
    assert rate.bits > bounds.lower - 3 * np.hypot(rate.standard_error, bounds.lower_error)
    assert rate.bits < bounds.upper + 3 * np.hypot(rate.standard_error, bounds.upper_error)


def test_strip_bounds_take_any_two_equally_likely_points():
    channel = Channel(stencil=[[1, 0.5], [0.5, 0.25]])
    assert engine.strip_bounds(replace(channel, inputs=Alphabet([0, 2])), 2, 1) == engine.strip_bounds(channel, 2, 1)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"stencil": [[1, 1j]]}, "complex"),
        ({"users": 2}, "users=2"),
        ({"inputs": INPUTS[1]}, "equally likely"),
        ({"inputs": INPUTS[4]}, "independent"),
    ],
)
def test_strip_bounds_refuse_other_channels(given, cause):
    with pytest.raises(ValueError, match=cause):
        engine.strip_bounds(Channel(**given))


def test_the_rounds_are_the_same_on_any_number_of_cores(monkeypatch):
    def rounds(cores):
        monkeypatch.setattr(rate_module, "usable_cores", lambda: cores)
        return list(engine.refine_rates([Channel(snr_db=-3), Channel(snr_db=3)], 20, 300))

    on_one = rounds(1)
    assert len(on_one) > 2 and on_one == rounds(7)


def test_the_factorisation_runs_on_one_blas_thread_and_gives_the_others_back():
    script = """
import scipy.linalg, threadpoolctl, engine
factorise = scipy.linalg.cholesky_banded
def report():
    print(max(each["num_threads"] for each in threadpoolctl.threadpool_info() if each["user_api"] == "blas"))
scipy.linalg.cholesky_banded = lambda *band, **options: report() or factorise(*band, **options)
threadpoolctl.threadpool_limits(2)
engine.gaussian_rate(engine.Channel(), 40)
report()"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["1", "2"]
