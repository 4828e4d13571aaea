import numpy as np
import pytest
from scipy.special import expit

from engine.visibility.lanes import last_active, odds, subkey


def test_odds_match_the_exponential():
    for log_odds in np.linspace(-128, 128, 1001):
        assert odds(log_odds) == pytest.approx(np.exp(log_odds), rel=1e-12, abs=0)


def test_thresholds_are_right_to_half_a_ticket():
    for log_odds in [-1e4, *np.linspace(-30, 30, 601), 1e4]:
        assert abs(last_active(log_odds) + 1 - expit(log_odds) * 2**31) <= 0.501


def test_subkeys_are_the_published_splitmix64_sequence():
    assert [subkey(0, index) % 2**64 for index in range(2)] == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]
