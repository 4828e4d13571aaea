"""The information rate, by Monte Carlo."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine._core import checks
from engine._core.cores import usable_cores
from engine.channels.gaussian import LARGEST_SIZE
from engine.channels.gbp import fitted_window
from engine.channels.model import Channel, Floats, checked_channel
from engine.channels.realisations import BITS, CONTROLS, SMALLEST_CORRECTED_SIZE, UNCONVERGED, UNTRUSTED, Ensemble
from engine.channels.regression import allow_for_rare_events, controlled_mean

MOST_REALISATIONS = 10**6
# Work is counted in window states visited by one pass, so that the plan depends on no clock and no machine.
_TASK_WORK = 4_000_000  # About 10 ms.
_ROUND_WORK = 8 * _TASK_WORK  # For each worker.
_FIRST_ROUND_WORK = 3 * _ROUND_WORK
_ROUGH_COUNT = 8  # Every point gets this many realisations before its error decides its turn.


@dataclass(frozen=True)
class RateEstimate:
    bits: float  # per site
    standard_error: float
    realisations: int
    unconverged: int  # of those realisations; they are averaged in as GBP left them
    untrusted: int = 0  # likewise, those on which GBP is not to be trusted, whether or not it converged


def information_rate(
    channel: Channel,
    size: int = 30,
    realisations: int = 1000,
    seed: int = 1,
    executor: Executor | None = None,
    edge_corrected: bool = False,
) -> RateEstimate:
    """The mean of −ln p(y) / size² − ½ ln(2πeσ²) over random lattices, in bits, with ln p(y) from GBP.

    For fair, independent bits this is the symmetric information rate. With `edge_corrected` it is the rate of the
    infinite plane. The work goes to `executor`, or to all cores; the result depends on the seed alone.

    >>> rate = information_rate(Channel("hex", alpha=0.5, snr_db=0), realisations=50)
    >>> round(rate.bits, 2), rate.standard_error < 0.001
    (0.56, True)
    """
    [estimate] = next(_estimate([channel], size, realisations, seed, executor, edge_corrected, workers=None))
    return estimate


def refine_rates(
    channels: Sequence[Channel],
    size: int = 30,
    realisations: int = 1000,
    seed: int = 1,
    executor: Executor | None = None,
    edge_corrected: bool = False,
    workers: int = 2,
) -> Iterator[list[RateEstimate]]:
    """Ever better estimates for each channel, in short rounds that end at `information_rate`'s values.

    The noisiest points are served first. A point that has had no turn yet is NaN. Nothing runs between rounds.
    A round holds about a tenth of a second's work for each of `workers`, and is the same on every machine.
    """
    workers = checks.whole_number("workers", workers, 1)
    return _estimate(channels, size, realisations, seed, executor, edge_corrected, workers)


class _Point:
    """One channel's realisations so far."""

    def __init__(self, channel: Channel, ensemble: Ensemble) -> None:
        self.channel, self.ensemble = channel, ensemble
        self.work = (ensemble.size + ensemble.rim) ** 2 * len(channel.levels) ** 9 + 20_000
        self.planned = 0
        self.tables: list[Floats] = []
        self.estimate = RateEstimate(math.nan, math.nan, 0, 0)

    @cached_property
    def entropy(self) -> float:
        return self.ensemble.entropy(self.channel)

    def urgency(self) -> float:
        if self.estimate.realisations < _ROUGH_COUNT:
            return 1 + 1 / (1 + self.planned)  # Above any error in bits.
        return self.estimate.standard_error * math.sqrt(self.estimate.realisations / self.planned)

    def plan(self, most: int) -> range:
        start = self.planned
        self.planned = min(start + max(1, _TASK_WORK // self.work), most)
        return range(start, self.planned)

    def update(self) -> None:
        table = np.concatenate(self.tables)
        self.tables = [table]
        bits, error = controlled_mean(table[:, BITS], table[:, CONTROLS])
        error = allow_for_rare_events(error, self.entropy - bits, len(table) * self.ensemble.sites)
        unconverged, untrusted = (int(table[:, failing].sum()) for failing in (UNCONVERGED, UNTRUSTED))
        self.estimate = RateEstimate(bits, error, len(table), unconverged, untrusted)


def _estimate(
    channels: Sequence[Channel],
    size: int,
    realisations: int,
    seed: int,
    executor: Executor | None,
    edge_corrected: bool,
    workers: int | None,
) -> Iterator[list[RateEstimate]]:
    """Check the arguments now, and return the rounds to come. With no `workers`, there is just one."""
    size = checks.whole_number("size", size, SMALLEST_CORRECTED_SIZE if edge_corrected else 1, LARGEST_SIZE)
    realisations = checks.whole_number("realisations", realisations, 2, MOST_REALISATIONS)
    ensemble = Ensemble(size, checks.whole_number("seed", seed), bool(edge_corrected))
    points = [_Point(checked_channel(channel), ensemble) for channel in channels]
    for point in points:
        fitted_window(point.channel, (size, size), 3)

    def rounds() -> Iterator[list[RateEstimate]]:
        count, budget = (min(_ROUGH_COUNT, realisations), _FIRST_ROUND_WORK) if workers else (realisations, math.inf)
        with nullcontext(executor) if executor else ThreadPoolExecutor(usable_cores()) as pool:
            while tasks := _plan_round(points, count, budget, workers or 1):
                served, numbers = zip(*tasks, strict=True)
                entropies = [point.entropy for point in served]
                tables = pool.map(ensemble.measure, [point.channel for point in served], entropies, numbers)
                for point, table in zip(served, tables, strict=True):
                    point.tables.append(table)
                for point in set(served):
                    point.update()
                yield [point.estimate for point in points]
                count, budget = realisations, _ROUND_WORK

    return rounds()


def _plan_round(points: list[_Point], realisations: int, budget: float, workers: int) -> list[tuple[_Point, range]]:
    """Tasks worth `budget` for each worker, and as many for one as for another."""
    tasks: list[tuple[_Point, range]] = []
    while waiting := [point for point in points if point.planned < realisations]:
        if budget <= 0 and len(tasks) % workers == 0:
            break
        point = max(waiting, key=_Point.urgency)
        tasks.append((point, point.plan(realisations)))
        budget -= point.work * len(tasks[-1][1]) / workers
    return tasks
