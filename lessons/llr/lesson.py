"""One antenna's evidence, and what its neighbours add."""

import math

import numpy as np
import param

import engine
from lessons.kit import Demo, Lesson, Steps, controls, numbers, term
from lessons.kit.charts import GREY, ORANGE, Chart, Dots, Line, Rule
from lessons.kit.formats import bracketed, enough_digits, fixed, probability, significant

HIGHEST_ENERGY = 20


class Settings(param.Parameterized):
    T = param.Number(
        6.2, bounds=(0, HIGHEST_ENERGY), step=0.1, label="Energy T", doc="The observed energy, over the noise power."
    )
    snr_db = controls.snr_db(4.7712)  # ρ = 3, to five digits.
    h = controls.field(0.0)
    model = controls.menu("Signal", {"Rayleigh fading": "rayleigh", "Fixed amplitude": "fixed"})
    J = controls.coupling(0.6)
    neighbours = controls.Neighbours("1110", label="Click a neighbour to flip it")


hidden = Line("hidden", "hidden antenna", GREY, "dashed")
visible = Line("visible", "active antenna")
observed = Rule("observed", "observed $T$", ORANGE)
heights = Dots("heights", "", ORANGE)
densities = Chart(
    "densities",
    "How likely each energy is",
    "Energy T",
    "Probability density",
    (hidden, visible, observed, heights),
    y_span=(-0.02, 1.02),
)

alone = Line("alone", "alone")
here = Dots("here", "this antenna", ORANGE, size=11)
posterior = Chart(
    "posterior", "The chance of being active", "Energy T", "Probability", (alone, here), y_span=(-0.04, 1.04)
)

without = Line("without", "alone", GREY, "dashed")
helped = Line("helped", "with these neighbours")
both = Dots("both", "this antenna", ORANGE, size=11)
shifted = Chart(
    "shifted", "Neighbours shift the curve", "Energy T", "Probability", (without, helped, both), y_span=(-0.04, 1.04)
)


def _energies(T: float) -> np.ndarray:
    return np.linspace(0, 12 if T <= 12 else HIGHEST_ENERGY, 121)


def _llr_decimals(llr: float, prior_log_odds: float) -> int:
    """As many as a reader needs to arrive at the printed probability."""
    return enough_digits(lambda shown: probability(shown + prior_log_odds), [llr], 3)


def one_antenna(T: float, snr_db: float, h: float, model: str) -> Steps:
    snr, energies, prior = engine.from_db(snr_db), _energies(T), engine.IsingPrior(0, h)
    llr = engine.antenna_llr(T, snr, model)
    if_hidden, if_visible = engine.energy_density(T, [0, snr], model)
    chance = prior.active_probability(0, llr)
    decimals = _llr_decimals(llr, 2 * h)
    digits = enough_digits(lambda a, b: fixed(math.log(a / b), decimals), [if_visible, if_hidden], 3, "g")
    yield [
        hidden.points(energies, engine.energy_density(energies, 0)),
        visible.points(energies, engine.energy_density(energies, snr, model)),
        observed.at(T),
        heights.points([T, T], [if_hidden, if_visible]),
        alone.points(energies, prior.active_probability(0, engine.antenna_llr(energies, snr, model))),
        here.points(T, chance),
        *numbers(T=significant(T), h=bracketed(significant(h))),
        *numbers(if_hidden=significant(if_hidden, digits), if_visible=significant(if_visible, digits)),
        *numbers(llr=fixed(llr, decimals), chance=probability(llr + 2 * h)),
    ]


def rayleigh_steps(T: float, snr_db: float, h: float) -> Steps:
    snr = engine.from_db(snr_db)

    def parts(rho: float) -> list[float]:
        return [rho / (1 + rho) * T, math.log1p(rho)]

    # From the result backwards: each number gets the digits that the next step needs.
    llr = engine.antenna_llr(T, snr)
    llr_decimals = _llr_decimals(llr, 2 * h)
    decimals = enough_digits(lambda gain, offset: fixed(gain - offset, llr_decimals), parts(snr), llr_decimals)
    digits = enough_digits(lambda rho: [fixed(part, decimals) for part in parts(rho)], [snr], 3, "g")
    gain, offset = (fixed(part, decimals) for part in parts(snr))
    yield numbers(rho=significant(snr, digits), gain=gain, offset=offset, rayleigh_llr=fixed(llr, llr_decimals))


def with_neighbours(T: float, snr_db: float, h: float, model: str, J: float, neighbours: str) -> Steps:
    snr, energies, prior = engine.from_db(snr_db), _energies(T), engine.IsingPrior(J, h)
    total = controls.neighbour_sum(neighbours)
    llr, llrs = engine.antenna_llr(T, snr, model), engine.antenna_llr(energies, snr, model)
    before, after = prior.active_probability([0, total], llr)
    votes = 2 * h + 2 * J * total
    yield [
        without.points(energies, prior.active_probability(0, llrs)),
        helped.points(energies, prior.active_probability(total, llrs)),
        both.points([T, T], [before, after]),
        *numbers(J=significant(J), sum=term(total, 0)),
        *numbers(own_llr=fixed(llr, _llr_decimals(llr, votes)), together=probability(llr + votes)),
    ]


def facts() -> dict[str, str]:
    chance = engine.IsingPrior(0, 0).active_probability
    strong, weak, silent = engine.antenna_llr([6.2, 0.5, 0], 3.0)
    answer, offset = engine.antenna_llr([4, 0], 1.0)
    return {
        "strong": f"{strong:.3f}",
        "strong_chance": f"{chance(0, strong):.3f}",
        "weak": f"{weak:.3f}",
        "weak_chance": f"{chance(0, weak):.3f}",
        "floor": f"{chance(0, silent):.2f}",
        "answer": f"{answer:.3f}",
        "no_offset": f"{answer - offset:.3f}",
        "answer_as_chance": f"{chance(0, answer):.3f}",
    }


def code(T: float, snr_db: float, h: float, model: str, J: float, neighbours: str) -> str:
    return f"""import engine

llr = engine.antenna_llr({T}, snr=engine.from_db({snr_db}), model="{model}")
prior = engine.IsingPrior(coupling={J}, field={h})
print(f"{{prior.active_probability(0, llr):.3f}} alone")
print(f"{{prior.active_probability({controls.neighbour_sum(neighbours)}, llr):.3f}} with its neighbours")"""


LESSON = Lesson(
    __file__,
    Settings,
    demos={"main": Demo([densities, posterior]), "neighbours": Demo([shifted], controls=["J", "neighbours"])},
    streams=[one_antenna, rayleigh_steps, with_neighbours],
    code=code,
    facts=facts,
)
