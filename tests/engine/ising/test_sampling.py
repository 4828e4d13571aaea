import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.special import chdtrc, expit

from engine._core.random_numbers import random_integer, subkey
from engine.ising import sampling
from engine.ising.exact import exact_mask_posterior
from engine.ising.prior import IsingPrior
from engine.ising.sampling import draw_masks, gibbs_uniforms, sample_prior, scatter_masks, stream_prior
from engine.ising.theory import CRITICAL_COUPLING, yang_magnetisation
from engine.textbook import gibbs_sweep

METHODS = ["checkerboard", "raster", "cluster"]
PRIOR = IsingPrior(0.44, -0.05)


def chi_square_p_value(masks, chances):
    flat = masks.reshape(len(masks), -1).astype(int)
    counts = np.bincount(flat @ 2 ** np.arange(flat.shape[1])[::-1], minlength=len(chances))
    expected = len(masks) * chances
    return chdtrc(len(chances) - 1, ((counts - expected) ** 2 / expected).sum())


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (4, 1), (2, 3), (3, 2), (3, 3)])
def test_state_frequencies_match_enumeration(enumerate_masks, shape, method):
    prior = IsingPrior(0.3, -0.12)
    frames = sample_prior(prior, shape, sweeps=1_000_000, seed=3, method=method)
    assert chi_square_p_value(frames[20::20], enumerate_masks(prior, np.zeros(shape))[1]) > 1e-3


def plain_cluster(prior, mask, uniform):
    flat, columns = mask.ravel(), mask.shape[1]
    bonds = np.zeros((flat.size, flat.size))
    for site in range(flat.size):
        for stream, (exists, other) in enumerate([(site % columns, site - 1), (site >= columns, site - columns)]):
            if exists and flat[site] == flat[other]:
                bonds[site, other] = uniform(stream, site) < 1 - np.exp(-2 * prior.coupling)
    labels = sparse.csgraph.connected_components(bonds, directed=False)[1]
    _, firsts, areas = np.unique(labels, return_index=True, return_counts=True)
    active = np.array([uniform(2, first) for first in firsts]) < expit(2 * prior.field * areas)
    return active[labels].reshape(mask.shape)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(1, 1), (1, 70), (70, 1), (9, 2), (4, 133), (17, 12)])
def test_each_sweep_is_the_textbook_one(shape, method):
    frames = sample_prior(PRIOR, shape, sweeps=4, seed=5, method=method)
    key = subkey(5, sampling._RUN)

    def uniform(stream, index):
        return random_integer(subkey(key, stream), index) / 2**31

    for sweep, (before, after) in enumerate(itertools.pairwise(frames)):
        if method == "cluster":
            expected = plain_cluster(PRIOR, before, lambda k, site, s=sweep: uniform(3 * s + k, site))
        else:
            uniforms = gibbs_uniforms(shape, 4, seed=5, method=method)[sweep]
            expected = gibbs_sweep(before, PRIOR.coupling, PRIOR.field, uniforms, method)
        assert_array_equal(after, expected)


@pytest.mark.parametrize("method", METHODS)
def test_without_coupling_sites_are_independent_in_space_and_time(method):
    frames = sample_prior(IsingPrior(0, 0.3), (256, 256), sweeps=64, method=method)[1:]
    chance = expit(0.6)
    scores = ((frames - chance) / np.sqrt(chance * (1 - chance))).astype(np.float32).ravel()
    assert abs(scores.sum()) < 4 * np.sqrt(scores.size)
    for lag in (1, 2, 4, 255, 256, 257, 512, 4096, 65536):
        assert abs(scores[lag:] @ scores[:-lag]) < 4 * np.sqrt(scores.size)


def test_the_cluster_sampler_finds_yangs_magnetisation():
    frames = sample_prior(IsingPrior(0.5, 0), (128, 128), sweeps=400, method="cluster")
    bulk = 2 * frames[100:, 16:-16, 16:-16].mean((1, 2)) - 1
    assert np.abs(bulk).mean() == pytest.approx(yang_magnetisation(0.5), abs=0.004)


@pytest.mark.parametrize("method", METHODS)
def test_every_corner_of_the_ranges(method):
    shapes = [(1, 1), (1, 256), (256, 1), (256, 256)]
    for coupling, field, shape in itertools.product([0, 10], [-100, 100], shapes):
        frames = sample_prior(IsingPrior(coupling, field), shape, 2, seed=2**63 - 1, method=method)
        assert frames.shape == (3, *shape)
        assert frames.dtype == np.uint8
        assert (frames[1:] == (field > 0)).all()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("shape", "chunk_count"), [((32, 32), 1), ((256, 255), 3), ((700, 600), 14)])
def test_chunks_join_up_to_the_start_of_a_longer_run(shape, chunk_count, method):
    chunks = []
    for chunk in stream_prior(PRIOR, shape, 13, method=method):
        chunks.append(chunk.copy())
        chunk.fill(0)
    assert len(chunks) == chunk_count
    assert_array_equal(np.concatenate(chunks), sample_prior(PRIOR, shape, 15, method=method)[:14])


@pytest.mark.parametrize("method", ["checkerboard", "raster"])
def test_a_seed_fixes_the_random_numbers_for_any_prior(method):
    lower, higher = (sample_prior(IsingPrior(0.3, field), method=method) for field in (0, 0.002))
    assert (lower <= higher).all()
    assert 0 < (lower != higher).mean() < 0.03
    assert (lower != sample_prior(IsingPrior(0.3, 0), seed=2, method=method)).mean() > 0.4


def test_draws_match_enumeration(enumerate_masks):
    prior = IsingPrior(0.5, 0.1)
    assert chi_square_p_value(draw_masks(prior, (2, 3), 40_000, 1), enumerate_masks(prior, np.zeros((2, 3)))[1]) > 1e-3


@pytest.mark.parametrize(
    ("coupling", "field"), [(0.1, -0.4), (0.35, 0.02), (CRITICAL_COUPLING, -0.01), (0.6, 0.002), (10, -0.001)]
)
def test_draws_have_the_exact_share_and_agreement(coupling, field):
    shape, step = (12, 40), 1e-5

    def log_z(coupling, field):
        return exact_mask_posterior(IsingPrior(coupling, field), np.zeros(shape)).log_z

    spins = 2 * draw_masks(IsingPrior(coupling, field), shape, 2000, 1).astype(int) - 1
    bonds = (spins[:, 1:] * spins[:, :-1]).sum((1, 2)) + (spins[:, :, 1:] * spins[:, :, :-1]).sum((1, 2))
    for measured, moved in [(bonds, (coupling - step, field)), (spins.sum((1, 2)), (coupling, field - step))]:
        exact = (log_z(coupling, field) - log_z(*moved)) / step
        assert measured.mean() == pytest.approx(exact, abs=4 * measured.std() / np.sqrt(len(spins)) + 0.01)


def test_a_draw_does_not_depend_on_the_count():
    assert_array_equal(draw_masks(PRIOR, (9, 14), 3, 7), draw_masks(PRIOR, (9, 14), 8, 7)[:3])


def test_scattered_masks_keep_the_area_and_are_nested():
    masks = np.arange(35).reshape(5, 7) < np.arange(36)[:, None, None]
    scattered = scatter_masks(masks, seed=1)
    assert_array_equal(scattered.sum((1, 2)), np.arange(36))
    assert (scattered[:-1] <= scattered[1:]).all()


def test_every_scattering_is_equally_likely():
    drawn = np.array([scatter_masks([[[1, 1], [0, 0]]], seed).ravel() for seed in range(3000)])
    counts = np.unique(drawn, axis=0, return_counts=True)[1]
    assert len(counts) == 6
    assert chdtrc(5, ((counts - 500) ** 2 / 500).sum()) > 1e-3


@pytest.mark.parametrize("function", [sample_prior, stream_prior])
@pytest.mark.parametrize(
    ("name", "value"),
    [("prior", None), ("shape", (0, 4)), ("shape", 32), ("sweeps", 1.5), ("seed", -1), ("method", "wolff")],
)
def test_a_bad_argument_is_named_at_once(function, name, value):
    with pytest.raises(ValueError, match=name):
        function(**{"prior": PRIOR, name: value})


def test_a_result_too_large_to_hold_is_refused():
    with pytest.raises(ValueError, match="sweeps is too large"):
        sample_prior(PRIOR, (256, 256), sweeps=100_000)
    with pytest.raises(ValueError, match="count is too large"):
        draw_masks(PRIOR, (256, 256), count=100_000, seed=1)


@pytest.mark.parametrize("method", METHODS)
def test_a_run_starts_from_a_given_mask_with_the_seeds_own_numbers(method):
    frames = sample_prior(PRIOR, (7, 10), 5, method=method)
    for start in (frames[0], frames[0].tolist(), np.asfortranarray(frames[0] > 0)):
        assert_array_equal(sample_prior(PRIOR, sweeps=5, method=method, start=start), frames)
    full = np.ones((7, 10), np.uint8)
    chunks = stream_prior(IsingPrior(10, 0.1), (7, 10), 2, method=method, start=full)
    full.fill(0)
    assert next(chunks)[0].all()


def test_a_start_that_does_not_fit_is_refused():
    with pytest.raises(ValueError, match="start must be a 2-D array of 0s and 1s"):
        sample_prior(PRIOR, start=[[1, -1]])
    with pytest.raises(ValueError, match=r"shape is \(3, 3\), but start"):
        sample_prior(PRIOR, (3, 3), start=[[1, 0]])
    with pytest.raises(ValueError, match="method"):
        gibbs_uniforms(method="cluster")
