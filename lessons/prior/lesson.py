"""Gibbs sweeps turn noise into blobs."""

import numpy as np
import param

import engine
from lessons.kit import Demo, Lesson, Steps, controls, numbers, percent, term, timeline
from lessons.kit.charts import GREY, ORANGE, Chart, Dots, Line
from lessons.kit.formats import bracketed, probability, significant
from lessons.kit.pictures import MASK, Picture

MASKS_IN_A_FILE = 50


class Settings(param.Parameterized):
    J = controls.coupling(0.44)
    h = controls.field(-0.01)
    n1 = controls.rows()
    n2 = controls.columns()
    sweeps = controls.sweeps(80, most=300)
    method = controls.menu(
        "Sampler",
        {"Checkerboard": "checkerboard", "Raster": "raster", "Cluster": "cluster"},
        "The order in which antennas are redrawn.",
    )
    seed = controls.Seed()
    neighbours = controls.Neighbours("1110", label="Click a neighbour to flip it")


ising = Picture("ising", "Ising prior", MASK, "{{share}} of the antennas are active. Clusters: {{clusters}}.")
pepper = Picture("pepper", "Independent, same area", MASK, "The same area. Clusters: {{pepper_clusters}}.")

share = Line("share", "active")
largest = Line("largest", "in the largest cluster", ORANGE, "dashed")
area = Chart("area", "Area", "Sweep", "Share of antennas (%)", (share, largest), y_span=(0, 100), by_frame=True)

width = Line("width", "Ising prior")
pepper_width = Line("pepper_width", "independent", GREY, "dashed")
size = Chart(
    "size", "Cluster size", "Sweep", "Mean diameter (antennas)", (width, pepper_width), y_span=(0, None), by_frame=True
)

sigmoid = Line("sigmoid", "any neighbour sum")
chosen = Dots("chosen", "these neighbours", ORANGE, size=12)
local = Chart(
    "local", "The chance of being active", "Neighbour sum n", "Probability", (sigmoid, chosen), y_span=(-0.04, 1.04)
)


def sampling(n1: int, n2: int, J: float, h: float, sweeps: int, seed: int, method: str) -> Steps:
    yield [timeline(sweeps + 1)]
    for masks in engine.stream_prior(engine.IsingPrior(J, h), (n1, n2), sweeps, seed, method):
        scattered = engine.scatter_masks(masks, seed)
        ours, theirs = engine.mask_statistics(masks), engine.mask_statistics(scattered)
        yield [
            ising.frames(masks),
            pepper.frames(scattered),
            share.per_frame(100 * ours.share),
            largest.per_frame(100 * ours.largest),
            width.per_frame(ours.diameter),
            pepper_width.per_frame(theirs.diameter),
            *numbers(
                share=[percent(each) for each in ours.share],
                clusters=[f"{count:,}" for count in ours.clusters],
                pepper_clusters=[f"{count:,}" for count in theirs.clusters],
            ),
        ]


def conditional(J: float, h: float, neighbours: str) -> Steps:
    prior = engine.IsingPrior(J, h)
    total = controls.neighbour_sum(neighbours)
    sums = np.linspace(-4, 4, 41)
    log_odds = round(2 * J * total + 2 * h, 12)  # Terms that cancel leave no rounding error.
    yield [
        sigmoid.points(sums, prior.active_probability(sums)),
        chosen.points(total, prior.active_probability(total)),
        *numbers(J=significant(J), h=bracketed(significant(h)), sum=term(total, 0)),
        *numbers(odds=significant(log_odds), chance=probability(log_odds, 4)),
    ]


def facts() -> dict[str, str]:
    def chance(J: float, total: int) -> str:
        return f"{engine.IsingPrior(J, 0).active_probability(total):.3f}"

    return {
        "critical": f"{engine.CRITICAL_COUPLING:.4f}",
        "three_of_four": chance(1, 2),
        "none_of_four": f"{engine.IsingPrior(1, 0).active_probability(-4):.4f}",
        "answer": chance(0.5, 2),
        "without_the_two": chance(0.5, 1),
        "counting_actives": chance(0.5, 3),
    }


def shown_mask(n1: int, n2: int, J: float, h: float, sweeps: int, seed: int, method: str) -> bytes:
    return engine.write_masks(engine.sample_prior(engine.IsingPrior(J, h), (n1, n2), sweeps, seed, method)[-1], "csv")


def many_masks(n1: int, n2: int, J: float, h: float, seed: int) -> bytes:
    return engine.write_masks(engine.draw_masks(engine.IsingPrior(J, h), (n1, n2), MASKS_IN_A_FILE, seed), "npz")


def code(n1: int, n2: int, J: float, h: float, sweeps: int, seed: int, method: str) -> str:
    return f"""import engine

prior = engine.IsingPrior(coupling={J}, field={h})
masks = engine.sample_prior(prior, ({n1}, {n2}), sweeps={sweeps}, seed={seed}, method="{method}")
print(f"{{100 * masks[-1].mean():.3f}} % active")"""


LESSON = Lesson(
    __file__,
    Settings,
    demos={
        "main": Demo([ising, pepper], [area, size], player=True),
        "conditional": Demo([local], controls=["neighbours"]),
    },
    streams=[sampling, conditional],
    code=code,
    facts=facts,
    files={"mask.csv": shown_mask, "masks.npz": many_masks},
)
