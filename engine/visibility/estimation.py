"""Joint estimation of the mask and the channel, by expectation–maximisation.

The model is r = m ⊙ g + noise of variance v, with g = ĝ + scatter: a few near-field paths, plus a part of
variance ε that is independent between antennas. With `fading="paths"` ε stays zero unless the paths
clearly leave signal unexplained. With `fading="independent"`, and at the start, ĝ is zero.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine import checks
from engine.compiling import kernel
from engine.visibility import arguments
from engine.visibility.inference import final_beliefs
from engine.visibility.near_field import FADINGS, MOST_PATHS
from engine.visibility.path_fitting import Complexes, Floats
from engine.visibility.path_search import fit_paths
from engine.visibility.prior import IsingPrior, check_prior

ROUNDS = 4
MOST_ROUNDS = 50
TOLERANCE = 0.001

_SWEEPS = 12
_START_PASSES = 3
_GUESS_WEIGHT = 2  # The first guess of the noise counts as much as this many antennas.
_CLEAR_EXCESS = 3  # Standard errors by which the visible antennas' residual must exceed the hidden ones'.
_QUIETEST = 1e-14  # Of the strongest antenna's energy; below it there is only rounding.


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


@dataclass(frozen=True)
class _Model:
    waves: Complexes  # ĝ
    scatter: float  # ε
    noise: float  # v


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
    q ⊙ ĝ. `noise_variance` is only a first guess, unless `learn_noise` is false.

    >>> from engine.visibility.near_field import draw_observation, nmse_db
    >>> from engine.visibility.regions import make_region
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
    return _run_em(received, noise_variance, paths, rounds, fading, learn_noise, _independent_beliefs)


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
    visible = arguments.binary("mask", mask, dimensions=2).astype(np.float64)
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
    samples = checks.lattice("received", received, np.complex128)
    checks.lattice_shape("received", samples.shape, arguments.LONGEST_SIDE)
    if checks.number("noise_variance", noise_variance) <= 0:
        raise ValueError(f"noise_variance must be a positive number, not {noise_variance!r}")
    paths = checks.whole_number("paths", paths, 1, MOST_PATHS)
    rounds = checks.whole_number("rounds", rounds, 0, MOST_ROUNDS)
    arguments.check_result_size("rounds", 2 * rounds + 1, 2 * samples.nbytes)
    has_paths = checks.choice("fading", fading, FADINGS) == "paths"

    # Working in units of the strongest sample makes the result independent of the caller's units.
    unit = float(np.abs(samples).max()) or math.sqrt(noise_variance)
    samples = samples / unit
    guess = min(max(float(noise_variance) / unit / unit, _QUIETEST), 1 / _QUIETEST)
    steps = []

    def expect() -> Floats:
        llr = np.empty(samples.shape)
        _fill_llr(samples, model.waves, model.scatter, model.noise, llr)
        return beliefs_from(llr)

    def record(name: str) -> None:
        channel = np.empty_like(samples)
        kept = model.scatter / (model.scatter + model.noise)
        _fill_estimate(samples, model.waves, kept, beliefs, unit, channel)
        steps.append(EstimationStep(name, beliefs, channel))

    model = _first_model(samples, guess, learn_noise)
    beliefs = expect()
    for _ in range(_START_PASSES - 1):
        model = _maximise(samples, beliefs, model, 0, guess, learn_noise)
        beliefs = expect()
    record("Start")
    for number in range(1, rounds + 1):
        model = _maximise(samples, beliefs, model, paths if has_paths else 0, guess, learn_noise)
        record(f"M-step {number}")
        beliefs = expect()
        record(f"E-step {number}")

    channel = steps[-1].channel
    converged = rounds > 0 and _energy((channel - steps[-3].channel) / unit) <= TOLERANCE * _energy(
        channel / unit
    )
    noise = model.noise * unit * unit if learn_noise else float(noise_variance)
    return ChannelEstimate(channel, beliefs, noise, tuple(steps), converged)


def _first_model(samples: Complexes, guess: float, learn_noise: bool) -> _Model:
    """As if half of the antennas were visible, with a signal not too weak for them to stand out."""
    mean = max(_energy(samples) / samples.size, _QUIETEST)
    noise = min(guess, mean) if learn_noise else guess
    return _Model(np.zeros_like(samples), max(2 * (mean - noise), noise / 2), noise)


def _maximise(
    samples: Complexes, beliefs: Floats, model: _Model, paths: int, guess: float, learn_noise: bool
) -> _Model:
    waves, found = fit_paths(samples, beliefs, model.noise, paths) if paths else (model.waves, 0)
    visible, misfit, hidden, idle = _residual_energies(samples, waves, beliefs)
    visible = max(visible - 2.5 * found, 1e-3)  # A path's five real parameters absorb that much noise.
    hidden = max(hidden, 1e-3)
    doubt = math.sqrt(1 / visible + 1 / hidden)
    scattered = not found or (
        doubt < 1 and misfit / visible > idle / hidden * math.exp(_CLEAR_EXCESS * doubt)
    )
    noise = guess
    if learn_noise:
        energy, antennas = (idle, hidden) if scattered else (idle + misfit, hidden + visible)
        trust = antennas / (antennas + _GUESS_WEIGHT)
        noise = max(energy / antennas, _QUIETEST) ** trust * guess ** (1 - trust)
    scatter = max(misfit / visible - noise, 0.0) if scattered else 0.0
    return _Model(waves, scatter, noise)


def _independent_beliefs(llr: Floats) -> Floats:
    beliefs = np.empty(llr.shape)
    _fill_independent_beliefs(llr.reshape(-1), beliefs.reshape(-1))
    return beliefs


def _energy(values: Complexes) -> float:
    return float(np.square(values.view(np.float64)).sum())


@kernel(fastmath=True)
def _fill_llr(samples: Complexes, waves: Complexes, scatter: float, noise: float, llr: Floats) -> None:
    # ℓ = |r|²/v − |r − ĝ|²/(v + ε) − ln(1 + ε/v). At ĝ = 0 this is the energy LLR, and at ε = 0 it is
    # (2 Re(r* ĝ) − |ĝ|²)/v.
    offset = math.log1p(scatter / noise)
    for row in range(llr.shape[0]):
        for column in range(llr.shape[1]):
            sample = samples[row, column]
            llr[row, column] = (
                _power(sample) / noise - _power(sample - waves[row, column]) / (noise + scatter) - offset
            )


@kernel(fastmath=True)
def _fill_estimate(
    samples: Complexes, waves: Complexes, kept: float, beliefs: Floats, unit: float, channel: Complexes
) -> None:
    """The posterior mean q (ĝ + ε/(ε + v) · (r − ĝ)), in the caller's units."""
    for row in range(channel.shape[0]):
        for column in range(channel.shape[1]):
            wave = waves[row, column]
            channel[row, column] = unit * beliefs[row, column] * (wave + kept * (samples[row, column] - wave))


@kernel(fastmath=True)
def _residual_energies(
    samples: Complexes, waves: Complexes, beliefs: Floats
) -> tuple[float, float, float, float]:
    """Σq, Σq|r − ĝ|², Σ(1 − q) and Σ(1 − q)|r|²."""
    visible = misfit = idle = 0.0
    for row in range(beliefs.shape[0]):
        for column in range(beliefs.shape[1]):
            sample, belief = samples[row, column], beliefs[row, column]
            visible += belief
            misfit += belief * _power(sample - waves[row, column])
            idle += (1 - belief) * _power(sample)
    return visible, misfit, beliefs.size - visible, idle


@kernel(fastmath=True)
def _fill_independent_beliefs(llr: Floats, beliefs: Floats) -> None:
    """q = sigmoid(ℓ + logit p) at the most likely share p, the one that equals the mean of q."""
    for site in range(len(llr)):
        beliefs[site] = math.exp(min(max(llr[site], -100.0), 100.0))
    low, high, share = 0.0, 1.0, 0.5
    for _ in range(20):
        odds = share / (1 - share)
        expected = 1.0  # One more antenna in each state keeps the share off 0 and 1.
        for site in range(len(llr)):
            expected += odds * beliefs[site] / (1 + odds * beliefs[site])
        if expected > share * (len(llr) + 2):
            low = share
        else:
            high = share
        share = (low + high) / 2
    for site in range(len(llr)):
        beliefs[site] = share * beliefs[site] / (1 - share + share * beliefs[site])


@kernel()
def _power(value: complex) -> float:
    return value.real * value.real + value.imag * value.imag
