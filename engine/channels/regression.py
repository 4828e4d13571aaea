"""The mean of noisy samples, sharpened by control variates."""

import math

import numpy as np

from engine.channels.model import Floats

_SPARE_SAMPLES = 4  # With fewer than this beyond one for each control, the fit costs more than it gains.
_RARE_EVENT_BITS = 2.0
_ENOUGH_DOUBT_BITS = 20.0


def controlled_mean(samples: Floats, controls: Floats) -> tuple[float, float]:
    """The mean of `samples` (n,) and its standard error, given `controls` (n, p) whose true means are zero.

    This is the intercept of a least-squares fit. Its error allows for the slopes being estimated too, and with
    few samples is widened by Student's t, so that it still covers the truth about two times in three.
    """
    from scipy.special import ndtr, stdtrit

    count = len(samples)
    if count < 2:
        return float(samples[0]), math.nan
    used = controls if count > controls.shape[1] + _SPARE_SAMPLES else controls[:, :0]
    design = np.column_stack([np.ones(count), used])
    inverse = np.linalg.pinv(np.einsum("ni,nj->ij", design, design), hermitian=True, rtol=1e-12)
    centre = samples.mean()
    coefficients = inverse @ np.einsum("ni,n->i", design, samples - centre)
    residuals = samples - centre - np.einsum("ni,i->n", design, coefficients)
    freedom = count - design.shape[1]
    variance = np.square(residuals).sum() / freedom * inverse[0, 0]
    return float(centre + coefficients[0]), float(stdtrit(freedom, ndtr(1)) * math.sqrt(variance))


def allow_for_rare_events(error: float, shortfall: float, sites: int) -> float:
    """Widen the error of a rate that is `shortfall` bits below its ceiling, measured on `sites` sites in all.

    Near the ceiling the shortfall comes from a few doubtful symbols. A run that happened to meet none would
    report no error at all, so one such event is counted in until enough doubt has been seen.
    """
    unseen = math.exp(-max(shortfall, 0) * sites / _ENOUGH_DOUBT_BITS)
    return math.hypot(error, unseen * _RARE_EVENT_BITS / sites)
