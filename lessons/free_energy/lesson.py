"""From p(y) to the free energy, and how well GBP finds it."""

import math

import numpy as np
import param
from numpy.typing import NDArray

import engine
from lessons.kit import Demo, Lesson, Steps, controls, numbers, progress, stencils
from lessons.kit.charts import GREEN, GREY, ORANGE, Chart, Estimates, Line
from lessons.kit.draws import mean_and_error
from lessons.kit.formats import enough_digits, fixed, significant, true_minus

EXACT_SIZES = np.arange(4, 10)
SIZES = np.array([*EXACT_SIZES, 12, 16, 20, 25, 30])
ROUNDING = 1e-10  # In per cent. An error below this is the arithmetic's, not the method's.


class Settings(param.Parameterized):
    size = controls.size(8, 4, 30)
    alpha = controls.alpha()
    snr_db = controls.snr_db(0.0)
    realisations = controls.realisations(50, most=500)
    topology = controls.topology()
    stencil = stencils.Weights()
    seed = controls.Seed()


ERRORS = {
    "gbp3": Estimates("error_3", "3 × 3 windows"),
    "gbp4": Estimates("error_4", "4 × 4 windows", ORANGE, "dashed", "square"),
}
accuracy = Chart(
    "accuracy", "GBP's error in $F$", "Size N", "RMS error (%)", [*ERRORS.values()], (3.7, 9.3), log_y=True
)

mean = Estimates("mean", "mean, by GBP")
above = Line("above", "mean + deviation", GREY, "dashed")
below = Line("below", "mean − deviation", GREY, "dotted")
yours = Estimates("yours", "your lattice", GREEN, marker="diamond", size=14)
settling = Chart(
    "settling", "$F$ as the lattice grows", "Size N", "Free energy F (nats)", (above, below, mean, yours), (3, 31)
)


def one_lattice(taps: stencils.Taps, snr_db: float, size: int, seed: int) -> Steps:
    channel, sites = taps.channel(snr_db), size * size
    received = channel.transmit((size, size), seed).received
    result = engine.gbp(channel, received)
    free_energy = channel.free_energy(result.log_density, sites)
    log_z = -sites * free_energy
    decimals = enough_digits(lambda shown: fixed((math.log(2) - 1 / 2 + shown) / math.log(2)), [free_energy], 6)
    log_z_decimals = enough_digits(lambda shown: fixed(-shown / sites, decimals), [log_z], 3)
    check = "At this size the exact sum is out of reach."
    if engine.exact_is_feasible(channel, (size, size)):
        exact = channel.free_energy(engine.exact_inference(channel, received).log_density, sites)
        check = f"The exact sum gives F = {true_minus(fixed(exact, decimals))}."
    yield [
        yours.points(size, free_energy),
        *numbers(
            size=str(size),
            sites=str(sites),
            log_density=f"{result.log_density:z.3f}",
            log_z=fixed(log_z, log_z_decimals),
        ),
        *numbers(free_energy=fixed(free_energy, decimals), rate=f"{channel.rate_bits(result.log_density, sites):z.3f}"),
        *numbers(check=f"{result.doubt} {check}".strip()),
    ]


def many_lattices(taps: stencils.Taps, snr_db: float, realisations: int, seed: int) -> Steps:
    channel = taps.channel(snr_db)
    sizes = {"gbp3": SIZES, "gbp4": EXACT_SIZES, "exact": EXACT_SIZES}
    values = {method: np.empty((realisations, len(each))) for method, each in sizes.items()}
    unconverged = untrusted = 0
    for count in range(1, realisations + 1):
        for method, each in sizes.items():
            for column, size in enumerate(each):
                sample = engine.sample_free_energies(channel, int(size), range(count - 1, count), seed, method)
                values[method][count - 1, column] = sample.values[0]
                unconverged += not sample.converged[0]
                untrusted += not sample.trusted[0]
            yield []
        seen = {method: table[:count] for method, table in values.items()}
        errors = {method: _rms_percent(seen[method][:, : len(EXACT_SIZES)], seen["exact"]) for method in ERRORS}
        is_exact = np.isnan(errors["gbp3"][0]).all()
        centre, error = mean_and_error(seen["gbp3"])
        deviation = error * math.sqrt(count)
        yield [
            *(ERRORS[method].points(EXACT_SIZES, *each) for method, each in errors.items()),
            accuracy.axes(y_span=(1e-6, 1e-2) if is_exact else (None, None)),
            accuracy.note("GBP is exact here, so there is no error to plot." if is_exact else ""),
            mean.points(SIZES, centre, error),
            above.points(SIZES, centre + deviation),
            below.points(SIZES, centre - deviation),
            progress(count, realisations, f"{count} of {realisations}"),
            *numbers(unconverged=f"{unconverged:,}", untrusted=f"{untrusted:,}"),
            # The text waits for the points, and they for their error bars.
            *(numbers(**{method: _worded(rms[-1]) for method, (rms, _) in errors.items()}) if count > 1 else []),
        ]


def _rms_percent(
    approximate: NDArray[np.float64], exact: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The RMS error over the RMS value, which stays finite where F passes through zero."""
    mean_square, error = mean_and_error((100 * (approximate - exact)) ** 2 / np.mean(exact**2, axis=0))
    rms = np.sqrt(np.where(mean_square > ROUNDING**2, mean_square, np.nan))
    return rms, error / (2 * rms)


def _worded(rms: float) -> str:
    return "nil" if np.isnan(rms) else f"{significant(rms, 2)}\N{NO-BREAK SPACE}%"


def facts() -> dict[str, str]:
    # At 0 dB, one site with F = 0.2 has this ln p(y).
    channel = engine.Channel(snr_db=0)
    log_density = channel.free_energy(0.0, 1) - 0.2
    bits = channel.rate_bits(log_density, 1)
    return {"answer": f"{bits:.3f}", "answer_in_nats": f"{bits * math.log(2):.3f}"}


def code(taps: stencils.Taps, snr_db: float, size: int, seed: int) -> str:
    return f"""import engine

channel = engine.Channel({taps.arguments}, snr_db={snr_db})
received = channel.transmit(({size}, {size}), seed={seed}).received
log_density = engine.gbp(channel, received).log_density
print(f"{{channel.free_energy(log_density, {size * size}):.6f}} nats of free energy")
print(f"{{channel.rate_bits(log_density, {size * size}):.3f}} bit")"""


LESSON = Lesson(
    __file__,
    Settings,
    demos={"main": Demo([accuracy, settling], progress=True, beside={"stencil": stencils.response})},
    streams=[one_lattice, stencils.responding],
    derived=[stencils.taps],
    unused=stencils.unused,
    studies=[many_lattices],
    code=code,
    facts=facts,
)
