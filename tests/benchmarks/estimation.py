"""EM's accuracy over 200 draws of a 30 % disc on 32×32 with 3 paths, and its speed.

With `accuracy`, `sensitivity` or `speed` as an argument, only that part runs.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from engine.estimation.em import estimate_channel, estimate_with_mask, estimate_with_sparsity
from engine.estimation.near_field import draw_observation, nmse_db
from engine.ising.inference import final_beliefs
from engine.ising.prior import IsingPrior
from engine.ising.regions import make_region
from tests.benchmarks.timing import best_seconds, report

PRIOR = IsingPrior(0.6, 0.0)
SNRS_DB = (0, 5, 10)
DRAWS = 200


def least_squares(seen, mask):
    return seen.received


def sparsity(seen, mask, **options):
    return estimate_with_sparsity(seen.received, seen.noise_variance, **options).channel


def ising(seen, mask, prior=PRIOR, mismatch_db=0, **options):
    guess = seen.noise_variance * 10 ** (mismatch_db / 10)
    return estimate_channel(seen.received, guess, prior, **options).channel


def true_mask(seen, mask, **options):
    return estimate_with_mask(seen.received, seen.noise_variance, mask, **options).channel


def curve(method, snrs_db=SNRS_DB, truth="paths", **options):
    """The NMSE in dB at each SNR: all the draws' error over all their energy."""
    masks = [make_region("disc", (32, 32), 0.3, seed) for seed in range(DRAWS)]
    points = []
    for snr_db in snrs_db:
        draws = [draw_observation(mask, snr_db, 3, seed, truth) for seed, mask in enumerate(masks)]
        estimates = [method(seen, mask, **options) for seen, mask in zip(draws, masks, strict=True)]
        points.append(nmse_db(estimates, [seen.channel for seen in draws]))
    return np.array(points)


def with_true_paths(snr_db):
    """The error that the mask alone causes: the NMSE of an E-step that is handed the true g."""
    estimates, truths = [], []
    for seed in range(DRAWS):
        seen = draw_observation(make_region("disc", (32, 32), 0.3, seed), snr_db, 3, seed)
        waves = draw_observation(np.ones((32, 32)), snr_db, 3, seed).channel
        llr = (2 * (seen.received.conj() * waves).real - np.abs(waves) ** 2) / seen.noise_variance
        estimates.append(final_beliefs(PRIOR, llr, 50) * waves)
        truths.append(seen.channel)
    return nmse_db(estimates, truths)


def show(job, decibels, target="", met=None):
    report(job, " / ".join(f"{value:.1f}" for value in decibels) + " dB", target, met)


def accuracy():
    methods = least_squares, sparsity, ising, true_mask
    curves = [curve(method, (-5, *SNRS_DB)) for method in methods]
    for method, points in zip(methods, curves, strict=True):
        show(f"NMSE at −5 / 0 / 5 / 10 dB, {method.__name__.replace('_', ' ')}", points)
    plain, sparse, ours, known = (points[1:] for points in curves)
    show("gain over least squares at 0 / 5 / 10 dB", plain - ours, "14 dB", all(plain - ours >= 14))
    show("gain over the sparsity prior", sparse - ours, "6 dB", all(sparse - ours >= 6))
    patient = curve(sparsity, rounds=16) - ours
    show("the same, if the sparsity prior gets 16 rounds", patient, "6 dB", all(patient >= 6))
    show("distance from the true mask", ours - known, "aim: 3 dB", all(ours - known <= 3))
    show("NMSE of the Ising prior if it is given the true paths", map(with_true_paths, SNRS_DB))
    for mismatch_db in (-3, 3):
        cost = curve(ising, mismatch_db=mismatch_db) - ours
        show(f"cost of a first guess of the noise {mismatch_db:+} dB off", cost, "1 dB", all(cost <= 1))


def sensitivity():
    for mismatch_db in (-3, 3):
        points = curve(ising, mismatch_db=mismatch_db, learn_noise=False)
        show(f"NMSE at 0 / 5 / 10 dB, trusting a noise {mismatch_db:+} dB off", points)
    for coupling, field in [(0.2, 0), (0.44, 0), (0.9, 0), (1.5, 0), (0.6, -0.2), (0.6, 0.2), (0.9, -0.2)]:
        show(f"NMSE with J = {coupling}, h = {field}", curve(ising, prior=IsingPrior(coupling, field)))
    for method in (sparsity, ising, true_mask):
        points = curve(method, truth="independent", fading="independent")
        show(f"NMSE under independent fading, {method.__name__.replace('_', ' ')}", points)


def one_estimate(shape, paths=3):
    seen = draw_observation(make_region("disc", shape, 0.3, seed=1), 5, paths, seed=1)
    return partial(estimate_channel, seen.received, seen.noise_variance, PRIOR, paths)


def speed():
    (seconds,) = best_seconds(one_estimate((32, 32)))
    report("one estimate, 32×32, 3 paths", f"{seconds * 1e3:.1f} ms", "30 ms", seconds <= 0.03)
    for rows, columns, paths in [
        (32, 32, 8),
        (1, 256, 3),
        (255, 3, 3),
        (97, 131, 3),
        (128, 128, 3),
        (128, 128, 8),
        (256, 256, 3),
        (256, 256, 8),
    ]:
        (seconds,) = best_seconds(one_estimate((rows, columns), paths), rounds=3)
        report(f"one estimate, {rows}×{columns}, {paths} paths", f"{seconds * 1e3:.1f} ms")
    for side, count in [(32, 100), (128, 10)]:
        jobs = [one_estimate((side, side))] * count
        one, two = best_seconds(partial(in_threads, jobs, 1), partial(in_threads, jobs, 2), rounds=3)
        report(f"two threads against one, {side}×{side}", f"{one / two:.2f}×")


def in_threads(jobs, threads):
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(lambda job: job(), jobs))


def main(parts=()):
    for part in (accuracy, sensitivity, speed):
        if not parts or part.__name__ in parts:
            part()


if __name__ == "__main__":
    main(sys.argv[1:])
