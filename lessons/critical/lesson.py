"""What a large coupling does to the prior, and to detection."""

import numpy as np
import param

import engine
from lessons.kit import Demo, Lesson, Steps, controls, numbers, percent, timeline
from lessons.kit.charts import GREEN, GREY, ORANGE, PINK, Chart, Estimates, Line, Rule
from lessons.kit.draws import draw_count, draw_seed, mean_and_error
from lessons.kit.pictures import MASK, Picture

COUPLINGS = np.array([0, 0.1, 0.2, 0.3, 0.35, 0.4, 0.42, 0.44, 0.46, 0.48, 0.5, 0.55, 0.6, 0.7, 0.8, 0.9, 1.0])
DETECTOR_COUPLINGS = np.array([0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 1.0, 1.25, 1.5, 1.75, 2.0])
DETECTOR_SHAPE, DETECTOR_SWEEPS, DETECTOR_DRAWS = (32, 32), 60, 24


class Settings(param.Parameterized):
    J = param.Number(0.38, bounds=(0, 1), step=0.01, label="Coupling J", doc="How strongly neighbours prefer to agree.")
    h = param.Number(0.003, bounds=(0, 0.05), step=0.001, label="Field h", doc="One lattice gets +h, and the other −h.")
    n1 = controls.rows(64)
    n2 = controls.columns(64)
    sweeps = controls.sweeps(40, most=100)
    seed = controls.Seed()
    snr_db = controls.snr_db(0.0)


plus = Picture("plus", "Field $+h$", MASK, "{{plus}} of the antennas are active.")
minus = Picture("minus", "Field $-h$", MASK, "{{minus}} of the antennas are active.")

measured = Estimates("measured", "measured")
yang = Line("yang", "exact (Yang)", GREEN)
bethe = Line("bethe", "Bethe", PINK, "dashed")
mean_field = Line("mean_field", "mean field", GREY, "dotted")
marker = Rule("marker", "your $J$", ORANGE, reveals=["J"])
order = Chart(
    "order",
    "Order with no field",
    "Coupling J",
    "Magnetisation |M|",
    (mean_field, bethe, yang, measured, marker),
    (-0.01, 1.01),
    (-0.04, 1.04),
)

unbiased = Estimates("unbiased", "$h = 0$")
biased = Estimates("biased", "$h = -0.1$", ORANGE, "dashed", "square")
threshold = Rule("threshold", "$J_c$", GREY, "dotted")
detection = Chart(
    "detection",
    "Errors of BP on a 30 % disc",
    "Coupling J",
    "Wrong antennas (%)",
    (unbiased, biased, threshold),
    y_span=(0, None),
)


def two_lattices(n1: int, n2: int, J: float, h: float, sweeps: int, seed: int) -> Steps:
    yield [timeline(sweeps + 1), marker.at(J)]
    runs = [engine.stream_prior(engine.IsingPrior(J, field), (n1, n2), sweeps, seed, "cluster") for field in (h, -h)]
    for up, down in zip(*runs, strict=True):
        shares = [[percent(np.count_nonzero(mask) / mask.size) for mask in masks] for masks in (up, down)]
        yield [plus.frames(up), minus.frames(down), *numbers(plus=shares[0], minus=shares[1])]


def theory() -> Steps:
    onsets = [engine.MEAN_FIELD_CRITICAL_COUPLING, engine.BETHE_CRITICAL_COUPLING, engine.CRITICAL_COUPLING]
    couplings = np.union1d(np.linspace(0, 1, 201), onsets)
    yield [
        yang.points(couplings, engine.yang_magnetisation(couplings)),
        bethe.points(couplings, engine.bethe_magnetisation(couplings)),
        mean_field.points(couplings, engine.mean_field_magnetisation(couplings)),
    ]


def magnetisation(n1: int, n2: int, seed: int) -> Steps:
    draws = draw_count(50_000, (n1, n2), 3, 100)
    points = []
    for J in COUPLINGS:
        masks = engine.draw_masks(engine.IsingPrior(J, 0), (n1, n2), draws, seed)
        points.append(mean_and_error(np.abs(2 * masks.mean(axis=(1, 2)) - 1)))
        yield [measured.points(COUPLINGS[: len(points)], *np.transpose(points))]


def detection_errors(snr_db: float, seed: int) -> Steps:
    snr, wrong = engine.from_db(snr_db), []
    priors = [engine.IsingPrior(J, h) for h in (0, -0.1) for J in DETECTOR_COUPLINGS]
    for draw in (draw_seed(seed, number) for number in range(DETECTOR_DRAWS)):
        truth = engine.make_region("disc", DETECTOR_SHAPE, 0.3, draw)
        llr = engine.antenna_llr(engine.draw_energies(truth, snr, draw), snr)
        beliefs = np.array([engine.final_beliefs(prior, llr, DETECTOR_SWEEPS) for prior in priors])
        wrong.append(100 * ((beliefs > 0.5) != truth).mean(axis=(1, 2)).reshape(2, -1))
        if len(wrong) == 1:  # One panel gives no error bars.
            yield []
            continue
        mean, error = mean_and_error(wrong)
        yield [
            unbiased.points(DETECTOR_COUPLINGS, mean[0], error[0]),
            biased.points(DETECTOR_COUPLINGS, mean[1], error[1]),
            threshold.at(engine.CRITICAL_COUPLING),
            *numbers(best=f"{DETECTOR_COUPLINGS[mean[0].argmin()]:g}", fewest=percent(mean[0].min() / 100)),
            *numbers(draws=str(len(wrong))),
        ]


def facts() -> dict[str, str]:
    critical, order_at_half = engine.CRITICAL_COUPLING, engine.yang_magnetisation(0.5)
    return {
        "critical": f"{critical:.4f}",
        "doubled": f"{2 * critical:.2f}",
        "quadrupled": f"{4 * critical:.2f}",
        "bethe": f"{engine.BETHE_CRITICAL_COUPLING:.4f}",
        "mean_field": f"{engine.MEAN_FIELD_CRITICAL_COUPLING:.2f}",
        "order_at_half": f"{order_at_half:.3f}",
        "share_at_half": f"{(1 + order_at_half) / 2:.3f}",
        "detector_sweeps": str(DETECTOR_SWEEPS),
    }


def code(n1: int, n2: int, J: float, h: float, sweeps: int, seed: int) -> str:
    return f"""import engine

for field in ({h}, -{h}):
    prior = engine.IsingPrior(coupling={J}, field=field)
    masks = engine.sample_prior(prior, ({n1}, {n2}), sweeps={sweeps}, seed={seed}, method="cluster")
    print(f"{{100 * masks[-1].mean():.3f}} % active")"""


LESSON = Lesson(
    __file__,
    Settings,
    demos={
        "main": Demo([plus, minus], player=True),
        "order": Demo([order]),
        "detection": Demo([detection], controls=["snr_db"]),
    },
    streams=[two_lattices, theory],
    studies=[magnetisation, detection_errors],
    code=code,
    facts=facts,
)
