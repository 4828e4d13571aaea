import itertools

import numpy as np
import pytest


@pytest.fixture
def enumerate_masks():
    """Every mask of a small lattice, in binary order, with its probability; and ln Z."""

    def enumerate_all(prior, llr):
        llr = np.asarray(llr, float)
        masks = np.array(list(itertools.product([0, 1], repeat=llr.size))).reshape(-1, *llr.shape)
        spins = 2 * masks - 1
        bonds = (spins[:, 1:] * spins[:, :-1]).sum((1, 2)) + (spins[:, :, 1:] * spins[:, :, :-1]).sum((1, 2))
        log_weights = prior.coupling * bonds + (spins * (prior.field + llr / 2)).sum((1, 2))
        log_z = np.logaddexp.reduce(log_weights)
        return masks, np.exp(log_weights - log_z), log_z

    return enumerate_all
