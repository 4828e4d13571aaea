"""The Ising prior as a channel's input: smoother patterns come through better, and say less."""

from collections.abc import Sequence

import numpy as np
import param

import engine
from lessons.kit import Demo, Lesson, Steps, Update, controls, numbers, percent, progress, stencils
from lessons.kit.charts import BLUE, GREEN, GREY, ORANGE, PINK, Chart, Estimates, Line, Rule, Shapes
from lessons.kit.formats import fixed, significant, true_minus, with_error
from lessons.kit.pictures import TWO_TONES, Picture, Scale
from lessons.kit.stencils import Taps
from lessons.shaping import search, spectra

STRONGEST = 0.5
COUPLINGS = (-0.5, -0.45, -0.4, -0.3, -0.2, -0.1, 0, 0.1, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5)
SNRS = tuple(range(-16, 9, 4))
SPECTRUM_DRAWS = 8


class Settings(param.Parameterized):
    J = param.Number(
        0.2,
        bounds=(-STRONGEST, STRONGEST),
        step=0.01,
        label="Coupling J",
        doc="How strongly neighbouring symbols prefer to agree. Below 0 they prefer to differ.",
    )
    snr_db = controls.snr_db(-6.0)
    seed = controls.Seed()
    topology = controls.menu("Topology", {"Square (ISI)": "isi", "Hexagonal": "hex"}, "Who interferes with whom.")
    alpha = controls.alpha()
    stencil = stencils.Weights()
    realisations = controls.realisations(120, most=1000)


sent = Picture(
    "sent", "What is sent", Scale(0, 1, ("−1", "+1"), TWO_TONES, binary=True), "{{agree}} of the neighbours agree."
)

power = Line("power", "power sent")
gain = Shapes("gain", "channel's gain", ORANGE)
flat = Line("flat", "fair coins", GREY, "dashed")
spectrum = Chart(
    "spectrum",
    "Where the power goes",
    "Smooth waves → rough (%)",
    "× the average",
    (gain, flat, power),
    x_span=(0, 100),
    y_span=(0, None),
)

curve = Estimates("curve", "rate", size=5)
sir = Line("sir", "fair coins", GREY, "dashed")
entropy = Line("entropy", "entropy", GREEN, "dotted")
marker = Rule("marker", "your J", PINK, "dotted")
yours = Estimates("yours", "", PINK, marker="diamond", size=12)
rates = Chart(
    "rates", "Information rate", "Coupling J", "Bits per symbol", (curve, sir, entropy, marker, yours), y_span=(0, None)
)

gap = Shapes("gap", "the capacity is in here", PINK)
ceiling = Line("ceiling", "water-filling, or 1 bit", ORANGE)
best = Estimates("best", "best rate found", BLUE)
gaussian = Line("gaussian", "Gaussian rate", GREEN, "dashed")
plain = Estimates("plain", "SIR", GREY, "dotted", "square", 5)
bracket = Chart(
    "bracket",
    "Where the capacity lies",
    "SNR (dB)",
    "Bits per symbol",
    (gap, ceiling, gaussian, plain, best),
    x_span=(SNRS[0] - 0.5, SNRS[-1] + 0.5),
    y_span=(0, 1.05),
)


def sending(taps: Taps, J: float, seed: int) -> Steps:
    channel = search.shaped(taps, 0, J)
    masks = engine.draw_masks(engine.IsingPrior(J, 0), (spectra.SIDE,) * 2, SPECTRUM_DRAWS, seed)
    powers, gains = spectra.input_powers(2.0 * masks - 1), spectra.channel_gains(channel)
    bands = spectra.in_bands(gains) / gains.mean()
    yield [
        sent.still(masks[0]),
        power.points(spectra.MIDDLES, spectra.in_bands(powers)),
        gain.points([0, 0, *spectra.MIDDLES, 100, 100], [0, bands[0], *bands, bands[-1], 0]),
        flat.points([0, 100], [1, 1]),
        marker.at(J),
        *numbers(J=significant(J), agree=percent(engine.mask_statistics(masks).agreement.mean(), 0)),
        *numbers(boost=fixed(np.average(powers, weights=gains), 1), entropy=fixed(channel.input_entropy, 2)),
    ]


def entropies() -> Steps:
    couplings = np.linspace(-STRONGEST, STRONGEST, 101)
    yield [entropy.points(couplings, [search.shaped(Taps(), 0, each).input_entropy for each in couplings])]


def ceilings(taps: Taps) -> Steps:
    snrs = _finely(SNRS)
    yield [
        ceiling.points(snrs, [_ceiling(taps.channel(each)) for each in snrs]),
        gaussian.points(snrs, [engine.gaussian_rate(taps.channel(each)) for each in snrs]),
    ]


def limits(taps: Taps, snr_db: float) -> Steps:
    channel = taps.channel(snr_db)
    most = _ceiling(channel)
    yield [
        rates.axes(y_span=(0, 1.1 * most)),  # In strong noise, an axis up to the entropy would flatten the curve.
        *numbers(snr_db=significant(snr_db), ceiling=fixed(most, 4), gaussian=fixed(engine.gaussian_rate(channel), 4)),
    ]


def measuring(taps: Taps, snr_db: float, realisations: int, seed: int) -> Steps:
    for estimates in search.plane_rates(taps, snr_db, COUPLINGS, realisations, seed):
        done, worst = sum(each.realisations for each in estimates), np.max([each.standard_error for each in estimates])
        status = "starting" if np.isnan(worst) else f"largest error bar ±{significant(worst, 2)}"
        yield [
            _drawn(curve, COUPLINGS, estimates),
            curve.quote("sir", COUPLINGS.index(0)),
            sir.points([-STRONGEST, STRONGEST], [estimates[COUPLINGS.index(0)].bits] * 2),
            progress(done, realisations * len(COUPLINGS), status),
            *numbers(doubt=_doubt(estimates)),
        ]


def one_point(taps: Taps, J: float, snr_db: float, realisations: int, seed: int) -> Steps:
    for estimates in search.plane_rates(taps, snr_db, [J], realisations, seed):
        yield [_drawn(yours, [J], estimates), yours.quote("rate", 0)]


def bracketing(taps: Taps, realisations: int, seed: int) -> Steps:
    unshaped: dict[int, engine.RateEstimate] = {}
    shaped: dict[int, engine.RateEstimate] = {}
    for snr_db in SNRS:
        for trials in search.trials(taps, snr_db, realisations, seed):
            coupling = search.best_coupling(trials)
            yield numbers(searching=f"Searching at {true_minus(str(snr_db))} dB…")
        for pair in search.plane_rates(taps, snr_db, [0, coupling], realisations, seed):
            unshaped[snr_db], shaped[snr_db] = pair
            yield [_drawn(plain, [*unshaped], [*unshaped.values()]), _drawn(best, [*shaped], [*shaped.values()])]
        yield [_gap(taps, [*shaped], [*shaped.values()])]
    yield numbers(searching=_doubt([*unshaped.values(), *shaped.values()]))


def _gap(taps: Taps, snrs: Sequence[int], found: Sequence[engine.RateEstimate]) -> Update:
    back = _finely(snrs)[::-1]
    return gap.points([*snrs, *back], [each.bits for each in found] + [_ceiling(taps.channel(each)) for each in back])


def _finely(snrs: Sequence[int]) -> list[float]:
    return [half / 2 for half in range(2 * snrs[0], 2 * snrs[-1] + 1)]


def _ceiling(channel: engine.Channel) -> float:
    return min(engine.water_filling_rate(channel), 1)


def _drawn(layer: Estimates, x: Sequence[float], estimates: Sequence[engine.RateEstimate]) -> Update:
    bits, errors = [each.bits for each in estimates], [each.standard_error for each in estimates]
    return layer.points(x, bits, errors, quotes=[with_error(*each, 4) for each in zip(bits, errors, strict=True)])


def _doubt(estimates: Sequence[engine.RateEstimate]) -> str:
    doubted, done = sum(each.untrusted for each in estimates), sum(each.realisations for each in estimates)
    return f"Take care: GBP is in doubt on {doubted:,} of these {done:,} lattices." if doubted else ""


def facts() -> dict[str, str]:
    agree, asked = engine.IsingPrior(0.5, 0).active_probability(1), 0.9
    return {
        "critical": fixed(engine.CRITICAL_COUPLING, 2),
        "example_agree": fixed(agree, 2),
        "example_power": fixed(4 * agree, 1),
        "example_entropy": fixed(engine.Alphabet([-1, 1], [1 - agree, agree]).entropy, 2),
        "answer": significant(4 * asked, 3),
        "unsquared": significant(2 * asked, 3),
    }


def code(taps: Taps, J: float, snr_db: float, realisations: int, seed: int) -> str:
    return f"""import engine

channel = engine.Channel({taps.arguments}, snr_db={snr_db}, inputs=engine.IsingPrior({J}, 0))
rate = engine.information_rate(channel, {search.SIZE}, realisations={realisations}, seed={seed}, edge_corrected=True)
print(f"rate {{rate.bits:.4f}} ± {{rate.standard_error:.4f}} bit")
print(f"ceiling {{min(engine.water_filling_rate(channel), 1):.4f}} bit")"""


LESSON = Lesson(
    __file__,
    Settings,
    demos={
        "main": Demo([sent, rates], [spectrum], progress=True),
        "capacity": Demo([bracket], controls=["topology", "alpha", "stencil", "realisations"]),
    },
    streams=[sending, entropies, limits, ceilings],
    studies=[measuring, one_point, bracketing],
    derived=[stencils.taps],
    unused=stencils.unused,
    code=code,
    facts=facts,
)
