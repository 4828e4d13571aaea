"""The samplers against mcising, and loopy BP against NumPy. Times are per site and sweep."""

from functools import partial

import mcising
import numpy as np

from engine.ising.evidence import antenna_llr, draw_energies
from engine.ising.inference import infer_mask
from engine.ising.prior import IsingPrior
from engine.ising.regions import make_region
from engine.ising.sampling import sample_prior
from tests.benchmarks.numpy_rivals import numpy_bp
from tests.benchmarks.timing import best_seconds, report


def mcising_sweeps(prior, side, sweeps, algorithm):
    """A call that sweeps a ready lattice and, unlike ours, keeps no frames."""
    simulation = mcising.IsingSimulation(
        lattice_size=side,
        j1=prior.coupling,
        j2=0.0,
        j3=0.0,
        h=prior.field,
        seed=1,
        algorithm=algorithm,
        lattice_type="square",
    )
    return partial(simulation.sweep, sweeps, temperature=1.0)


def compare(job, ours, theirs, rival, updates, target=None, rounds=7):
    our_time, their_time = (1e9 * seconds / updates for seconds in best_seconds(ours, theirs, rounds=rounds))
    ratio = their_time / our_time
    measured = f"{our_time:.2f} ns against {their_time:.2f} ns for {rival}: {ratio:.1f}×"
    report(job, measured, *((f"{target}×", ratio >= target) if target else ()))


def samplers(side=256, sweeps=80):
    # mcising's cluster sampler takes no field.
    for method, algorithm, field, target in [
        ("checkerboard", "metropolis", -0.01, 4),
        ("raster", "metropolis", -0.01, None),
        ("cluster", "swendsen_wang", 0.0, None),
    ]:
        prior = IsingPrior(0.44, field)
        ours = partial(sample_prior, prior, (side, side), sweeps, method=method)
        theirs = mcising_sweeps(prior, side, sweeps, algorithm)
        compare(f"`sample_prior`, {method}, {side}×{side}", ours, theirs, "mcising", side**2 * sweeps, target)


def belief_propagation(sweeps=8):
    prior = IsingPrior(0.6, 0.0)
    for shape, target in [((32, 32), 5), ((256, 256), 5), ((97, 131), None), ((1, 256), None), ((255, 3), None)]:
        llr = antenna_llr(draw_energies(make_region("disc", shape, 0.3, seed=1), snr=1.0, seed=1), snr=1.0)
        ours, theirs = partial(infer_mask, prior, llr, sweeps), partial(numpy_bp, prior, llr, sweeps)
        job = f"`infer_mask`, {shape[0]}×{shape[1]}, {sweeps} sweeps"
        compare(job, ours, theirs, "NumPy", llr.size * sweeps, target, rounds=50)


def check_that_both_find_the_same_beliefs():
    prior, llr = IsingPrior(0.3, -0.1), np.random.default_rng(1).normal(size=(9, 14))
    ours, theirs = infer_mask(prior, llr, 100).probabilities, numpy_bp(prior, llr, 100)[0]
    np.testing.assert_allclose(ours[-1], theirs[-1], atol=1e-5)


def main():
    check_that_both_find_the_same_beliefs()
    samplers()
    belief_propagation()


if __name__ == "__main__":
    main()
