"""Bits go through a 2-D channel, and five detectors try to recover them."""

import math
from typing import Any

import numpy as np
import param

import engine
from lessons.channel import diagrams
from lessons.channel.detectors import ITERATIVE, LABELS, Floats, detect
from lessons.kit import Demo, Lesson, Steps, Update, controls, numbers, percent, stencils, timeline
from lessons.kit.charts import BLUE, GREEN, GREY, ORANGE, PINK, Chart, Estimates, Line, Rule
from lessons.kit.draws import draw_count, draw_seed, mean_and_error
from lessons.kit.pictures import PROBABILITY, TWO_TONES, Picture, Scale, signed
from lessons.kit.stencils import Taps

SNRS = np.arange(-4, 13, 2)
BITS_PER_POINT = 12_000
LONGEST_STUDIED_SIDE = 64  # Beyond this the error rates no longer depend on the size.
STUDIED_EXACT_WORK = 4**8 * 8**2  # That of 8 × 8. The error rates need hundreds of lattices.
TITLES = {name: label[0].upper() + label[1:] for name, label in LABELS.items()}


class Settings(param.Parameterized):
    snr_db = controls.snr_db(5.0)
    alpha = controls.alpha()
    detector = controls.menu("Detector", {title: name for name, title in TITLES.items()}, "Whose beliefs are pictured.")
    n1 = controls.rows(24)
    n2 = controls.columns(24)
    sweeps = controls.sweeps(5, most=12)
    topology = controls.topology()
    stencil = stencils.Weights()
    seed = controls.Seed()
    window = param.Integer(5, bounds=(1, 9), label="Window", doc="Which of the nine windows is drawn.")


sent_picture = Picture(
    "sent", "Sent bits", Scale(-1, 1, ("−1", "+1"), TWO_TONES, binary=True), "Random bits, each −1 or +1."
)
received_picture = Picture(
    "received", "Received", signed(5), "Blurred, noisy samples. Thresholding them gets {{threshold}} of the bits wrong."
)
belief = Picture(
    "belief", "{{pictured}}: belief in $+1$", PROBABILITY, "{{crossed}} of the bits are wrong.", crosses_mean="wrong"
)

GOLD = "#a98500"
STYLES: dict[str, tuple[str, str, str, str]] = {
    "bp": (LABELS["bp"], ORANGE, "dashed", "square"),
    "threshold": (LABELS["threshold"], GREY, "dotted", "inverted_triangle"),
    "lmmse": (LABELS["lmmse"], GOLD, "dashdot", "triangle"),
    "factor": (LABELS["factor"], PINK, "dashed", "square"),
    "gbp": (LABELS["gbp"], BLUE, "solid", "circle"),
    "exact": ("exact", GREEN, "dashdot", "diamond"),
}
BY_SWEEP = {name: Line(f"sweep_{name}", *style) for name, style in STYLES.items()}
BY_SNR = {name: Estimates(f"snr_{name}", *style) for name, style in STYLES.items()}
errors = Chart(
    "errors", "Errors on this lattice", "Sweep", "Wrong bits (%)", [*BY_SWEEP.values()], y_span=(0, None), by_frame=True
)
marker = Rule("marker", "your SNR", GREY, "dashed", reveals=["snr_db"])
rates = Chart(
    "rates",
    "Errors against SNR, where any were seen",
    "SNR (dB)",
    "Wrong bits (%)",
    [*BY_SNR.values(), marker],
    (-5, 13),
    (0.005, 100),  # Down to one wrong bit.
    log_y=True,
)


def one_lattice(taps: Taps, snr_db: float, n1: int, n2: int, sweeps: int, seed: int, detector: str) -> Steps:
    channel = taps.channel(snr_db)
    use = channel.transmit((n1, n2), seed)

    def beliefs(means: Floats) -> list[Update]:
        return [belief.frames((1 + means) / 2), belief.crosses((means > 0) != (use.sent > 0))]

    inputs = [sent_picture.frames(use.sent > 0), received_picture.frames(use.received)]
    start = beliefs(engine.lone_means(channel, use.received)) if detector in ITERATIVE else []
    yield [timeline(sweeps + 1), marker.at(snr_db), *inputs, *start, *numbers(pictured=TITLES[detector])]
    for name in sorted(LABELS, key=lambda name: name != detector):
        found = yield from detect(name, channel, use.received, sweeps)
        shares = _share_wrong(found.history, use.sent)
        texts = [percent(each) for each in shares]
        step = [BY_SWEEP[name].per_frame(100 * shares), *numbers(**{name: texts})]
        if name == detector:
            step += [*beliefs(found.history[1:] if start else found.history), *numbers(crossed=texts)]
        if found.verdict:
            step += numbers(verdict=found.verdict)
        yield step


def exact_detector(taps: Taps, snr_db: float, n1: int, n2: int, sweeps: int, seed: int) -> Steps:
    channel = taps.channel(snr_db)
    if not engine.exact_is_feasible(channel, (n1, n2), means=True):
        yield numbers(exact="out of reach at this size")
        return
    use = channel.transmit((n1, n2), seed)
    share = _share_wrong(engine.exact_inference(channel, use.received).means, use.sent)
    yield [BY_SWEEP["exact"].per_frame([100 * share] * (sweeps + 1)), *numbers(exact=percent(share))]


def _share_wrong(means: Floats, sent: Floats) -> Any:
    return ((means > 0) != (sent > 0)).mean(axis=(-2, -1))


def error_rates(taps: Taps, n1: int, n2: int, sweeps: int, seed: int) -> Steps:
    shape = min(n1, LONGEST_STUDIED_SIDE), min(n2, LONGEST_STUDIED_SIDE)
    wrong: dict[str, list[float]] = {}
    for draw in range(draw_count(BITS_PER_POINT, shape, 3, 40)):
        for snr_db in SNRS:
            channel = taps.channel(float(snr_db))
            use = channel.transmit(shape, draw_seed(seed, draw))
            decisions = {}
            for name in LABELS:
                decisions[name] = (yield from detect(name, channel, use.received, sweeps)).history[-1]
            if 4 ** min(shape) * use.sent.size <= STUDIED_EXACT_WORK:
                decisions["exact"] = engine.exact_inference(channel, use.received).means
            for name, soft in decisions.items():
                wrong.setdefault(name, []).append(100 * _share_wrong(soft, use.sent))
            yield []
        means = {name: mean_and_error(np.reshape(each, (-1, len(SNRS)))) for name, each in wrong.items()}
        yield [
            BY_SNR[name].points(SNRS, np.where(mean > 0, mean, np.nan), error) for name, (mean, error) in means.items()
        ]


def facts() -> dict[str, str]:
    hexagonal, square = engine.Channel("hex", 0.5).stencil, engine.Channel("isi", 0.5).stencil
    return {
        "links_isi": str(math.comb(np.count_nonzero(square), 2)),
        "heard_isi": str(np.count_nonzero(square)),
        "worst_hex": f"{2 - hexagonal.sum():g}",
        "worst_isi": f"{2 - square.sum():g}",
        "best_isi": f"{square.sum():g}",
        "interference_power": f"{(hexagonal**2).sum() - 1:g}",
    }


def code(taps: Taps, snr_db: float, n1: int, n2: int, sweeps: int, seed: int) -> str:
    return f"""import engine

channel = engine.Channel({taps.arguments}, snr_db={snr_db})
use = channel.transmit(({n1}, {n2}), seed={seed})
results = {{
    "pairwise BP": engine.pairwise_bp(channel, use.received, sweeps={sweeps}),
    "LMMSE": engine.lmmse(channel, use.received),
    "factor-graph BP": engine.factor_bp(channel, use.received, sweeps={sweeps}),
    "GBP": engine.gbp(channel, use.received, max_sweeps={sweeps}),
}}
for name, result in results.items():
    wrong = (result.means > 0) != (use.sent > 0)
    print(f"{{name}}: {{100 * wrong.mean():.3f}} % wrong")"""


LESSON = Lesson(
    __file__,
    Settings,
    demos={
        "main": Demo(
            [sent_picture, received_picture, belief],
            [errors, rates],
            player=True,
            beside={"stencil": stencils.response},
        ),
        "structure": Demo([diagrams.pattern, diagrams.graph]),
        "graphs": Demo([diagrams.pairwise_graph, diagrams.factor_graph]),
        "windows": Demo([diagrams.windows], controls=["window"]),
    },
    streams=[one_lattice, stencils.responding, diagrams.structure, diagrams.both_graphs, diagrams.sliding],
    studies=[exact_detector, error_rates],
    derived=[stencils.taps],
    unused=stencils.unused,
    code=code,
    facts=facts,
)
