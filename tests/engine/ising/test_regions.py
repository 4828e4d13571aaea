import itertools

import numpy as np
import pytest
from scipy import ndimage

from engine.ising.regions import make_region

KINDS = ["disc", "edge", "clusters"]


@pytest.mark.parametrize("kind", KINDS)
def test_the_area_is_as_exact_as_the_lattice_allows(kind):
    shapes = [(1, 1), (1, 256), (256, 1), (2, 2), (255, 3), (97, 131)]
    for shape, fraction in itertools.product(shapes, [0, 0.01, 0.3, 0.77, 1]):
        mask = make_region(kind, shape, fraction, seed=1)
        assert (mask.shape, mask.dtype) == (shape, np.uint8)
        assert abs(int(mask.sum()) - fraction * mask.size) <= 0.5


@pytest.mark.parametrize(("kind", "pieces"), [("disc", 1), ("edge", 1), ("clusters", 2)])
@pytest.mark.parametrize("shape", [(32, 32), (1, 100), (90, 20)])
def test_the_number_of_pieces(kind, pieces, shape):
    assert {ndimage.label(make_region(kind, shape, 0.3, seed))[1] for seed in range(30)} == {pieces}


@pytest.mark.parametrize("fraction", [0.05, 0.3, 0.65])
def test_a_disc_that_fits_is_whole_and_round(fraction):
    for seed in range(30):
        mask = make_region("disc", (32, 40), fraction / 1.25, seed)
        assert mask[1:-1, 1:-1].sum() == mask.sum()
        sites = np.argwhere(mask)
        assert np.linalg.norm(sites - sites.mean(0), axis=1).max() < np.sqrt(len(sites) / np.pi) + 0.5


@pytest.mark.parametrize("kind", KINDS)
def test_the_seed_moves_the_shape(kind):
    first, again, second = (make_region(kind, (32, 32), 0.3, seed) for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != second).any()


@pytest.mark.parametrize(("name", "value"), [("kind", "star"), ("fraction", 1.1), ("shape", (3,))])
def test_a_bad_argument_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        make_region(**{"kind": "disc", "shape": (4, 4), "fraction": 0.3, "seed": 1, name: value})
