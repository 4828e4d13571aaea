"""The axis of a stack, over many couplings, shapes and counts."""

import itertools
from contextlib import suppress

import numpy as np
import pytest
from scipy.io import savemat

import engine
from tests.support.mask_files import opened, saved

SHAPES = [(8, 8), (12, 16), (32, 32), (4, 64), (40, 6), (1, 64), (64, 1), (1, 256)]
COUNTS = [1, 2, 5, 16, 60]
COUPLINGS = [0.0, 0.1, 0.2, 0.3, 0.4, 0.6]
FORMS = {"npy": (0, lambda array: saved(np.save, array)), "mat": (2, lambda array: saved(savemat, {"m": array}))}


def traces(kind):
    for seed, (coupling, shape, count) in enumerate(itertools.product(COUPLINGS, SHAPES, COUNTS)):
        random = np.random.default_rng(seed)
        prior = engine.IsingPrior(coupling, random.uniform(-0.05, 0.05))
        if kind == "slow":  # Successive sweeps of one chain.
            yield coupling, engine.sample_prior(prior, shape, 30 + count, seed, "checkerboard")[-count:]
        elif kind == "still":  # One mask, seen again and again through a little noise.
            yield coupling, engine.draw_masks(prior, shape, 1, seed) ^ (random.random((count, *shape)) < 0.02)
        else:
            yield coupling, engine.draw_masks(prior, shape, count, seed)


def reading(stack, axis, form):
    """Whether the stack came back as it was, and what was read."""
    masks = opened(FORMS[form][1](np.moveaxis(stack, 0, axis)))
    return np.array_equal(masks.stacks[0], stack), masks


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kind", ["independent", "slow", "still"])
def test_the_formats_own_axis_stands(kind, form):
    for coupling, stack in traces(kind):
        is_right, masks = reading(stack, FORMS[form][0], form)
        # A few lines, or lines that are alike, can be the very same array as masks that lie the other way.
        has_twin = 1 in stack.shape[1:] and (kind != "independent" or len(stack) <= 2)
        is_scant = stack.size <= 400
        assert is_right or (masks.notes and (has_twin or is_scant)), (coupling, stack.shape)


@pytest.mark.parametrize("form", FORMS)
def test_independent_masks_on_the_other_axis_are_never_misfitted_in_silence(form):
    for coupling, stack in traces("independent"):
        is_right, masks = reading(stack, 2 - FORMS[form][0], form)
        if 0.2 <= coupling <= 0.4 and stack.size >= 2000:
            assert is_right and masks.notes, (coupling, stack.shape)
        elif not is_right and not masks.notes:
            with suppress(ValueError):  # With no finite fit there is no wrong one.
                misread, fit = masks.fit(), engine.fit_prior(stack)
                assert abs(misread.prior.coupling - fit.prior.coupling) < 2 * fit.standard_errors.coupling


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("region", ["disc", "edge", "clusters"])
@pytest.mark.parametrize("shape", [(24, 32), (16, 64), (64, 16)])
def test_noisy_regions(shape, region, form):
    usual = FORMS[form][0]
    noise = np.random.default_rng(1).random((30, *shape)) < 0.03
    regions = np.array([engine.make_region(region, shape, 0.3, seed) for seed in range(30)])
    for axis in range(3):
        is_right, masks = reading(regions ^ noise, axis, form)
        # The edges all lie in much the same place, so they are as alike from mask to mask as within one.
        assert is_right or (region == "edge" and axis != usual and masks.notes)
    assert all(reading(still ^ noise, usual, form)[0] for still in regions[:10])


def test_masks_that_are_smoother_one_way_keep_their_axis():
    rough = engine.draw_masks(engine.IsingPrior(0.15, 0.0), (12, 12), 40, seed=1)
    for stack in (rough.repeat(4, axis=1), rough.repeat(4, axis=2)):
        assert all(reading(stack, usual, form)[0] for form, (usual, _) in FORMS.items())


def test_a_stated_axis_overrules_the_data():
    array = np.moveaxis(engine.draw_masks(engine.IsingPrior(0.35, 0.0), (12, 16), 20, seed=1), 0, -1)
    for data in (saved(np.savez, m=array, stack_axis=0), engine.write_masks(array, "mat")):
        masks = opened(data)
        assert np.array_equal(masks.stacks[0], array) and masks.notes == []
