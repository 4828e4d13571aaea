"""Joint estimation of the region and the channel, by EM."""

import numpy as np
import param
from numpy.typing import NDArray

import engine
from lessons.estimation.experiment import Experiment, nmse_with_errors
from lessons.kit import Demo, Lesson, Steps, Update, controls, numbers, progress, timeline
from lessons.kit.charts import GREEN, GREY, ORANGE, PINK, Chart, Estimates, Rule
from lessons.kit.draws import draw_count, draw_seed
from lessons.kit.formats import counted, significant
from lessons.kit.pictures import PROBABILITY, Picture, Scale, signed

SNRS = (-5, 0, 5, 10, 15)


class Settings(param.Parameterized):
    snr_db = controls.snr_db(0.0)
    paths = param.Integer(3, bounds=(1, 8), label="Paths", doc="How many waves make up the channel.")
    rounds = param.Integer(4, bounds=(1, 8), label="EM rounds", doc="Each round is one M-step and one E-step.")
    J = controls.coupling(0.6)
    h = controls.field(0.0)
    mismatch_db = param.Number(
        0.0, bounds=(-10, 10), step=0.5, label="SNR guess error (dB)", doc="The assumed SNR minus the true one."
    )
    n1 = controls.rows()
    n2 = controls.columns()
    fraction = controls.fraction()
    region = controls.menu("Region", controls.REGIONS)
    fading = controls.menu("Channel", {"A few paths": "paths", "Independent fading": "independent"})
    noise = controls.menu("Noise level", {"Re-estimated": "learnt", "Guess trusted": "trusted"})
    seed = controls.Seed(5)  # A draw whose start is poor, so that each round has something to do.


truth = Picture("truth", "True channel", signed(2), "The real part of the channel: waves inside the region.")
estimate = Picture("estimate", "Estimate", signed(2), "The real part of the estimate.")
error = Picture("error", "Error size", Scale(0, 1, ("0", "1"), clips=True), "The NMSE is {{nmse}}.")
belief = Picture("belief", "Belief", PROBABILITY, "It is wrong at {{wrong}}.", crosses_mean="wrong")

CURVES = (
    Estimates("least_squares", "least squares", GREY, "dotted", "inverted_triangle"),
    Estimates("sparsity", "sparsity prior", ORANGE, "dashed", "square"),
    Estimates("ising", "Ising prior"),
    Estimates("known", "true mask given", GREEN, "dashdot", "diamond", 9),
)
marker = Rule("marker", "your SNR", PINK, "dotted", reveals=["snr_db"])
comparison = Chart("comparison", "Error against SNR", "SNR (dB)", "NMSE (dB)", (*CURVES, marker), (-6, 16))


def experiment(
    n1: int, n2: int, region: str, fraction: float, paths: int, fading: str,
    J: float, h: float, rounds: int, mismatch_db: float, noise: str,
) -> Experiment:  # fmt: skip
    prior = engine.IsingPrior(J, h)
    return Experiment((n1, n2), region, fraction, paths, fading, prior, rounds, mismatch_db, noise == "learnt")


def one_draw(experiment: Experiment, snr_db: float, seed: int) -> Steps:
    mask, seen = experiment.observe(snr_db, seed)

    def frame(probabilities: NDArray[np.float64], channel: NDArray[np.complex128]) -> list[Update]:
        mistakes = (probabilities > 0.5) != mask
        return [
            estimate.frames(channel.real),
            error.frames(np.abs(channel - seen.channel)),
            belief.frames(probabilities),
            belief.crosses(mistakes),
            *numbers(nmse=[nmse(channel)], wrong=[counted(int(mistakes.sum()), "antenna")]),
        ]

    def nmse(channel: NDArray[np.complex128]) -> str:
        return _decibels(engine.nmse_db(channel, seen.channel))

    # Least squares takes every antenna for active, and its sample for the channel.
    yield [
        timeline(2 + 2 * experiment.rounds, "Step", ["Least squares"]),
        truth.frames(seen.channel.real),
        marker.at(snr_db),
        *frame(np.ones(mask.shape), seen.received),
    ]
    result = experiment.estimate(seen)
    names = ["Least squares", *(step.name for step in result.steps)]
    yield [
        timeline(len(names), "Step", names),
        *(update for step in result.steps for update in frame(step.probabilities, step.channel)),
        *numbers(least_squares=nmse(seen.received), final=nmse(result.channel)),
        *numbers(true_noise=significant(seen.noise_variance, 3), noise=significant(result.noise_variance, 3)),
    ]


def curves(experiment: Experiment, seed: int) -> Steps:
    draws = draw_count(50_000, experiment.shape, 4, 40)
    energies = np.zeros((draws, len(SNRS), 1 + len(CURVES)))
    for draw in range(draws):
        for index, snr_db in enumerate(SNRS):
            energies[draw, index] = experiment.energies(snr_db, draw_seed(seed, draw))
            yield []
        means, errors = nmse_with_errors(energies[: draw + 1])
        _, sparsity, ising, known = means[SNRS.index(5)]
        yield [
            *(curve.points(SNRS, means[:, index], errors[:, index]) for index, curve in enumerate(CURVES)),
            progress(draw + 1, draws, f"Draw {draw + 1} of {draws}"),
            comparison.note("The region is empty, so there is no NMSE." if np.isnan(means).all() else ""),
            # The text waits for the points, and they for their error bars.
            *(numbers(gain=_decibels(sparsity - ising), gap=_decibels(ising - known)) if draw else []),
        ]


def _decibels(value: float) -> str:
    return "undefined (no region)" if np.isnan(value) else f"{value:z.1f}\N{NO-BREAK SPACE}dB"


def facts() -> dict[str, str]:
    def least_squares(active: int) -> float:
        """Ten antennas, each with an error of unit power; the active ones have a channel of unit power."""
        channel = np.arange(10) < active
        return engine.nmse_db(channel + 1.0, channel.astype(float))

    return {"example": f"{least_squares(3):.1f}", "answer": f"{least_squares(1):.0f}"}


def code(experiment: Experiment, snr_db: float, seed: int) -> str:
    e = experiment
    return f"""import engine

mask = engine.make_region("{e.region}", {e.shape}, {e.fraction}, seed={seed})
seen = engine.draw_observation(mask, snr_db={snr_db}, paths={e.paths}, seed={seed}, fading="{e.fading}")
guess = seen.noise_variance / engine.from_db({e.mismatch_db})
result = engine.estimate_channel(
    seen.received, guess, engine.{e.prior},
    paths={e.paths}, rounds={e.rounds}, fading="{e.fading}", learn_noise={e.learn_noise},
)
print(f"{{engine.nmse_db(result.channel, seen.channel):.1f}} dB")"""


LESSON = Lesson(
    __file__,
    Settings,
    demos={"main": Demo([truth, estimate, error, belief], [comparison], player=True, progress=True)},
    streams=[one_draw],
    studies=[curves],
    derived=[experiment],
    code=code,
    facts=facts,
)
