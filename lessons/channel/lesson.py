"""Bits go through a 2-D channel, and generalised BP recovers them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import param
from numpy.typing import NDArray

import engine
from lessons.channel import diagrams
from lessons.kit import Demo, Lesson, Steps, Update, controls, numbers, percent, timeline
from lessons.kit.charts import BLUE, GREEN, GREY, ORANGE, PINK, Chart, Estimates, Line, Rule
from lessons.kit.draws import draw_count, draw_seed, mean_and_error
from lessons.kit.pictures import PROBABILITY, TWO_TONES, Picture, Scale, signed

Floats = NDArray[np.float64]

SNRS = np.arange(-4, 13, 2)
BITS_PER_POINT = 12_000
LONGEST_STUDIED_SIDE = 64  # Beyond this the error rates no longer depend on the size.
STUDIED_EXACT_WORK = 4**8 * 8**2  # That of 8 × 8. The error rates need hundreds of lattices.


class Settings(param.Parameterized):
    snr_db = controls.snr_db(5.0)
    alpha = controls.alpha()
    n1 = controls.rows(24)
    n2 = controls.columns(24)
    sweeps = controls.sweeps(5, most=12)
    topology = controls.topology()
    seed = controls.Seed()
    window = param.Integer(5, bounds=(1, 9), label="Window", doc="Which of the nine windows is drawn.")


sent_picture = Picture(
    "sent", "Sent bits", Scale(-1, 1, ("−1", "+1"), TWO_TONES, binary=True), "Random bits, each −1 or +1."
)
received_picture = Picture(
    "received", "Received", signed(5), "Blurred, noisy samples. {{threshold}} have the wrong sign."
)
belief = Picture("belief", "GBP's belief in $+1$", PROBABILITY, "{{gbp}} of the bits are wrong.", crosses_mean="wrong")

STYLES: dict[str, tuple[str, str, str, str]] = {
    "threshold": ("thresholding", GREY, "dotted", "inverted_triangle"),
    "bp": ("loopy BP", ORANGE, "dashed", "square"),
    "gbp": ("GBP", BLUE, "solid", "circle"),
    "exact": ("exact", GREEN, "dashdot", "diamond"),
}
BY_SWEEP = {name: Line(f"sweep_{name}", *style) for name, style in STYLES.items()}
BY_SNR = {name: Estimates(f"snr_{name}", *style) for name, style in STYLES.items()}
errors = Chart(
    "errors", "Errors on this lattice", "Sweep", "Wrong bits (%)", [*BY_SWEEP.values()], y_span=(0, None), by_frame=True
)
marker = Rule("marker", "your SNR", PINK, "dotted", reveals=["snr_db"])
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


def detect(channel: engine.Channel, received: Floats, sweeps: int) -> Iterator[tuple[str, Floats, bool]]:
    """Each detector's name, its soft decisions after every sweep, and whether it has converged."""

    def held(history: Floats) -> Floats:
        """A detector that has finished keeps its last answer."""
        return history.take(np.arange(sweeps + 1), axis=0, mode="clip")

    yield "threshold", held(received[None]), True
    generalised = engine.gbp(channel, received, max_sweeps=sweeps)
    yield "gbp", held(generalised.history), generalised.converged
    plain = engine.pairwise_bp(channel, received, sweeps)
    yield "bp", plain.history, plain.converged


def one_lattice(topology: str, alpha: float, snr_db: float, n1: int, n2: int, sweeps: int, seed: int) -> Steps:
    channel = engine.Channel(topology, alpha, snr_db)
    use = channel.transmit((n1, n2), seed)

    def beliefs(means: Floats) -> list[Update]:
        return [belief.frames((1 + means) / 2), belief.crosses((means > 0) != (use.sent > 0))]

    inputs = [sent_picture.frames(use.sent > 0), received_picture.frames(use.received)]
    yield [timeline(sweeps + 1), marker.at(snr_db), *inputs, *beliefs(engine.lone_means(channel, use.received))]
    for name, history, converged in detect(channel, use.received, sweeps):
        shares = _share_wrong(history, use.sent)
        step = [BY_SWEEP[name].per_frame(100 * shares), *numbers(**{name: [percent(each) for each in shares]})]
        if name == "gbp":
            step += beliefs(history[1:])
            step += numbers(verdict=f"By sweep {sweeps}, GBP has {'converged' if converged else 'not yet converged'}.")
        yield step


def exact_detector(topology: str, alpha: float, snr_db: float, n1: int, n2: int, sweeps: int, seed: int) -> Steps:
    channel = engine.Channel(topology, alpha, snr_db)
    if not engine.exact_is_feasible(channel, (n1, n2), means=True):
        yield numbers(exact="out of reach at this size")
        return
    use = channel.transmit((n1, n2), seed)
    share = _share_wrong(engine.exact_inference(channel, use.received).means, use.sent)
    yield [BY_SWEEP["exact"].per_frame([100 * share] * (sweeps + 1)), *numbers(exact=percent(share))]


def _share_wrong(means: Floats, sent: Floats) -> Any:
    return ((means > 0) != (sent > 0)).mean(axis=(-2, -1))


def error_rates(topology: str, alpha: float, n1: int, n2: int, sweeps: int, seed: int) -> Steps:
    shape = min(n1, LONGEST_STUDIED_SIDE), min(n2, LONGEST_STUDIED_SIDE)
    wrong: dict[str, list[float]] = {}
    for draw in range(draw_count(BITS_PER_POINT, shape, 3, 40)):
        for snr_db in SNRS:
            channel = engine.Channel(topology, alpha, float(snr_db))
            use = channel.transmit(shape, draw_seed(seed, draw))
            decisions = {name: history[-1] for name, history, _ in detect(channel, use.received, sweeps)}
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
        "worst_hex": f"{2 - hexagonal.sum():g}",
        "worst_isi": f"{2 - square.sum():g}",
        "best_isi": f"{square.sum():g}",
        "interference_power": f"{(hexagonal**2).sum() - 1:g}",
    }


def code(topology: str, alpha: float, snr_db: float, n1: int, n2: int, sweeps: int, seed: int) -> str:
    return f"""import engine

channel = engine.Channel(topology="{topology}", alpha={alpha}, snr_db={snr_db})
use = channel.transmit(({n1}, {n2}), seed={seed})
result = engine.gbp(channel, use.received, max_sweeps={sweeps})
print(f"{{100 * (channel.decide(result.means) != use.sent).mean():.3f}} % wrong")"""


LESSON = Lesson(
    __file__,
    Settings,
    demos={
        "main": Demo([sent_picture, received_picture, belief], [errors, rates], player=True),
        "structure": Demo([diagrams.pattern, diagrams.graph]),
        "windows": Demo([diagrams.windows], controls=["window"]),
    },
    streams=[one_lattice, diagrams.structure, diagrams.sliding],
    studies=[exact_detector, error_rates],
    code=code,
    facts=facts,
)
