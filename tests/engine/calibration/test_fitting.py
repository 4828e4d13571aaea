import numpy as np
import pytest
from scipy.ndimage import convolve
from scipy.optimize import root
from scipy.special import expit, log_expit

from engine.calibration.fitting import count_patterns, fit_counts, fit_prior, log_pseudo_likelihood, track_prior
from engine.ising.prior import IsingPrior
from engine.ising.sampling import draw_masks

TRUTH = IsingPrior(0.3, -0.05)
MASKS = draw_masks(TRUTH, (20, 27), 12, seed=1)


def sites(masks):
    """Every antenna's state and neighbour sum, the plain way."""
    cross = [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    sums = [convolve(2.0 * mask - 1, cross, mode="constant").ravel() for mask in masks]
    return np.concatenate([mask.ravel() for mask in masks]), np.concatenate(sums)


def logistic_regression(masks, weights=1.0):
    states, sums = sites(masks)
    design = 2 * np.stack([sums, np.ones_like(sums)])
    return root(lambda point: design @ (weights * (states - expit(point @ design))), [0, 0], tol=1e-12).x


def point(fit):
    return fit.prior.coupling, fit.prior.field


@pytest.mark.parametrize("shape", [(1, 1), (1, 256), (255, 3), (2, 2), (97, 131)])
def test_counts_match_a_convolution(shape):
    masks = np.random.default_rng(1).integers(0, 2, (3, *shape))
    for mask, counts in zip(masks, count_patterns(masks), strict=True):
        expected, *_ = np.histogram2d(*sites([mask]), bins=[[0, 1, 2], np.arange(-4, 6)])
        assert np.array_equal(counts, expected)


@pytest.mark.parametrize("truth", [TRUTH, IsingPrior(0.1, 0.8), IsingPrior(0.6, 0.0)])
def test_fit_matches_logistic_regression_on_masks_of_mixed_sizes(truth):
    stack, single = draw_masks(truth, (24, 24), 10, seed=2), draw_masks(truth, (5, 40), 1, seed=3)[0]
    fit = fit_prior([stack, single])
    assert point(fit) == pytest.approx(logistic_regression([*stack, single]), abs=1e-8)
    assert fit.masks == 11


@pytest.mark.parametrize(
    "same",
    [
        MASKS.astype(bool),
        2.0 * MASKS - 1,
        np.asfortranarray(MASKS),
        MASKS.astype(">i4"),
        MASKS.tolist(),
        list(MASKS),
        MASKS[:, ::-1].transpose(0, 2, 1),
    ],
)
def test_spelling_and_layout_do_not_matter(same):
    assert point(fit_prior(same)) == point(fit_prior(MASKS))


# One mask gets an upper bound, which for h is about three times too wide. Many masks get the real thing.
@pytest.mark.parametrize(("count", "lowest"), [(1, 0.3), (3, 0.4), (100, 0.8)])
@pytest.mark.parametrize("truth", [TRUTH, IsingPrior(0.44, -0.01)])
def test_standard_errors_predict_the_scatter_about_the_truth(truth, count, lowest):
    groups = count_patterns(draw_masks(truth, (20, 20), 150 * count, seed=4)).reshape(150, count, 2, 9)
    fits = [fit_counts(group) for group in groups]
    scores = [np.subtract(point(fit), (truth.coupling, truth.field)) / fit.standard_errors for fit in fits]
    spread = np.sqrt(np.mean(np.square(scores), axis=0))
    assert np.all((lowest < spread) & (spread < 1.15))


def test_copies_of_one_mask_do_not_give_zero_errors():
    assert min(fit_prior([MASKS[0]] * 2).standard_errors) > 0.5 * min(fit_prior(MASKS[0]).standard_errors)


def test_the_path_climbs_from_the_origin_to_the_fit():
    counts = count_patterns(MASKS)
    fit = fit_counts(counts)
    heights = log_pseudo_likelihood(counts, fit.path[:, 0], fit.path[:, 1]).diagonal()
    assert fit.path[0].tolist() == [0, 0]
    assert tuple(fit.path[-1]) == point(fit)
    assert np.all(np.diff(heights) > -1e-15)


def test_the_surface_is_the_mean_log_conditional():
    states, sums = sites(MASKS)
    couplings, fields = [0, 0.3, 9], [-1, 0.2]
    expected = [[log_expit((2.0 * states - 1) * 2 * (j * sums + h)).mean() for j in couplings] for h in fields]
    assert np.allclose(log_pseudo_likelihood(count_patterns(MASKS), couplings, fields), expected)


def test_pure_noise_fits_at_or_near_zero_coupling():
    at_zero = 0
    for seed in range(40):
        masks = np.random.default_rng(seed).random((5, 24, 24)) < 0.3
        fit = fit_prior(masks)
        assert fit.prior.coupling < 4 * fit.standard_errors.coupling
        if fit.prior.coupling == 0:
            at_zero += 1
            assert logistic_regression(masks)[0] <= 0
            assert expit(2 * fit.prior.field) == pytest.approx(masks.mean())
    assert 10 < at_zero < 30


CHECKERBOARD = np.indices((16, 16)).sum(axis=0) % 2


@pytest.mark.parametrize(
    ("masks", "cause"),
    [
        (np.ones((3, 8, 8)), "same state"),
        (np.zeros((8, 8)), "same state"),
        (np.tile(np.arange(8) < 4, (8, 1)), "so smooth"),
        ([np.ones((8, 8)), np.zeros((8, 8))], "so smooth"),
        ([[[0]], [[1]]], "cannot tell J from h"),
        (CHECKERBOARD, "J ≥ 0"),
        (CHECKERBOARD ^ (np.random.default_rng(1).random((4, 16, 16)) < 0.2), "negative coupling"),
        ([], "at least one mask"),
        ([0, 1, 1], "2-D mask"),
        ([[0, 1], [1]], "equal length"),
        ([[0, 2]], "holds 2"),
        ([[0, np.nan]], "holds nan"),
        ([[0, 1, -1]], "both 0 and -1"),
        ("room.csv", "masks must hold"),
    ],
)
def test_masks_without_a_fit_get_the_cause(masks, cause):
    with pytest.raises(ValueError, match=cause):
        fit_prior(masks)


def test_tracking_is_a_regression_with_fading_weights():
    track = track_prior(count_patterns(MASKS), memory=3)
    for count in (1, 5, 12):
        weights = np.repeat(np.exp(-np.arange(count)[::-1] / 3), MASKS[0].size)
        assert track[count - 1] == pytest.approx(logistic_regression(MASKS[:count], weights), abs=1e-8)


def test_tracking_has_no_fit_before_the_first_rough_mask_nor_long_after_the_last():
    smooth = [np.ones((20, 27)), np.zeros((20, 27))]
    track = track_prior(count_patterns([*smooth, MASKS, *smooth * 20, MASKS]), memory=2)
    assert np.isnan(track[[0, 1, -13]]).all()
    assert np.isfinite(track[2:14]).all()
    assert track[-1] == pytest.approx((TRUTH.coupling, TRUTH.field), abs=0.07)


def test_bad_arguments_are_named():
    counts = count_patterns(MASKS)
    for name, call in [
        ("memory", lambda: track_prior(counts, 0)),
        ("counts", lambda: fit_counts(MASKS)),
        ("counts", lambda: fit_counts(-counts)),
        ("counts", lambda: fit_counts(counts[:0])),
        ("fields", lambda: log_pseudo_likelihood(counts, [0], [np.nan])),
    ]:
        with pytest.raises(ValueError, match=name):
            call()
