"""Belief propagation fuses noisy evidence into a region."""

import numpy as np
import param
from numpy.typing import NDArray

import engine
from lessons.kit import Demo, Lesson, Refusal, Steps, Update, controls, numbers, percent, term, timeline
from lessons.kit.charts import GREEN, GREY, Chart, Line
from lessons.kit.formats import fixed, probability, significant
from lessons.kit.painting import Painting, painted_mask
from lessons.kit.pictures import MASK, PROBABILITY, Picture

PRIOR_SWEEPS = 80  # As in the first lesson.
SMALLEST_CHANGE = 1e-7
DECIMALS = 4  # Of the terms of a belief: one more than it has itself.
SIDES = ("above", "left", "right", "below")


class Settings(param.Parameterized):
    snr_db = controls.snr_db(0.0)
    J = controls.coupling(0.6)
    h = controls.field(0.0)
    sweeps = controls.sweeps(8, most=200)
    n1 = controls.rows()
    n2 = controls.columns()
    fraction = controls.fraction()
    region = controls.menu("Region", controls.REGIONS | {"Draw from the prior": "prior", "Paint my own": "painted"})
    painting = Painting(label="Drag on the truth to paint or erase")
    method = controls.menu("Method", {"Loopy BP": "bp", "Mean field": "mean-field", "Exact (small panels)": "exact"})
    antenna = controls.Cell(label="Picked antenna", doc="Click a picture, or type a row and a column.")
    seed = controls.Seed()


truth_picture = Picture(
    "truth", "Truth", MASK, "The region covers {{area}} of the panel.", picks="antenna", paints="painting"
)
evidence = Picture("evidence", "Evidence alone", PROBABILITY, "{{raw}} of the antennas are wrong.", picks="antenna")
belief = Picture(
    "belief",
    "Belief, {{method}}",
    PROBABILITY,
    "{{wrong}} of the antennas are wrong.",
    crosses_mean="wrong",
    picks="antenna",
)

wrong = Line("wrong", "{{iterated}}")
exact_wrong = Line("exact_wrong", "exact posterior", GREEN, "dashed")
errors = Chart("errors", "Errors", "Sweep", "Wrong antennas (%)", (wrong, exact_wrong), y_span=(0, None), by_frame=True)

change = Line("change", "{{iterated}}")
settled = Line("settled", "converged below this", GREY, "dotted")
convergence = Chart(
    "convergence",
    "Convergence",
    "Sweep",
    "Largest change of a belief",
    (change, settled),
    y_span=(None, 1),
    log_y=True,
    by_frame=True,
)


def true_mask(
    n1: int, n2: int, region: str, fraction: float, painting: str, prior: engine.IsingPrior, seed: int
) -> NDArray[np.uint8]:
    if region == "painted":
        return painted_mask(painting, (n1, n2))
    if region == "prior":
        return engine.sample_prior(prior, (n1, n2), PRIOR_SWEEPS, seed)[-1]
    return engine.make_region(region, (n1, n2), fraction, seed)


def inference(
    n1: int, n2: int, region: str, fraction: float, painting: str, snr_db: float, J: float, h: float,
    sweeps: int, method: str, antenna: str, seed: int,
) -> Steps:  # fmt: skip
    prior, snr = engine.IsingPrior(J, h), engine.from_db(snr_db)
    truth = true_mask(n1, n2, region, fraction, painting, prior, seed).astype(bool)
    llr = engine.antenna_llr(engine.draw_energies(truth, snr, seed), snr)
    alone = prior.active_probability(0, llr)
    picked = _picked(antenna, n1, n2)
    local_field = round(h + float(fixed(llr[picked])) / 2, DECIMALS)
    exact = engine.exact_mask_posterior(prior, llr).probabilities if min(n1, n2) <= engine.EXACT_SIDE else None
    shows_exact = method == "exact" and exact is not None
    solver, name = ("mean-field", "mean field") if method == "mean-field" else ("bp", "loopy BP")

    step = [
        timeline(sweeps + 1),
        truth_picture.frames(truth),
        evidence.frames(alone),
        evidence.outline(*picked),
        belief.outline(*picked),
        settled.points([0, sweeps], [engine.BELIEF_TOLERANCE] * 2),
        *numbers(area=percent(truth.mean()), raw=percent(np.mean((alone > 0.5) != truth))),
        *numbers(method="exact" if shows_exact else name, iterated=name),
        *numbers(row=str(picked[0] + 1), column=str(picked[1] + 1), h=significant(h), llr=term(llr[picked])),
        *numbers(local_field=fixed(local_field, DECIMALS), exact_there=_exact_there(exact, picked)),
    ]
    if exact is not None:
        step.append(exact_wrong.points([0, sweeps], [100 * np.mean((exact > 0.5) != truth)] * 2))
        step += _shown(exact[None], truth) if shows_exact else []

    has_moved = False
    for chunk in engine.stream_inference(prior, llr, sweeps, solver, watch=picked):
        beliefs = chunk.probabilities
        assert chunk.messages is not None
        step += [
            *([] if shows_exact else _shown(beliefs, truth)),
            wrong.per_frame(100 * _share_wrong((beliefs > 0.5) != truth)),
            change.per_frame(np.where(chunk.changes > SMALLEST_CHANGE, chunk.changes, np.nan)),
            *_equation(local_field, chunk.messages),
        ]
        has_moved |= bool(np.any(chunk.changes > SMALLEST_CHANGE))
        yield step
        step = []

    verdict = f"By sweep {sweeps}, {name} has {'converged' if chunk.converged else 'not yet converged'}."
    if exact is not None:
        difference = round(np.abs(beliefs[-1] - exact).max(), 12)  # Less than that is the arithmetic's.
        verdict += f" Its largest difference from the exact posterior is {significant(difference, 2)}."
    yield [*numbers(verdict=verdict), convergence.note("" if has_moved else "No sweep changes any belief.")]
    if method == "exact" and exact is None:
        raise Refusal(f"The exact posterior needs N₁ or N₂ to be at most {engine.EXACT_SIDE}. This is loopy BP.")


def _equation(local_field: float, messages: NDArray[np.float64]) -> list[Update]:
    """Worked from the printed terms, as on paper, so that it adds up and keeps its width from frame to frame."""
    messages = messages.round(DECIMALS)
    totals = messages.sum(axis=1)
    return numbers(
        **{side: [term(each, DECIMALS) for each in column] for side, column in zip(SIDES, messages.T, strict=True)},
        total=[fixed(each, DECIMALS) for each in totals],
        belief=[probability(2 * (local_field + each)) for each in totals],
    )


def _exact_there(exact: NDArray[np.float64] | None, picked: tuple[int, int]) -> str:
    if exact is None:
        return ""
    chance = fixed(exact[picked])
    worded = {"0.000": "below 0.001", "1.000": "above 0.999"}.get(chance, chance)
    return f"The exact posterior there is {worded}."


def _picked(antenna: str, n1: int, n2: int) -> tuple[int, int]:
    row, column = map(int, antenna.split(",")) if antenna else (n1 // 2 + 1, n2 // 2 + 1)
    return min(row, n1) - 1, min(column, n2) - 1


def _share_wrong(mistakes: NDArray[np.bool_]) -> NDArray[np.float64]:
    return np.array([np.count_nonzero(frame) / frame.size for frame in mistakes])


def _shown(beliefs: NDArray[np.float64], truth: NDArray[np.bool_]) -> list[Update]:
    mistakes = (beliefs > 0.5) != truth
    shares = [percent(share) for share in _share_wrong(mistakes)]
    return [belief.frames(beliefs), belief.crosses(mistakes), *numbers(wrong=shares)]


def unused(region: str) -> list[str]:
    return {"painted": ["fraction"], "prior": ["fraction", "painting"]}.get(region, ["painting"])


def facts() -> dict[str, str]:
    # A chain of two: the first antenna's field is 1, and the second one's is 0.
    def message(method: str) -> str:
        result = engine.infer_mask(engine.IsingPrior(0.6, 0), [[2.0, 0.0]], 1, method, watch=(0, 1))
        assert result.messages is not None
        return f"{result.messages[-1].sum():.3f}"

    return {"answer": message("bp"), "mean_field_answer": message("mean-field"), "exact_side": str(engine.EXACT_SIDE)}


def code(
    n1: int, n2: int, region: str, fraction: float, painting: str, snr_db: float, J: float, h: float,
    sweeps: int, method: str, seed: int,
) -> str:  # fmt: skip
    imports, truth = "import engine", f'engine.make_region("{region}", ({n1}, {n2}), {fraction}, seed={seed})'
    if region == "prior":
        truth = f"engine.sample_prior(prior, ({n1}, {n2}), {PRIOR_SWEEPS}, seed={seed})[-1]"
    if region == "painted":
        imports, truth = (
            f"{imports}\nfrom lessons.kit.painting import painted_mask",
            f'painted_mask("{painting}", ({n1}, {n2}))',
        )
    solver = "bp" if method == "exact" else method
    result = f'engine.infer_mask(prior, llr, sweeps={sweeps}, method="{solver}").probabilities[-1]'
    if method == "exact" and min(n1, n2) <= engine.EXACT_SIDE:
        result = "engine.exact_mask_posterior(prior, llr).probabilities"
    return f"""{imports}

prior, snr = engine.IsingPrior(coupling={J}, field={h}), engine.from_db({snr_db})
truth = {truth}
llr = engine.antenna_llr(engine.draw_energies(truth, snr, seed={seed}), snr)
belief = {result}
print(f"{{100 * ((belief > 0.5) != truth).mean():.3f}} % wrong")"""


LESSON = Lesson(
    __file__,
    Settings,
    demos={"main": Demo([truth_picture, evidence, belief], [errors, convergence], player=True)},
    streams=[inference],
    code=code,
    facts=facts,
    unused=unused,
    warm_with=[{"n1": 4}],
)
