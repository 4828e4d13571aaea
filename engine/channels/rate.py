"""The symmetric information rate, by Monte Carlo."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np

from engine._core import checks
from engine._core.cores import usable_cores
from engine.channels.gaussian import LARGEST_SIZE
from engine.channels.gbp import fitted_window
from engine.channels.model import Channel, Floats, checked_channel
from engine.channels.realisations import SMALLEST_CORRECTED_SIZE, Ensemble
from engine.channels.regression import allow_for_rare_events, controlled_mean

MOST_REALISATIONS = 10**6
# Work is counted in window states visited by one pass, so that the plan does not depend on any clock.
_TASK_WORK = 4_000_000  # About 10 ms.
_ROUND_WORK = 8 * _TASK_WORK  # For each core.
_FIRST_ROUND_WORK = 3 * _ROUND_WORK
_ROUGH_COUNT = 8  # Every point gets this many realisations before its error decides its turn.


@dataclass(frozen=True)
class RateEstimate:
    bits: float  # per site
    standard_error: float
    realisations: int
    unconverged: int  # of those realisations; they are averaged in as GBP left them


def information_rate(
    channel: Channel,
    size: int = 30,
    realisations: int = 1000,
    seed: int = 1,
    executor: Executor | None = None,
    edge_corrected: bool = False,
) -> RateEstimate:
    """The mean of −ln p(y) / size² − ½ ln(2πeσ²) over random lattices, in bits, with ln p(y) from GBP.

    With `edge_corrected` it is the rate of the infinite plane. The work goes to `executor`, or to all cores;
    the result depends on the seed alone.

    >>> rate = information_rate(Channel("hex", alpha=0.5, snr_db=0), realisations=50)
    >>> round(rate.bits, 2), rate.standard_error < 0.001
    (0.56, True)
    """
    [estimate] = next(_estimate([channel], size, realisations, seed, executor, edge_corrected, streamed=False))
    return estimate


def refine_rates(
    channels: Sequence[Channel],
    size: int = 30,
    realisations: int = 1000,
    seed: int = 1,
    executor: Executor | None = None,
    edge_corrected: bool = False,
) -> Iterator[list[RateEstimate]]:
    """Ever better estimates for each channel, in short rounds that end at `information_rate`'s values.

    The noisiest points are served first. A point that has had no turn yet is NaN. Nothing runs between rounds.
    """
    return _estimate(channels, size, realisations, seed, executor, edge_corrected, streamed=True)


class _Point:
    """One channel's realisations so far."""

    def __init__(self, channel: Channel, ensemble: Ensemble) -> None:
        self.channel, self.ensemble = channel, ensemble
        self.work = (ensemble.size + ensemble.rim) ** 2 * (channel.users + 1) ** 9 + 20_000
        self.planned = 0
        self.tables: list[Floats] = []
        self.estimate = RateEstimate(math.nan, math.nan, 0, 0)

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
        bits, error = controlled_mean(table[:, 1], table[:, 2:])
        error = allow_for_rare_events(error, self.channel.input_entropy - bits, len(table) * self.ensemble.sites)
        self.estimate = RateEstimate(bits, error, len(table), int(table[:, 0].sum()))


def _estimate(
    channels: Sequence[Channel],
    size: int,
    realisations: int,
    seed: int,
    executor: Executor | None,
    edge_corrected: bool,
    streamed: bool,
) -> Iterator[list[RateEstimate]]:
    """Check the arguments now, and return the rounds to come."""
    size = checks.whole_number("size", size, SMALLEST_CORRECTED_SIZE if edge_corrected else 1, LARGEST_SIZE)
    realisations = checks.whole_number("realisations", realisations, 2, MOST_REALISATIONS)
    ensemble = Ensemble(size, checks.whole_number("seed", seed), bool(edge_corrected))
    points = [_Point(checked_channel(channel), ensemble) for channel in channels]
    for point in points:
        fitted_window(point.channel, (size, size), 3)

    def rounds() -> Iterator[list[RateEstimate]]:
        count, budget = (min(_ROUGH_COUNT, realisations), _FIRST_ROUND_WORK) if streamed else (realisations, math.inf)
        with nullcontext(executor) if executor else ThreadPoolExecutor(usable_cores()) as pool:
            while tasks := _plan_round(points, count, budget * usable_cores()):
                served, numbers = zip(*tasks, strict=True)
                tables = pool.map(ensemble.measure, [point.channel for point in served], numbers)
                for point, table in zip(served, tables, strict=True):
                    point.tables.append(table)
                for point in set(served):
                    point.update()
                yield [point.estimate for point in points]
                count, budget = realisations, _ROUND_WORK

    return rounds()


def _plan_round(points: list[_Point], realisations: int, budget: float) -> list[tuple[_Point, range]]:
    tasks: list[tuple[_Point, range]] = []
    while waiting := [point for point in points if point.planned < realisations]:
        if budget <= 0 and len(tasks) % usable_cores() == 0:
            break
        point = max(waiting, key=_Point.urgency)
        tasks.append((point, point.plan(realisations)))
        budget -= point.work * len(tasks[-1][1])
    return tasks
