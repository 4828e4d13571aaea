"""Masks drawn from the Ising prior."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine._core import checks
from engine._core.compiling import kernel
from engine._core.random_numbers import random_integer, subkey
from engine.ising import limits
from engine.ising.chunks import frames_per_chunk
from engine.ising.clusters import cluster_sweeps, swendsen_wang
from engine.ising.gibbs import checkerboard_sweeps, fill_uniforms, raster_sweeps
from engine.ising.prior import STRONGEST_COUPLING, IsingPrior, check_prior
from engine.ising.theory import CRITICAL_COUPLING

_SWEEPS = {"checkerboard": checkerboard_sweeps, "raster": raster_sweeps, "cluster": cluster_sweeps}
# Each use of a seed has random numbers of its own.
_START, _RUN, _DRAWS, _SCATTER = range(4)


def sample_prior(
    prior: IsingPrior,
    shape: tuple[int, int] | None = None,
    sweeps: int = 80,
    seed: int = 1,
    method: str = "checkerboard",
    *,
    start: ArrayLike | None = None,
) -> NDArray[np.uint8]:
    """The first mask and the mask after each sweep: 0s and 1s of shape (sweeps + 1, N1, N2).

    The first mask is `start`, or else uniformly random. `shape` defaults to that of `start`, or to (32, 32).
    "checkerboard" and "raster" are Gibbs samplers; "cluster" is Swendsen–Wang. A seed fixes the random
    numbers whatever the prior, and more sweeps extend the same run.

    >>> frames = sample_prior(IsingPrior(coupling=0.9, field=-0.5), shape=(4, 6), sweeps=80)
    >>> frames.shape, int(frames[-1].sum())
    ((81, 4, 6), 0)
    """
    return next(_sample(prior, shape, sweeps, seed, method, start, streamed=False))


def stream_prior(
    prior: IsingPrior,
    shape: tuple[int, int] | None = None,
    sweeps: int = 80,
    seed: int = 1,
    method: str = "checkerboard",
    *,
    start: ArrayLike | None = None,
) -> Iterator[NDArray[np.uint8]]:
    """The frames of `sample_prior` in consecutive chunks, each computed when it is asked for."""
    return _sample(prior, shape, sweeps, seed, method, start, streamed=True)


def gibbs_uniforms(
    shape: tuple[int, int] = (32, 32), sweeps: int = 80, seed: int = 1, method: str = "checkerboard"
) -> NDArray[np.float64]:
    """The random numbers that `sample_prior` uses, between 0 and 1, of shape (sweeps, N1, N2).

    A site becomes active if its number is below its probability. With them, any Gibbs sampler that visits
    the sites in the same order gives the same frames.

    >>> from engine.textbook import gibbs_sweep
    >>> frames, uniforms = sample_prior(IsingPrior(0.6, 0.0), seed=5), gibbs_uniforms(seed=5)
    >>> np.array_equal(gibbs_sweep(frames[0], 0.6, 0.0, uniforms[0]), frames[1])
    True
    """
    rows, columns = checks.lattice_shape("shape", shape, limits.LONGEST_SIDE)
    sweeps = checks.whole_number("sweeps", sweeps, 0, limits.MOST_SWEEPS)
    key = subkey(limits.seed_number(seed), _RUN)
    raster = checks.choice("method", method, ("checkerboard", "raster")) == "raster"
    limits.check_result_size("sweeps", sweeps, 8 * rows * columns)
    uniforms = np.empty((sweeps, rows, columns))
    fill_uniforms(key, raster, uniforms)
    return uniforms


def draw_masks(prior: IsingPrior, shape: tuple[int, int], count: int, seed: int) -> NDArray[np.uint8]:
    """Independent masks in equilibrium, of shape (count, N1, N2). Mask k does not depend on `count`.

    Each ends a Swendsen–Wang run of its own. Runs start from a uniform mask, which has no domain walls to
    get rid of, and so settles sooner than noise does.
    """
    check_prior(prior, -STRONGEST_COUPLING)
    rows, columns = checks.lattice_shape("shape", shape, limits.LONGEST_SIDE)
    count = checks.whole_number("count", count, 1)
    limits.check_result_size("count", count, rows * columns)
    return numbered_masks(prior, (rows, columns), limits.seed_number(seed), range(count))


def numbered_masks(prior: IsingPrior, shape: tuple[int, int], seed: int, numbers: range) -> NDArray[np.uint8]:
    """Some of the masks of `draw_masks`. Flipping every other site turns a negative coupling into a positive one."""
    masks = np.empty((len(numbers), *shape), np.uint8)
    start = np.full(shape, prior.field > 0, np.uint8)
    key, sweeps = subkey(seed, _DRAWS), _settling_sweeps(prior, max(shape))
    _fill_draws(prior.coupling, prior.field, key, np.array(numbers, np.int64), sweeps, start, masks)
    if prior.coupling < 0:
        masks ^= (np.indices(shape).sum(axis=0) % 2).astype(np.uint8)
    return masks


def _settling_sweeps(prior: IsingPrior, side: int) -> int:
    """Swendsen–Wang sweeps to equilibrium, which grow as the logarithm of the correlation length.

    Half as many already bring the mean agreement and magnetisation within their scatter between draws.
    """
    length = 1 / max(4 * abs(abs(prior.coupling) - CRITICAL_COUPLING), 1 / side)
    return round(12 + 7 * math.log2(1 + length))


def scatter_masks(masks: ArrayLike, seed: int) -> NDArray[np.uint8]:
    """For each mask of a stack, a mask with as many active sites, placed with no regard to neighbours.

    The seed fixes one order in which sites switch on, so similar areas give similar pictures.

    >>> int(scatter_masks([[[1, 1, 0], [1, 0, 0]]], seed=1).sum())
    3
    """
    stack = limits.binary("masks", masks, dimensions=3)
    key = subkey(limits.seed_number(seed), _SCATTER)
    scattered = np.empty(stack.shape, np.uint8)
    flat = len(stack), stack.shape[1] * stack.shape[2]
    _fill_scattered(stack.reshape(flat), key, scattered.reshape(flat))
    return scattered


def _sample(
    prior: IsingPrior,
    shape: tuple[int, int] | None,
    sweeps: int,
    seed: int,
    method: str,
    start: ArrayLike | None,
    streamed: bool,
) -> Iterator[NDArray[np.uint8]]:
    """Check the arguments now, and return the chunks to come."""
    check_prior(prior)
    total = checks.whole_number("sweeps", sweeps, 0, limits.MOST_SWEEPS) + 1
    seed = limits.seed_number(seed)
    first_mask = _first_mask(shape, seed, start)
    rows, columns = first_mask.shape
    fill_sweeps = _SWEEPS[checks.choice("method", method, _SWEEPS)]
    length = frames_per_chunk(rows * columns) if streamed else total
    limits.check_result_size("sweeps", length, rows * columns)

    def chunks() -> Iterator[NDArray[np.uint8]]:
        key, latest = subkey(seed, _RUN), first_mask
        for first in range(0, total, length):
            chunk = np.empty((min(length, total - first), rows, columns), np.uint8)
            if first == 0:
                chunk[0] = latest
                fill_sweeps(prior.coupling, prior.field, key, 0, latest, chunk[1:])
            else:
                fill_sweeps(prior.coupling, prior.field, key, first - 1, latest, chunk)
            latest = chunk[-1].copy()  # The chunk is the caller's to change.
            yield chunk

    return chunks()


def _first_mask(shape: tuple[int, int] | None, seed: int, start: ArrayLike | None) -> NDArray[np.uint8]:
    if shape is not None:
        shape = checks.lattice_shape("shape", shape, limits.LONGEST_SIDE)
    if start is None:
        mask = np.empty(shape or (32, 32), np.uint8)
        _fill_noise(subkey(seed, _START), mask.ravel())
        return mask
    mask = limits.binary("start", start, dimensions=2).copy()
    if shape not in (None, mask.shape):
        raise ValueError(f"shape is {shape}, but start has the shape {mask.shape}; leave shape out")
    return mask


@kernel()
def _fill_noise(key: int, mask: NDArray[np.uint8]) -> None:
    for site in range(mask.size):
        mask[site] = random_integer(key, site) >> 30


@kernel()
def _fill_draws(
    coupling: float,
    field: float,
    key: int,
    numbers: NDArray[np.int64],
    sweeps: int,
    start: NDArray[np.uint8],
    masks: NDArray[np.uint8],
) -> None:
    # Sweeps are numbered back from the last, so runs of any length end on the same random numbers.
    for draw in range(len(masks)):
        swendsen_wang(coupling, field, subkey(key, numbers[draw]), -sweeps, sweeps, start, masks[draw : draw + 1])


@kernel()
def _fill_scattered(masks: NDArray[np.uint8], key: int, scattered: NDArray[np.uint8]) -> None:
    sites = masks.shape[1]
    rank = np.zeros(sites, np.int32)
    for site in range(sites):  # The Fisher–Yates shuffle, built up one site at a time.
        other = np.uintp(((subkey(key, site) & (2**38 - 1)) * (site + 1)) >> 38)
        rank[site] = rank[other]
        rank[other] = site
    for index in range(len(masks)):
        area = 0
        for site in range(sites):
            area += masks[index, site]
        for site in range(sites):
            scattered[index, site] = rank[site] < np.int32(area)
