"""Joint estimation of the mask and the channel, by expectation–maximisation.

The three estimators run the same loop, and differ only in how they turn evidence into beliefs.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from engine._core import checks
from engine.estimation import em_steps
from engine.estimation.near_field import FADINGS, MOST_PATHS, NearFieldPath, strongest_first
from engine.estimation.path_fitting import Complexes, Floats
from engine.ising import dead_antennas, limits
from engine.ising.inference import final_beliefs
from engine.ising.prior import IsingPrior, check_prior

ROUNDS = 4
MOST_ROUNDS = 50
LONGEST_SIDE = 1024
TOLERANCE = 0.001

_SWEEPS = 12


@dataclass(frozen=True)
class EstimationStep:
    name: str
    probabilities: Floats
    channel: Complexes


@dataclass(frozen=True)
class ChannelEstimate:
    channel: Complexes  # the estimate of m ⊙ g
    probabilities: Floats  # P(m = 1)
    noise_variance: float
    steps: tuple[EstimationStep, ...]  # "Start", "M-step 1", "E-step 1", "M-step 2", …
    converged: bool  # whether the last round moved the estimate by less than 0.1 % of its energy
    paths: tuple[NearFieldPath, ...] = ()  # strongest first; their responses add up to ĝ
    scatter_share: float = 0.0  # channel = probabilities · (ĝ + scatter_share · (r − ĝ)); 0 if the paths explain r


def estimate_channel(
    received: ArrayLike,
    noise_variance: float,
    prior: IsingPrior,
    paths: int = 3,
    rounds: int = ROUNDS,
    fading: str = "paths",
    *,
    learn_noise: bool = True,
) -> ChannelEstimate:
    """Estimate m ⊙ g from `received`, complex of shape (N1, N2), under an Ising prior on the mask m.

    The start is BP on each antenna's energy. An M-step fits up to `paths` paths ĝ, and the noise v, to
    the antennas weighted by q = P(m = 1). An E-step is BP on ℓ = (2 Re(r* ĝ) − |ĝ|²)/v. The estimate is
    q ⊙ ĝ. `noise_variance` is only a first guess, unless `learn_noise` is false. A dead antenna is NaN
    in `received`; its neighbours give its q, and the paths its ĝ.

    >>> from engine.estimation.near_field import draw_observation, nmse_db
    >>> from engine.ising.regions import make_region
    >>> seen = draw_observation(make_region("disc", (32, 32), 0.3, seed=1), snr_db=5, paths=3, seed=1)
    >>> estimate = estimate_channel(seen.received, seen.noise_variance, IsingPrior(0.6, 0.0))
    >>> nmse_db(estimate.channel, seen.channel) < nmse_db(seen.received, seen.channel) - 14
    True
    """
    check_prior(prior)
    return _run_em(
        received,
        noise_variance,
        paths,
        rounds,
        fading,
        learn_noise,
        lambda llr: final_beliefs(prior, llr, _SWEEPS),
    )


def estimate_with_sparsity(
    received: ArrayLike,
    noise_variance: float,
    paths: int = 3,
    rounds: int = ROUNDS,
    fading: str = "paths",
    *,
    learn_noise: bool = True,
) -> ChannelEstimate:
    """`estimate_channel` with independent antennas as the prior. Each E-step learns their active share."""
    return _run_em(received, noise_variance, paths, rounds, fading, learn_noise, em_steps.independent_beliefs)


def estimate_with_mask(
    received: ArrayLike,
    noise_variance: float,
    mask: ArrayLike,
    paths: int = 3,
    fading: str = "paths",
    *,
    learn_noise: bool = True,
) -> ChannelEstimate:
    """`estimate_channel` for a receiver that is told the true mask, so that only M-steps are left."""
    visible = limits.binary("mask", mask, dimensions=2).astype(np.float64)
    if visible.shape != np.shape(received):
        raise ValueError(f"mask must have the shape of received, {np.shape(received)}, not {visible.shape}")
    return _run_em(received, noise_variance, paths, 2, fading, learn_noise, lambda _: visible)


def _run_em(
    received: ArrayLike,
    noise_variance: float,
    paths: int,
    rounds: int,
    fading: str,
    learn_noise: bool,
    beliefs_from: Callable[[Floats], Floats],
) -> ChannelEstimate:
    heard, dead = dead_antennas.set_aside(received)
    samples = checks.lattice("received", heard, np.complex128)
    checks.lattice_shape("received", samples.shape, LONGEST_SIDE)
    if checks.number("noise_variance", noise_variance) <= 0:
        raise ValueError(f"noise_variance must be a positive number, not {noise_variance!r}")
    paths = checks.whole_number("paths", paths, 1, MOST_PATHS)
    rounds = checks.whole_number("rounds", rounds, 0, MOST_ROUNDS)
    limits.check_result_size("rounds", 2 * rounds + 1, 2 * samples.nbytes)
    if checks.choice("fading", fading, FADINGS) == "independent":
        paths = 0

    # Working in units of the strongest sample makes the result independent of the caller's units.
    unit = float(np.abs(samples).max()) or math.sqrt(noise_variance)
    guess = min(max(float(noise_variance) / unit / unit, em_steps.QUIETEST), 1 / em_steps.QUIETEST)
    problem = em_steps.Problem(samples / unit, np.ascontiguousarray(~dead, np.float64), paths, guess, learn_noise)
    steps = []

    def record(name: str) -> None:
        steps.append(EstimationStep(name, beliefs, em_steps.posterior_mean(problem, model, beliefs, unit)))

    model = em_steps.first_model(problem)
    beliefs = beliefs_from(em_steps.evidence(problem, model))
    record("Start")
    for number in range(1, rounds + 1):
        model = em_steps.maximise(problem, model, beliefs)
        record(f"M-step {number}")
        beliefs = beliefs_from(em_steps.evidence(problem, model))
        record(f"E-step {number}")

    channel = steps[-1].channel
    moved = em_steps.energy((channel - steps[-3].channel) / unit) if rounds else math.inf
    converged = moved <= TOLERANCE * em_steps.energy(channel / unit)
    noise = model.noise * unit * unit if learn_noise else float(noise_variance)
    found = strongest_first(replace(path, gain=path.gain * unit) for path in model.paths)
    return ChannelEstimate(channel, beliefs, noise, tuple(steps), converged, found, model.kept)
