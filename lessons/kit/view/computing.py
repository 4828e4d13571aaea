"""Keeps a `Run` in step with a view's settings, computing in threads.

There is no queue: a loop takes the newest settings each time that it comes round. Only the streams that need a
changed setting start again. Studies have a loop of their own, and wait until the settings have rested.
"""

import asyncio
import math
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import panel as pn

from lessons.kit.lesson import Lesson, Stream, call, needs
from lessons.kit.refusals import explain
from lessons.kit.results import Run
from lessons.kit.updates import Steps
from lessons.kit.workers import QUICK, SLOW

QUICK_SECONDS, STUDY_SECONDS = 0.1, 0.2  # Steps are gathered for this long, since each drawing has a cost of its own.
REST_SECONDS = 0.15


class Job:
    """One stream, for one choice of the settings that it needs."""

    def __init__(self, lesson: Lesson, stream: Stream, state: Mapping[str, Any]) -> None:
        self.stream, self.part = stream, Run(lesson, state)
        self.is_done, self.problem = False, ""
        self._steps: Steps | None = None

    def suits(self, state: Mapping[str, Any]) -> bool:
        keys = needs(self.stream)
        return [state[key] for key in keys] == [self.part.state[key] for key in keys]

    def advance(self, seconds: float) -> Callable[[], None]:
        """Compute, in any thread. Call the result where the job is read, to fold in what is new."""
        new, deadline = Run(self.part.lesson, self.part.state), time.perf_counter() + seconds
        is_done, problem = True, ""
        try:
            self._steps = self._steps or iter(call(self.stream, self.part.state))
            for step in self._steps:
                new.fold(step)
                if time.perf_counter() > deadline:
                    is_done = False
                    break
        except Exception as failure:
            problem = explain(failure)

        def keep() -> None:
            self.part.fold(new.updates)
            self.is_done, self.problem = is_done, problem

        return keep


class Computation:
    def __init__(
        self, lesson: Lesson, state: Mapping[str, Any], hidden: Collection[str], on_change: Callable[[], None]
    ) -> None:
        self.is_stopped = False
        self._lesson, self._hidden, self._on_change = lesson, hidden, on_change
        self._wanted = self._state = state  # The second is the state of the jobs that are shown.
        self._quick = self._jobs(lesson.streams, state)
        self._studies = self._jobs(lesson.studies, state)
        self._is_following = self._is_studying = self._is_closed = False
        self._rested_at = 0.0

    @property
    def run(self) -> Run:
        run = Run(self._lesson, self._state, self._hidden)
        for job in (*self._quick, *self._studies):
            run.fold(job.part.updates)
        return run

    @property
    def problems(self) -> list[str]:
        return list(dict.fromkeys(job.problem for job in (*self._quick, *self._studies) if job.problem))

    @property
    def has_studies_left(self) -> bool:
        return bool(_due(self._studies))

    @property
    def is_busy(self) -> bool:
        is_behind = self._wanted is not self._state or bool(_due(self._quick))
        return not self._is_closed and (is_behind or (self.has_studies_left and not self.is_stopped))

    def finish_quick_streams(self) -> None:
        """Here and now, before any loop has started."""
        for job in self._quick:
            job.advance(math.inf)()

    def want(self, state: Mapping[str, Any]) -> None:
        self._wanted, self._rested_at = state, time.monotonic() + REST_SECONDS
        if not self._is_following:
            self._is_following = True
            pn.state.execute(self._follow)

    def stop_or_resume(self) -> None:
        self.is_stopped = not self.is_stopped
        self.want(self._wanted)

    def close(self) -> None:
        self._is_closed = True

    def _jobs(self, streams: Sequence[Stream], state: Mapping[str, Any], old: Iterable[Job] = ()) -> list[Job]:
        kept = {job.stream: job for job in old if job.suits(state)}
        return [kept.get(stream) or Job(self._lesson, stream, state) for stream in streams]

    async def _follow(self) -> None:
        jobs = self._quick
        try:
            while not self._is_closed:
                state = self._wanted
                jobs = self._jobs(self._lesson.streams, state, jobs)
                await _advance(_due(jobs), QUICK, QUICK_SECONDS)
                # The old picture stays until there is a new one. That is shown even if the slider has moved on.
                if all(job.is_done or job.part.updates for job in jobs):
                    self._show(state, jobs)
                if state is self._wanted and not _due(jobs):
                    break
        finally:
            self._is_following = False
        if not self._is_studying:
            await self._study()

    def _show(self, state: Mapping[str, Any], quick: list[Job]) -> None:
        studies = self._jobs(self._lesson.studies, state, self._studies)
        self.is_stopped &= studies == self._studies
        self._state, self._quick, self._studies = state, quick, studies
        self._announce()

    async def _study(self) -> None:
        self._is_studying = True
        try:
            while self.has_studies_left and not (self.is_stopped or self._is_closed):
                if self._is_following or time.monotonic() < self._rested_at:
                    await asyncio.sleep(REST_SECONDS / 3)
                else:
                    await _advance(_due(self._studies), SLOW, STUDY_SECONDS)
                    self._announce()
        finally:
            self._is_studying = False

    def _announce(self) -> None:
        if not self._is_closed:
            self._on_change()


def _due(jobs: Iterable[Job]) -> list[Job]:
    return [job for job in jobs if not job.is_done]


async def _advance(jobs: Sequence[Job], threads: ThreadPoolExecutor, seconds: float) -> None:
    for keep in await asyncio.wrap_future(threads.submit(lambda: [job.advance(seconds / len(jobs)) for job in jobs])):
        keep()
