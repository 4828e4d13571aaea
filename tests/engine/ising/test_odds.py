import numpy as np
import pytest
from scipy.special import expit

from engine.ising.odds import active_threshold, odds


def test_odds_match_the_exponential():
    for log_odds in np.linspace(-128, 128, 1001):
        assert odds(log_odds) == pytest.approx(np.exp(log_odds), rel=1e-12, abs=0)


def test_thresholds_are_right_to_half_a_step():
    for log_odds in [-1e4, *np.linspace(-30, 30, 601), 1e4]:
        assert abs(active_threshold(log_odds) + 1 - expit(log_odds) * 2**31) <= 0.501
