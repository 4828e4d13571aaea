"""How often do neighbours agree?"""

import param

import engine
from lessons.kit import Demo, Lesson, Steps, controls, numbers, percent, timeline
from lessons.kit.charts import Chart, Line
from lessons.kit.pictures import MASK, Picture


class Settings(param.Parameterized):
    J = controls.coupling(0.3)
    sweeps = controls.sweeps(40, most=200)
    seed = controls.Seed()


mask = Picture("mask", "The mask", MASK, "{{agree}} of the pairs agree.")
curve = Line("curve", "pairs that agree")
chart = Chart("chart", "Agreement", "Sweep", "Share of pairs", [curve], y_span=(0.4, 1), by_frame=True)


def sampling(J: float, sweeps: int, seed: int) -> Steps:
    yield [timeline(sweeps + 1)]
    for masks in engine.stream_prior(engine.IsingPrior(J, 0), (48, 48), sweeps, seed):
        shares = engine.mask_statistics(masks).agreement
        yield [
            mask.frames(masks),
            curve.per_frame(shares),
            *numbers(agree=[percent(each) for each in shares]),
        ]


def facts() -> dict[str, str]:
    return {"pair": f"{engine.IsingPrior(0.5, 0).active_probability(1):.3f}"}


def code(J: float, sweeps: int, seed: int) -> str:
    return f"""import engine

masks = engine.sample_prior(engine.IsingPrior({J}, 0), (48, 48), {sweeps}, {seed})
print(f"{{100 * engine.mask_statistics(masks).agreement[-1]:.1f}} %")"""


LESSON = Lesson(
    __file__,
    Settings,
    demos={"main": Demo([mask], [chart], player=True)},
    streams=[sampling],
    facts=facts,
    code=code,
)
