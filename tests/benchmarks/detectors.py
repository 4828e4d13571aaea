"""GBP's rivals: their errors, and their speed against dense algebra and alone."""

from functools import partial

import numpy as np

import engine
from tests.benchmarks.timing import best_seconds, report
from tests.engine.channels import plain_detectors

FULL = [[0.1, 0.3, 0.15], [0.35, 1, 0.25], [0.05, 0.3, 0.1]]


def main():
    hexagonal = engine.Channel("hex", 0.5, 5)
    for name, share in plain_detectors.wrong_bits(hexagonal).items():
        report(f"wrong bits, hex, α = 0.5, 5 dB: {name}", f"{share:.1f} %")

    received = hexagonal.transmit((24, 24)).received
    races = {
        "`lmmse`, 24×24, against a dense solve": (engine.lmmse, plain_detectors.dense_lmmse),
        "`factor_bp`, 24×24, 5 sweeps, against NumPy": (
            partial(engine.factor_bp, sweeps=5),
            partial(plain_detectors.factor_bp, sweeps=5),
        ),
    }
    for job, (ours, theirs) in races.items():
        assert np.allclose(ours(hexagonal, received).means, theirs(hexagonal, received), atol=1e-4)
        our_time, their_time = best_seconds(*(partial(each, hexagonal, received) for each in (ours, theirs)), rounds=3)
        report(job, f"{1000 * our_time:.1f} ms; NumPy {1000 * their_time:.0f} ms; {their_time / our_time:.0f}×")

    channels = {
        "hex, 5 dB": hexagonal,
        "hex, α = 1, 20 dB": engine.Channel("hex", 1, 20),
        "nine weights, 8 dB": engine.Channel(stencil=FULL, snr_db=8),
    }
    for setting, channel in channels.items():
        received = channel.transmit((256, 256)).received
        jobs = {
            "`lmmse`": partial(engine.lmmse, channel, received),
            "`pairwise_bp`, 5 sweeps": partial(engine.pairwise_bp, channel, received, 5),
            "`factor_bp`, 5 sweeps": partial(engine.factor_bp, channel, received, 5),
        }
        for job, seconds in zip(jobs, best_seconds(*jobs.values(), rounds=3), strict=True):
            report(f"{job}, 256×256, {setting}", f"{1000 * seconds:.0f} ms", "500 ms", seconds <= 0.5)


if __name__ == "__main__":
    main()
