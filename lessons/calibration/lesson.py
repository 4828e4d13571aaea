"""Learning J and h from masks: collect, fit, check and track."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import param

import engine
from lessons.calibration import figures
from lessons.calibration.traces import Masks, Trace, contact_sheet, read_trace, share_and_diameter
from lessons.kit import Demo, Lesson, Refusal, Steps, controls, numbers
from lessons.kit.draws import draw_count, draw_seed, mean_and_error
from lessons.kit.formats import with_error

DRIFT_MASKS, DRIFT_SHAPE = 300, (32, 32)
MOST_TRACK_POINTS = 600
SAMPLE_PRIOR = engine.IsingPrior(0.35, -0.02)


class Settings(param.Parameterized):
    masks = param.Integer(40, bounds=(1, 300), label="Masks", doc="How many masks have been collected.")
    J = controls.coupling(0.35, label="True coupling J")
    h = controls.field(-0.02, label="True field h")
    n1 = controls.rows()
    n2 = controls.columns()
    seed = controls.Seed()
    upload = controls.Upload(read_trace, engine.UPLOAD_LIMIT, label="Or fit your own masks")
    memory = param.Integer(20, bounds=(1, 200), label="Memory (masks)", doc="The time constant of the running mean.")
    drift = param.Number(
        -0.15,
        bounds=(-0.3, 0.3),
        step=0.01,
        label="Drift of J",
        doc="How far J moves over the trace. h moves by a third of that.",
    )


def _simulate(prior: engine.IsingPrior, shape: tuple[int, int], seed: int, number: int) -> Masks:
    return engine.draw_masks(prior, shape, 1, draw_seed(seed, number))


def _growing_trace(prior: engine.IsingPrior, shape: tuple[int, int], masks: int, seed: int) -> Iterator[Trace | None]:
    """The trace each time that it has grown tenfold, and at the end; None for each mask between."""
    stacks = []
    for count in range(1, masks + 1):
        stacks.append(_simulate(prior, shape, seed, count))
        is_due = count == masks or (count in (1, 10, 100) and masks * shape[0] * shape[1] > 50_000)
        yield Trace.of([np.concatenate(stacks)], "simulated") if is_due else None


def fitting(masks: int, J: float, h: float, n1: int, n2: int, seed: int, upload: Trace | None) -> Steps:
    hidden = None if upload else engine.IsingPrior(J, h)
    for trace in _growing_trace(hidden, (n1, n2), masks, seed) if hidden else [upload]:
        if trace is None:
            yield []
            continue
        try:
            fit = engine.fit_counts(trace.counts)
        except ValueError as objection:
            if len(trace.counts) < masks:
                continue  # More masks may give a fit.
            raise Refusal(f"No fit: {objection}.") from None
        yield figures.show_fit(trace, fit, hidden)
    assert trace
    yield from _check(trace, fit.prior, seed)


def _check(trace: Trace, fitted: engine.IsingPrior, seed: int) -> Steps:
    drawn = []
    for number in range(draw_count(30_000, trace.shape, 9, 100)):
        drawn.append(_simulate(fitted, trace.shape, seed, 500 + number)[0])
        yield []
    step = [figures.data_sheet.frames(trace.sheet), figures.model_sheet.frames(contact_sheet(drawn))]
    for source, statistics in (("data", trace.statistics), ("model", share_and_diameter(np.array(drawn)))):
        for name, mean, error in zip(("share", "diameter"), *mean_and_error(statistics), strict=True):
            step += numbers(**{f"{source}_{name}": with_error(mean, error, 2)})
    yield step


def tracking(J: float, h: float, drift: float, memory: int, seed: int, upload: Trace | None) -> Steps:
    step = []
    if upload:
        counts = upload.counts
    else:
        # Steady, then a ramp, then steady again.
        shift = drift * np.interp(np.arange(DRIFT_MASKS), [DRIFT_MASKS / 3, DRIFT_MASKS / 2], [0, 1])
        truth = np.column_stack([np.maximum(J + shift, 0), h + shift / 3])
        stacks = [
            _simulate(engine.IsingPrior(*pair), DRIFT_SHAPE, seed, number) for number, pair in enumerate(truth, 1)
        ]
        counts = engine.count_patterns(np.concatenate(stacks))
        step += [
            line.points(np.arange(DRIFT_MASKS) + 1, values)
            for line, values in zip(figures.DRIFTING, truth.T, strict=True)
        ]
    shown = np.arange(0, len(counts), 1 + len(counts) // MOST_TRACK_POINTS)
    track = engine.track_prior(counts, memory)[shown]
    if np.isnan(track).all():
        step.append(figures.tracker.note("These masks are too uniform for a finite fit."))
    yield step + [line.points(shown + 1, values) for line, values in zip(figures.TRACKED, track.T, strict=True)]


def unused(upload: Trace | None) -> list[str]:
    return ["masks", "J", "h", "n1", "n2", "drift"] if upload else []


def sample_file(form: str) -> bytes:
    masks = engine.draw_masks(SAMPLE_PRIOR, (48, 64), 100, seed=1)
    return engine.write_masks(masks if form in ("npz", "mat") else masks[0], form)


def measured_discs() -> bytes:
    """Discs as a noisy detector would find them: not draws from any Ising prior."""
    discs = np.array([engine.make_region("disc", (32, 32), 0.3, seed) for seed in range(60)])
    return engine.write_masks(discs ^ (np.random.default_rng(1).random(discs.shape) < 0.02), "npz")


def facts() -> dict[str, str]:
    # Antennas with a neighbour sum of 0 are active half of the time, and those with a sum of 2 nine times in ten.
    counts = np.zeros((2, 9))
    counts[:, 4], counts[:, 6] = (50, 50), (10, 90)
    coupling = engine.fit_counts(counts).prior.coupling
    return {
        "answer": f"{coupling:.3f}",
        "twice": f"{2 * coupling:.3f}",
        "four_times": f"{4 * coupling:.3f}",
        "sample_J": f"{SAMPLE_PRIOR.coupling:g}",
        "sample_h": f"{SAMPLE_PRIOR.field:g}",
        "limit": f"{engine.UPLOAD_LIMIT // 2**20} MiB",
    }


def code(masks: int, J: float, h: float, n1: int, n2: int, seed: int, upload: Trace | None) -> str:
    source = f"""hidden = engine.IsingPrior(coupling={J}, field={h})
masks = [engine.draw_masks(hidden, ({n1}, {n2}), 1, seed={draw_seed(seed, 0)} + k) for k in range(1, {masks + 1})]"""
    if upload:
        source = """with open("masks.npz", "rb") as file:  # Put your file's name here.
    masks = engine.read_masks([(file.name, file.read())])"""
    return f"""import engine

{source}
fit = engine.fit_prior(masks)
print(f"{{fit.prior.coupling:.4f}} ± {{fit.standard_errors.coupling:.4f}} for J")
print(f"{{fit.prior.field:.4f}} ± {{fit.standard_errors.field:.4f}} for h")"""


LESSON = Lesson(
    __file__,
    Settings,
    demos={
        "main": Demo([figures.sheet, figures.landscape], figures.TIGHTENING),
        "check": Demo([figures.data_sheet, figures.model_sheet]),
        "tracking": Demo([figures.tracker], controls=["memory", "drift"]),
    },
    streams=[fitting],
    studies=[tracking],
    code=code,
    facts=facts,
    unused=unused,
    reported=["trace", "fit_J", "fit_h"],
    files={f"sample.{form}": partial(sample_file, form) for form in ("npz", "mat", "csv", "png")}
    | {"discs.npz": measured_discs},
)
