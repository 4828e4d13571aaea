"""What every seeded public function gives, in a form that fits in a small file.

`tests/reference/seeded-outputs.json` holds these for version 0.1.0. Links and homework depend on them.
"""

import hashlib
from dataclasses import astuple
from itertools import product

import numpy as np

import engine

PRIOR = engine.IsingPrior(0.45, -0.03)
SHAPES = (1, 9), (32, 32), (37, 20)
SEEDS = 1, 2**40 + 7


def summary(output):
    """A hash of whole numbers. Floats may differ in the last place between machines, so some values stand for them."""
    array = np.asarray(output)
    if array.dtype.kind in "biu":
        return f"{array.shape} {hashlib.sha256(array.astype('<i8').tobytes()).hexdigest()[:16]}"
    flat = array.ravel().view(np.float64)
    if flat.size > 8:
        flat = [*flat[:: flat.size // 4], flat @ np.cos(np.arange(flat.size))]
    return [float(f"{value:.11g}") for value in flat]


def masks():
    for shape, seed in product(SHAPES, SEEDS):
        for method in ("checkerboard", "raster", "cluster"):
            yield f"sample_prior {method} {shape} {seed}", engine.sample_prior(PRIOR, shape, 9, seed, method)
        drawn = engine.draw_masks(PRIOR, shape, 3, seed)
        yield f"draw_masks {shape} {seed}", drawn
        yield f"scatter_masks {shape} {seed}", engine.scatter_masks(drawn, seed)
        for kind in ("disc", "edge", "clusters"):
            yield f"make_region {kind} {shape} {seed}", engine.make_region(kind, shape, 0.3, seed)
    yield "stream_prior", np.concatenate(list(engine.stream_prior(PRIOR, (256, 255), 13, 3)))


def beliefs():
    for shape, model in product(SHAPES, ("rayleigh", "fixed")):
        energies = engine.draw_energies(engine.make_region("disc", shape, 0.3, 1), 1.0, 2, model)
        yield f"draw_energies {model} {shape}", energies
        for method in ("bp", "mean-field"):
            result = engine.infer_mask(PRIOR, engine.antenna_llr(energies, 1.0, model), 6, method)
            yield f"infer_mask {method} {model} {shape}", result.probabilities


def estimates():
    for shape, fading in product(SHAPES, ("paths", "independent")):
        seen = engine.draw_observation(engine.make_region("disc", shape, 0.3, 1), 5, 3, 4, fading)
        yield f"draw_observation {fading} {shape}", np.array([seen.channel, seen.received])
        estimate = engine.estimate_channel(seen.received, seen.noise_variance, PRIOR, fading=fading)
        yield f"estimate_channel {fading} {shape}", estimate.channel


def transmissions():
    for shape, seed, users in product(SHAPES, SEEDS, (1, 3)):
        use = engine.Channel("hex", 0.5, 3, users).transmit(shape, seed)
        yield f"sent {shape} {seed} {users}", use.sent.astype(int)
        yield f"received {shape} {seed} {users}", use.received


def rates():
    for channel in (engine.Channel("hex", 0.5, 0), engine.Channel("isi", -0.4, 6)):
        name = channel.topology
        for method in ("gbp3", "gbp4", "exact"):
            yield f"sample_free_energies {name} {method}", engine.sample_free_energies(channel, 5, 3, 2, method).values
        for corrected in (False, True):
            rate = engine.information_rate(channel, 9, 12, 2, edge_corrected=corrected)
            yield f"information_rate {name} {corrected}", astuple(rate)[:4]
        yield f"refine_rates {name}", astuple(list(engine.refine_rates([channel], 6, 12, 3))[-1][0])[:4]
        yield f"strip_bounds {name}", astuple(engine.strip_bounds(channel, 3, 400, 2))
        yield f"gaussian_rate {name}", [engine.gaussian_rate(channel, size) for size in (1, 2, 13)]


GROUPS = masks, beliefs, estimates, transmissions, rates
