"""The pseudo-likelihood fit against scikit-learn, its growth with the data, and the mask readers."""

import io
import tracemalloc
from functools import partial

import numpy as np
from sklearn.linear_model import LogisticRegression

from engine import read_masks, write_masks
from engine.calibration.fitting import count_patterns, fit_counts, fit_prior, track_prior
from engine.ising.prior import IsingPrior
from engine.ising.sampling import draw_masks
from tests.benchmarks.timing import best_seconds, report

PRIOR = IsingPrior(0.35, -0.03)


def regression_table(masks):
    spins = np.pad(2 * masks.astype(np.int8) - 1, [(0, 0), (1, 1), (1, 1)])
    sums = spins[:, :-2, 1:-1] + spins[:, 2:, 1:-1] + spins[:, 1:-1, :-2] + spins[:, 1:-1, 2:]
    return sums.reshape(-1, 1).astype(float), masks.ravel()


def peak_bytes(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def against_scikit_learn(masks):
    """The peer is timed on a ready table of neighbour sums; our time includes the counting."""
    table, peer = regression_table(masks), LogisticRegression(C=np.inf)
    ours, theirs = best_seconds(partial(fit_prior, masks), partial(peer.fit, *table), rounds=2)
    measured = f"{ours * 1e3:.1f} ms against {theirs:.2f} s: {theirs / ours:.0f}×"
    report("fit 300 masks of 128×128, against scikit-learn", measured, "50×", theirs >= 50 * ours)


def growth(masks):
    jobs = partial(fit_prior, masks), partial(fit_prior, np.tile(masks, (10, 1, 1)))
    few, many = best_seconds(*jobs)
    report("time, 300 → 3,000 masks", f"{few * 1e3:.1f} → {many * 1e3:.1f} ms", "linear", many <= 12 * few)
    few, many = map(peak_bytes, jobs)
    measured = f"{few / 1e6:.2f} → {many / 1e6:.2f} MB"
    report("memory beyond the masks, 300 → 3,000", measured, "linear", many <= 12 * few)


def small_jobs(masks):
    counts = count_patterns(np.tile(masks, (10, 1, 1)))
    fit, track = best_seconds(partial(fit_counts, counts[:300]), partial(track_prior, counts, 20))
    report("fit 300 counted masks", f"{fit * 1e3:.2f} ms")
    report("track 3,000 counted masks", f"{track * 1e3:.1f} ms")
    for rows, columns in [(128, 128), (1, 256), (255, 3), (97, 131)]:
        stack = draw_masks(PRIOR, (rows, columns), 100, seed=1)
        (seconds,) = best_seconds(partial(count_patterns, stack))
        report(f"count {rows}×{columns}", f"{seconds / stack.size * 1e9:.2f} ns an antenna")


def readers(masks):
    doubles = io.BytesIO()
    np.save(doubles, masks.astype(float))
    uploads = {"npy of float64": [doubles.getvalue()]}
    uploads |= {form: [write_masks(masks, form)] for form in ("npz", "mat")}
    uploads |= {form: [write_masks(mask, form) for mask in masks] for form in ("csv", "png")}
    for form, contents in uploads.items():
        (seconds,) = best_seconds(partial(read_masks, [(form, data) for data in contents]), rounds=2)
        report(f"read {len(masks)} masks of 128×128 as {form}", f"{seconds * 1e3:.0f} ms")


def main():
    masks = draw_masks(PRIOR, (128, 128), 300, seed=1)
    against_scikit_learn(masks)
    growth(masks)
    small_jobs(masks)
    readers(masks[:100])


if __name__ == "__main__":
    main()
