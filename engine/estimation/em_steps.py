"""The steps of EM for r = m ⊙ g + noise of variance v.

Here g = ĝ + scatter: a few near-field paths, plus a part of variance ε that is independent between
antennas. Once paths are found, ε is zero unless they clearly leave signal unexplained. At the start, and
under independent fading, ĝ is zero. A dead antenna has a belief and an estimate, but no weight in any fit.
"""

import math
from dataclasses import dataclass

import numpy as np

from engine._core.compiling import kernel
from engine.estimation.near_field import NearFieldPath
from engine.estimation.path_fitting import Complexes, Floats
from engine.estimation.path_search import fit_paths

QUIETEST = 1e-14  # Of the strongest antenna's energy. Below it there is only rounding.

_START_PASSES = 3
_FAINTEST = 0.25  # The lowest linear SNR that the start assumes.
_CROWDED_BINS = 64  # On a smaller panel the paths fill the whole spectrum.
_GUESS_WEIGHT = 2  # The first guess of the noise counts as much as this many antennas.
_ANTENNAS_PER_PATH = 2.5  # A path has five real parameters, and a sample two.
_CLEAR_EXCESS = 4  # Standard errors by which the visible antennas' residual must exceed the hidden ones'.
_CHANCE_EXCESS = 2.5  # Standard errors below which the scatter counts for nothing in the estimate.


@dataclass(frozen=True)
class Problem:
    samples: Complexes  # r, at most 1 in magnitude, and 0 at a dead antenna
    live: Floats  # 1, or 0 at a dead antenna
    paths: int  # 0 under independent fading
    guess: float  # of v
    learn_noise: bool


@dataclass(frozen=True)
class Model:
    waves: Complexes  # ĝ
    noise: float  # v
    scatter: float = 0.0  # ε
    kept: float = 0.0  # the share of r − ĝ that goes into the estimate
    paths: tuple[NearFieldPath, ...] = ()  # whose sum is ĝ


def first_model(problem: Problem) -> Model:
    """v and ε from the energies alone, with a signal not too faint for the visible antennas to stand out."""
    mean = max(energy(problem.samples) / _live_count(problem), QUIETEST)
    noise = problem.guess
    if problem.learn_noise:
        noise = min(_noise_floor(problem) if problem.paths else noise, mean)
    waves = np.zeros_like(problem.samples)
    scatter = max(2 * (mean - noise), _FAINTEST * noise)  # As if half of the antennas were visible.
    for _pass in range(_START_PASSES):
        beliefs = independent_beliefs(evidence(problem, Model(waves, noise, scatter)))
        visible, received, _ = _residual_energies(problem.samples, waves, beliefs * problem.live)
        scatter = max(received / (visible or 1.0) - noise, _FAINTEST * noise)
    return Model(waves, noise, scatter, scatter / (scatter + noise))


def maximise(problem: Problem, model: Model, beliefs: Floats) -> Model:
    """The M-step: ĝ, v and ε for antennas that are visible with probabilities `beliefs`."""
    samples, guess, weights = problem.samples, problem.guess, beliefs * problem.live
    # With no more samples than parameters, paths explain nothing that scatter does not.
    searched = problem.paths > 0 and weights.sum() > _ANTENNAS_PER_PATH * problem.paths
    waves, found = fit_paths(samples, weights, model.noise, problem.paths) if searched else (np.zeros_like(samples), [])
    paths = tuple(found)
    visible, misfit, idle = _residual_energies(samples, waves, weights)
    hidden = max(float(problem.live.sum()) - visible, 1e-9)
    visible = max(visible - _ANTENNAS_PER_PATH * len(paths), 0.5)
    hidden_noise = _blend(idle / hidden, hidden, guess)
    doubt = math.sqrt(1 / visible + 1 / (hidden + _GUESS_WEIGHT))
    unexplained = misfit / visible > hidden_noise * math.exp(_CLEAR_EXCESS * doubt)
    if paths and not unexplained:
        noise = _blend((idle + misfit) / (hidden + visible), hidden + visible, guess)
        return Model(waves, noise if problem.learn_noise else guess, paths=paths)

    noise = hidden_noise if problem.learn_noise else guess
    scatter = max(misfit / visible - noise, 0.0)
    chance = _CHANCE_EXCESS * noise / math.sqrt(visible)
    if scatter <= chance or (searched and not unexplained):
        return Model(waves, noise, scatter, paths=paths)
    # The Wiener factor ε/(ε + v), shrunk towards zero where chance alone could have given such an ε.
    return Model(waves, noise, scatter, (scatter - chance**2 / scatter) / (scatter + noise), paths)


def evidence(problem: Problem, model: Model) -> Floats:
    """ℓ = |r|²/v − |r − ĝ|²/(v + ε) − ln(1 + ε/v).

    At ĝ = 0 this is `antenna_llr` with ρ = ε/v, and at ε = 0 it is (2 Re(r* ĝ) − |ĝ|²)/v.
    """
    llr = np.empty(problem.samples.shape)
    _fill_llr(problem.samples, model.waves, model.scatter, model.noise, llr)
    return llr * problem.live


def independent_beliefs(llr: Floats) -> Floats:
    """q = sigmoid(ℓ + logit p) at the most likely active share p, the one that equals the mean of q."""
    beliefs = np.empty(llr.shape)
    _fill_independent_beliefs(llr.reshape(-1), beliefs.reshape(-1))
    return beliefs


def posterior_mean(problem: Problem, model: Model, beliefs: Floats, unit: float) -> Complexes:
    """q ⊙ (ĝ + kept · (r − ĝ)), times `unit`. A dead antenna has no r to add."""
    channel = np.empty_like(problem.samples)
    _fill_estimate(problem.samples, model.waves, model.kept * problem.live, beliefs, unit, channel)
    return channel


def energy(values: Complexes) -> float:
    return float(np.square(values.view(np.float64)).sum())


def _live_count(problem: Problem) -> float:
    return max(float(problem.live.sum()), 1.0)


def _noise_floor(problem: Problem) -> float:
    """Paths gather in a few FFT bins. The others hold noise, whose median energy is v ln 2."""
    heights = np.abs(np.fft.fft2(problem.samples, norm="ortho")).ravel()
    heights.partition(heights.size // 2)
    live = _live_count(problem)
    median = heights.item(heights.size // 2) ** 2 * (heights.size / live)  # Dead antennas add no noise to a bin.
    return _blend(median / math.log(2), max(live - _CROWDED_BINS, 0) / 2, problem.guess)


def _blend(measured: float, antennas: float, guess: float) -> float:
    """A weighted mean of the two in dB, so that even a wild guess does little harm."""
    trust = antennas / (antennas + _GUESS_WEIGHT)
    return max(measured, QUIETEST) ** trust * guess ** (1 - trust)


@kernel(fastmath=True)
def _fill_llr(samples: Complexes, waves: Complexes, scatter: float, noise: float, llr: Floats) -> None:
    offset = math.log1p(scatter / noise)
    for row in range(llr.shape[0]):
        for column in range(llr.shape[1]):
            sample = samples[row, column]
            llr[row, column] = _power(sample) / noise - _power(sample - waves[row, column]) / (noise + scatter) - offset


@kernel(fastmath=True)
def _fill_estimate(
    samples: Complexes, waves: Complexes, kept: Floats, beliefs: Floats, unit: float, channel: Complexes
) -> None:
    for row in range(channel.shape[0]):
        for column in range(channel.shape[1]):
            wave = waves[row, column]
            channel[row, column] = (
                unit * beliefs[row, column] * (wave + kept[row, column] * (samples[row, column] - wave))
            )


@kernel(fastmath=True)
def _residual_energies(samples: Complexes, waves: Complexes, beliefs: Floats) -> tuple[float, float, float]:
    """Σq, Σq|r − ĝ|² and Σ(1 − q)|r|²."""
    visible = misfit = idle = 0.0
    for row in range(beliefs.shape[0]):
        for column in range(beliefs.shape[1]):
            sample, belief = samples[row, column], beliefs[row, column]
            visible += belief
            misfit += belief * _power(sample - waves[row, column])
            idle += (1 - belief) * _power(sample)
    return visible, misfit, idle


@kernel(fastmath=True)
def _fill_independent_beliefs(llr: Floats, beliefs: Floats) -> None:
    for site in range(len(llr)):
        beliefs[site] = math.exp(min(max(llr[site], -100.0), 100.0))
    low, high, share = 0.0, 1.0, 0.5
    for _ in range(20):  # Bisection.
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
