"""Information-rate curves that sharpen as realisations stream in."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from itertools import zip_longest

import numpy as np
import param

import engine
from lessons.kit import Demo, Lesson, Steps, Update, controls, numbers, progress, stencils
from lessons.kit.charts import BLUE, GREEN, GREY, ORANGE, PINK, Chart, Estimates, Line, Rule
from lessons.kit.formats import significant, true_minus, with_error

SNRS = tuple(range(-10, 11, 2))
ALPHAS = tuple(step / 10 for step in range(11))
THREE_SNRS = (-10, 0, 8)


class Settings(param.Parameterized):
    alpha = controls.alpha()
    snr_db = controls.snr_db(0.0)
    users = param.Integer(1, bounds=(1, 3), label="Users per cell K", doc="Each user sends ±1.")
    size = controls.size(30, 8, 40)
    realisations = controls.realisations(400, most=2000)
    against = controls.menu("Plot against", {"SNR": "snr", "α": "alpha", "α, at three SNRs": "alpha-three"})
    topology = controls.topology()
    stencil = stencils.Weights()
    lattice = controls.menu("Rate of", {"The infinite plane": "plane", "The N × N lattice": "finite"})
    seed = controls.Seed()


@dataclass(frozen=True)
class Curve:
    """The channels along one curve, and the layers that show their rates."""

    x: tuple[float, ...]
    channels: tuple[engine.Channel, ...]
    measured: Estimates
    gaussian: Line
    close: Estimates


def _layers(name: str, suffix: str, colour: str, marker: str) -> tuple[Estimates, Line, Estimates]:
    measured, close = (
        Estimates(f"{chart}_{name}", f"SIR{suffix}", colour, marker=marker) for chart in ("sir", "close")
    )
    return measured, Line(f"gaussian_{name}", f"Gaussian{suffix}", colour, "dashed"), close


def _bounds(prefix: str) -> tuple[Estimates, Estimates]:
    lower = Estimates(f"{prefix}lower", "lower bound", GREEN, "dotted", "triangle", 5)
    return lower, Estimates(f"{prefix}upper", "upper bound", ORANGE, "dashdot", "inverted_triangle", 5)


ONE = _layers("one", "", BLUE, "circle")
THREE = [
    _layers("-10", ", −10 dB", GREEN, "triangle"),
    _layers("0", ", 0 dB", BLUE, "circle"),
    _layers("8", ", 8 dB", ORANGE, "square"),
]
MEASURED, GAUSSIAN, CLOSE = zip(ONE, *THREE, strict=True)
BOUNDS, CLOSE_BOUNDS = _bounds(""), _bounds("close_")
ceiling = Line("ceiling", "input entropy", GREY, "dotted")
marker = Rule("marker", "your setting", PINK, "dotted")
yours = Estimates("yours", "SIR at your setting", PINK, marker="diamond", size=12)
rates = Chart(
    "rates",
    "Information rate",
    "SNR (dB)",
    "Bits per symbol",
    (*MEASURED, *GAUSSIAN, *BOUNDS, ceiling, marker, yours),
    y_span=(0, None),
)
close_up = Chart(
    "close_up", "Close-up, with the SIR as the zero line", "SNR (dB)", "Bits above the SIR", (*CLOSE, *CLOSE_BOUNDS)
)


def axis(against: str, stencil: str) -> str:
    """The student's own stencil has no α to plot against."""
    return "snr" if stencil else against


def curves(against: str, topology: str, alpha: float, stencil: str, snr_db: float, users: int) -> tuple[Curve, ...]:
    if axis(against, stencil) == "snr":
        return (Curve(SNRS, tuple(channel(topology, alpha, stencil, each, users) for each in SNRS), *ONE),)
    alphas = ALPHAS if alpha >= 0 else tuple(-each for each in reversed(ALPHAS))
    chosen = [(snr_db, ONE)] if against == "alpha" else zip(THREE_SNRS, THREE, strict=True)
    return tuple(
        Curve(alphas, tuple(engine.Channel(topology, each, snr, users) for each in alphas), *layers)
        for snr, layers in chosen
    )


def channel(topology: str, alpha: float, stencil: str, snr_db: float, users: int) -> engine.Channel:
    return stencils.taps(topology, alpha, stencil).channel(snr_db, users=users)


def unused(stencil: str) -> list[str]:
    return [*stencils.unused(stencil), "against"] if stencil else []


def references(curves: tuple[Curve, ...], axis: str, size: int, lattice: str) -> Steps:
    x, entropy = curves[0].x, curves[0].channels[0].input_entropy
    yield [
        *(chart.axes(x_label="SNR (dB)" if axis == "snr" else "Interference α") for chart in (rates, close_up)),
        ceiling.points([x[0], x[-1]], [entropy] * 2),
        *(curve.gaussian.points(x, [_gaussian(each, size, lattice) for each in curve.channels]) for curve in curves),
    ]


def setting(channel: engine.Channel, axis: str, size: int, lattice: str) -> Steps:
    yield [
        marker.at(_place(channel, axis)),
        *numbers(interference=_interference(channel)),
        *numbers(snr_db=significant(channel.snr_db)),
        *numbers(entropy=significant(channel.input_entropy, 3)),
        *numbers(where="the infinite plane" if lattice == "plane" else f"{size} × {size}"),
        *numbers(gaussian=f"{_gaussian(channel, size, lattice):.4f}"),
    ]


def measuring(curves: tuple[Curve, ...], size: int, realisations: int, lattice: str, seed: int) -> Steps:
    channels = [each for curve in curves for each in curve.channels]
    rounds = engine.refine_rates(channels, size, realisations, seed, edge_corrected=lattice == "plane")
    has_bounds = lattice == "plane" and len(curves) == 1 and channels[0].users == 1
    bounds = np.full((4, len(channels)), np.nan)
    estimates: list[engine.RateEstimate] = []
    # One point's bounds follow each round of rates, so that both fill in together.
    for new_estimates, index in zip_longest(rounds, [None, *range(len(channels))] if has_bounds else []):
        estimates = new_estimates or estimates
        if index is not None:
            bounds[:, index] = astuple(engine.strip_bounds(channels[index], seed=seed))
        bits, errors = np.transpose([(each.bits, each.standard_error) for each in estimates]).reshape(
            2, len(curves), -1
        )
        done = sum(each.realisations for each in estimates)
        worst = "starting" if np.isnan(errors).any() else f"largest error bar ±{significant(errors.max(), 2)}"
        step = [progress(done, realisations * len(channels), worst)]
        step += numbers(unconverged=f"{sum(each.unconverged for each in estimates):,}", done=f"{done:,}")
        step += numbers(untrusted=f"{sum(each.untrusted for each in estimates):,}")
        for curve, values, error in zip(curves, bits, errors, strict=True):
            step += [_quotable(curve.measured, curve.x, values, error), curve.close.points(curve.x, 0 * values, error)]
        for layers, zero in ((BOUNDS, 0), (CLOSE_BOUNDS, bits[0])) if has_bounds else []:
            step += [layers[side].points(curves[0].x, bounds[side] - zero, bounds[2 + side]) for side in (0, 1)]
        yield step


def one_point(
    curves: tuple[Curve, ...], channel: engine.Channel, axis: str, size: int, realisations: int, lattice: str,
    seed: int,
) -> Steps:  # fmt: skip
    """The sentence quotes the chart, so the two cannot differ. A setting that no curve has gets a point of its own."""
    for curve in curves:
        if channel in curve.channels:
            yield [curve.measured.quote("sir", curve.channels.index(channel))]
            return
    for [estimate] in engine.refine_rates([channel], size, realisations, seed, edge_corrected=lattice == "plane"):
        point = _quotable(yours, [_place(channel, axis)], [estimate.bits], [estimate.standard_error])
        yield [point, yours.quote("sir", 0)]


def _quotable(layer: Estimates, x: Sequence[float], bits: Sequence[float], errors: Sequence[float]) -> Update:
    return layer.points(x, bits, errors, quotes=[with_error(*each, 4) for each in zip(bits, errors, strict=True)])


def _interference(channel: engine.Channel) -> str:
    return "your stencil" if channel.alpha is None else f"α = {true_minus(significant(channel.alpha))}"


def _place(channel: engine.Channel, axis: str) -> float:
    return channel.snr_db if axis == "snr" or channel.alpha is None else channel.alpha


def _gaussian(channel: engine.Channel, size: int, lattice: str) -> float:
    return engine.gaussian_rate(channel, None if lattice == "plane" else size)


def facts() -> dict[str, str]:
    plain, cells = engine.Channel(alpha=0, snr_db=0), engine.Channel("hex", 0.5, 0)
    return {
        "bpsk": f"{engine.bpsk_rate(0):.4f}",
        "awgn": f"{engine.gaussian_rate(plain):.1f}",
        "plane": f"{engine.gaussian_rate(cells):.4f}",
        "finite": f"{engine.gaussian_rate(cells, 30):.4f}",
        "two_users": f"{engine.Channel(users=2).input_entropy:g}",
        "three_levels": f"{np.log2(len(engine.Channel(users=2).levels)):.3f}",
    }


def code(channel: engine.Channel, size: int, realisations: int, lattice: str, seed: int) -> str:
    plane = lattice == "plane"
    return f"""import engine

channel = engine.{channel}
rate = engine.information_rate(channel, {size}, realisations={realisations}, seed={seed}, edge_corrected={plane})
print(f"{{rate.bits:.4f}} ± {{rate.standard_error:.4f}} bit")"""


LESSON = Lesson(
    __file__,
    Settings,
    demos={"main": Demo([rates], [close_up], progress=True, beside={"stencil": stencils.response})},
    streams=[references, setting, stencils.responding],
    studies=[measuring, one_point],
    derived=[axis, curves, channel, stencils.taps],
    unused=unused,
    warm_with=[{"users": users, "size": 4, "realisations": 2, "lattice": "finite"} for users in (2, 3)],
    code=code,
    facts=facts,
)
