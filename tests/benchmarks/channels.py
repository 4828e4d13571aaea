"""GBP and exact inference against NumPy, and the other channel functions alone.

Set RELEASED_TREE to a checkout of version 0.1.0 to race GBP against it too.
"""

import os
import subprocess
import sys
from functools import partial

import numpy as np

import engine
from tests.benchmarks import numpy_rivals
from tests.benchmarks.timing import best_seconds, report

FULL = np.array([[0.12, 0.31, -0.18], [-0.42, 1.0, 0.27], [0.21, 0.38, 0.09]])
_RELEASED_GBP = """
import sys, engine
from tests.benchmarks.timing import best_seconds
channel = engine.Channel("hex", 0.5, float(sys.argv[1]), int(sys.argv[2]))
received = channel.transmit((30, 30)).received
print(*best_seconds(lambda: engine.gbp(channel, received), rounds=int(sys.argv[3])))
"""


def race_the_release(tree):
    """Any stencil and input now, against the release's hexagonal channel with as many levels, at the same SNR."""
    four_amplitudes, four_phases = engine.Alphabet([-3, -1, 1, 3]), engine.Alphabet([1, 1j, -1, -1j])
    groups = {
        (1, 0): {"hex": {}, "full stencil": {"stencil": FULL}, "Ising input": {"inputs": engine.IsingPrior(0.3, 0)}},
        (1, 20): {"full stencil": {"stencil": FULL}},
        (2, 0): {"hex": {"users": 2}, "full stencil": {"stencil": FULL, "users": 2}},
        (2, 15): {"full stencil": {"stencil": FULL, "users": 2}},
        (3, 0): {"hex": {"users": 3}, "full stencil": {"stencil": FULL, "inputs": four_amplitudes}},
        (3, 15): {"full stencil": {"stencil": FULL, "users": 3}, "complex": {"stencil": FULL, "inputs": four_phases}},
    }
    for (users, snr_db), rivals in groups.items():
        rounds, most = {1: (40, 1.5), 2: (5, 0.5), 3: (2, 0.5)}[users]
        command = [sys.executable, "-c", _RELEASED_GBP, *map(str, (snr_db, users, rounds))]
        released = float(subprocess.check_output(command, cwd=tree, env=os.environ | {"PYTHONPATH": "."}))
        for name, settings in rivals.items():
            channel = engine.Channel(snr_db=snr_db, **settings)
            [now] = best_seconds(partial(engine.gbp, channel, channel.transmit((30, 30)).received), rounds=rounds)
            job = f"`gbp`, 30×30, {users + 1} levels, {name}, {snr_db} dB, against 0.1.0 on hex"
            measured = f"{1000 * now:.3g} ms; 0.1.0 {1000 * released:.3g} ms; {now / released:.2f} of its time"
            report(job, measured, f"at most {most}", now <= most * released)


def main():
    if tree := os.environ.get("RELEASED_TREE"):
        race_the_release(tree)
    full = engine.Channel(stencil=FULL)
    mixed = full.transmit((30, 30)).received
    channel = engine.Channel("hex", 0.5, 0)
    large, small = (channel.transmit((size, size)).received for size in (30, 9))
    sweeps = engine.gbp(channel, large).sweeps
    ours = partial(engine.gbp, channel, large)
    races = [
        ("GBP, 30×30, against NumPy in logs", ours, partial(numpy_rivals.strip_gbp, channel, large, sweeps), 50),
        (
            "the same, against NumPy in plain numbers (moderate SNR only)",
            ours,
            partial(numpy_rivals.strip_gbp, channel, large, sweeps, numpy_rivals.Numbers),
            50,
        ),
        (
            "the same, with a full stencil",
            partial(engine.gbp, full, mixed),
            partial(numpy_rivals.strip_gbp, full, mixed, engine.gbp(full, mixed).sweeps, numpy_rivals.Numbers),
            50,
        ),
        (
            "exact ln p(y), 9×9",
            partial(engine.exact_inference, channel, small),
            partial(numpy_rivals.eliminate, channel, small),
            10,
        ),
    ]
    for job, ours, theirs, target in races:
        assert abs(ours().log_density - theirs()) < 1e-5
        our_time, their_time = best_seconds(ours, theirs)
        measured = f"{1000 * our_time:.2f} ms; NumPy {1000 * their_time:.0f} ms; {their_time / our_time:.0f}×"
        report(job, measured, f"{target}×", their_time >= target * our_time)

    def on(solve, shape, users=1):
        crowded = engine.Channel(users=users)
        received = crowded.transmit(shape).received
        return lambda: solve(crowded, received)

    jobs = {
        f"`gbp`, {rows}×{columns}": on(engine.gbp, (rows, columns))
        for rows, columns in ((1, 256), (255, 3), (97, 131), (256, 256))
    }
    jobs |= {f"`gbp`, 30×30, {users} users": on(engine.gbp, (30, 30), users) for users in (2, 3)}
    jobs |= {
        "`gbp`, 30×30, 4×4 windows": lambda: engine.gbp(channel, large, 4),
        "exact means, 8×8": on(lambda *given: engine.exact_inference(*given).means, (8, 8)),
        "`pairwise_bp`, 30×30, 20 sweeps": on(engine.pairwise_bp, (30, 30)),
        "`gaussian_rate`, 30×30": lambda: engine.gaussian_rate(channel, 30),
        "`strip_bounds`": lambda: engine.strip_bounds(channel),
        "`information_rate`, 1,000 lattices, both cores": lambda: engine.information_rate(channel),
    }
    for job, run in jobs.items():
        report(job, f"{1000 * best_seconds(run, rounds=2)[0]:.3g} ms")


if __name__ == "__main__":
    main()
