"""The Ising prior over visibility masks."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine._core import checks
from engine._core.checks import numbers
from engine.ising import dead_antennas

STRONGEST_COUPLING = 10.0
STRONGEST_FIELD = 100.0


@dataclass(frozen=True)
class IsingPrior:
    """P(s) ∝ exp(J Σ_<ab> s_a s_b + h Σ_a s_a), for spins s = 2m − 1 with four neighbours and open edges.

    The `coupling` J (up to 10) makes neighbours agree; the `field` h (−100 to 100) favours active antennas.
    A negative J makes them differ, and is for `draw_masks` and a channel's inputs only.

    >>> print(f"{IsingPrior(coupling=0.9, field=0.0).active_probability(1 + 1 + 1 - 1):.4f}")
    0.9734
    """

    coupling: float
    field: float

    def __post_init__(self) -> None:
        coupling = checks.number("coupling", self.coupling, -STRONGEST_COUPLING, STRONGEST_COUPLING)
        field = checks.number("field", self.field, -STRONGEST_FIELD, STRONGEST_FIELD)
        object.__setattr__(self, "coupling", coupling)
        object.__setattr__(self, "field", field)

    def active_probability(self, neighbour_sum: ArrayLike, llr: ArrayLike = 0.0) -> Any:
        """P(m = 1 | neighbours, evidence) = sigmoid(2J Σ s + 2h + ℓ), for numbers or arrays."""
        pull = self.coupling * numbers("neighbour_sum", neighbour_sum, -4, 4) + self.field
        log_odds = 2 * pull + numbers("llr", dead_antennas.set_aside(llr)[0], -np.inf, np.inf)
        return np.exp(-np.logaddexp(0, -log_odds))


def check_prior(prior: Any, weakest_coupling: float = 0) -> None:
    if not isinstance(prior, IsingPrior):
        raise ValueError(f"prior must be an IsingPrior, not {prior!r}")
    checks.number("the prior's coupling", prior.coupling, weakest_coupling, STRONGEST_COUPLING)
