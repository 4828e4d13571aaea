import numpy as np
import pytest
from scipy import ndimage

from engine.ising.statistics import mask_statistics


@pytest.mark.parametrize("shape", [(1, 2), (1, 50), (50, 1), (2, 2), (31, 3), (97, 131)])
def test_against_scipy_labelling(shape):
    masks = np.random.default_rng(shape).random((21, *shape)) < np.linspace(0, 1, 21)[:, None, None]
    statistics = mask_statistics(masks)
    for index, mask in enumerate(masks):
        labels, count = ndimage.label(mask)
        areas = np.bincount(labels.ravel())[1:]
        diameter = np.average(2 * np.sqrt(areas / np.pi), weights=areas) if count else 0
        differs = np.concatenate([np.diff(mask, axis=0).ravel(), np.diff(mask, axis=1).ravel()])
        assert statistics.share[index] == mask.mean()
        assert statistics.clusters[index] == count
        assert statistics.largest[index] == areas.max(initial=0) / mask.size
        assert statistics.diameter[index] == pytest.approx(diameter)
        assert statistics.agreement[index] == pytest.approx(1 - differs.mean())


def test_a_single_site():
    statistics = mask_statistics([[[0]], [[1]]])
    assert statistics.clusters.tolist() == [0, 1]
    assert statistics.agreement.tolist() == [1, 1]


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float32])
def test_any_dtype_and_layout(dtype):
    masks = np.array([[[1, 0], [1, 0], [0, 1]]], dtype).transpose(0, 2, 1)
    assert mask_statistics(masks).clusters.tolist() == [2]


@pytest.mark.parametrize("masks", [[[0, 1]], [[[2]]], [[[-1]]], [[[0.5]]], [[["1"]]], [[[]]], [[[1], [1, 0]]]])
def test_anything_but_a_stack_of_masks_is_refused(masks):
    with pytest.raises(ValueError, match="masks must be a 3-D array of 0s and 1s"):
        mask_statistics(masks)
