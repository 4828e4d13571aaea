"""GBP and exact inference against NumPy, and the other channel functions alone."""

from functools import partial

import engine
from tests.benchmarks import numpy_rivals
from tests.benchmarks.timing import best_seconds, report


def main():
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
