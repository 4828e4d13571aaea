"""The front page's picture: belief propagation finds a region in noise."""

import param

import engine
from lessons.kit import Demo, Lesson, Steps, controls, numbers, percent, timeline
from lessons.kit.pictures import PROBABILITY, Picture

SHAPE = (64, 64)
SWEEPS = 24


class Settings(param.Parameterized):
    J = controls.coupling(0.6)
    snr_db = controls.snr_db(2.0)
    seed = controls.Seed()


evidence = Picture("evidence", "Each antenna alone", PROBABILITY, "Noise, in which {{raw}} of the antennas are wrong.")
belief = Picture("belief", "After asking its neighbours", PROBABILITY, "{{wrong}} of the antennas are wrong.")


def cleaning(J: float, snr_db: float, seed: int) -> Steps:
    truth = engine.make_region("clusters", SHAPE, 0.35, seed)
    snr = engine.from_db(snr_db)
    llr = engine.antenna_llr(engine.draw_energies(truth, snr, seed), snr)
    beliefs = engine.infer_mask(engine.IsingPrior(J, 0.0), llr, SWEEPS).probabilities
    wrong = [percent(share, 0) for share in ((beliefs > 0.5) != truth).mean(axis=(1, 2))]
    yield [
        timeline(SWEEPS + 1),
        evidence.frames(beliefs[0]),
        belief.frames(beliefs),
        *numbers(raw=wrong[0], wrong=wrong),
    ]


LESSON = Lesson(__file__, Settings, demos={"main": Demo([evidence, belief], player=True)}, streams=[cleaning])
