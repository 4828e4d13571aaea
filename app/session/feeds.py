"""Feeds one stream's results to one page, at the pace at which the page asks for them.

The browser asks for each message after the first. A slow link therefore builds no backlog, and work
ends by itself when a student presses stop, moves on or leaves.
"""

import asyncio
from collections.abc import Callable, Mapping
from typing import Any

from app.session.batches import Batches
from app.session.packing import Batch
from lessons.kit import workers
from lessons.kit.lesson import Lesson, Stream, needs

SETTLE_SECONDS = 0.1  # A study starts once its sliders have rested this long.
QUICK_SECONDS = 0.3  # A run that has had this much time moves to the slow queue.

Send = Callable[[dict[str, Any]], None]


class Feed:
    def __init__(self, lesson: Lesson, stream: Stream, send: Send) -> None:
        self.name = stream.__name__
        self.is_study = stream in lesson.studies
        self._lesson, self._stream = lesson, stream
        self._send = send
        self._inputs: tuple[Any, ...] | None = None
        self._batches: Batches | None = None
        self._request = 0
        self._answering: dict[Batches, asyncio.Task[None]] = {}
        # A step cannot be interrupted, so a new run may overtake one step of an old run, but no more.
        self._in_flight = asyncio.Semaphore(2)

    def follow(self, values: Mapping[str, Any], request: int, shared: bool) -> bool:
        """Start a new run if the stream's settings have changed, and say whether they have."""
        if self._inputs_of(values) == self._inputs:
            return False
        self.take_over(values, request, shared)
        self.more(request)
        return True

    def take_over(
        self, values: Mapping[str, Any], request: int, shared: bool, steps: int = 0, done: bool = False
    ) -> None:
        """Stand ready to go on with a run of which the page holds this many steps."""
        self._inputs, self._request = self._inputs_of(values), request
        cache_key = (self._stream, self._inputs) if shared else None
        self._batches = None if done else Batches(self._lesson, self._stream, values, cache_key, steps)

    def more(self, request: int) -> None:
        if request == self._request and self._batches and self._batches not in self._answering:
            self._answering[self._batches] = asyncio.create_task(self._answer(self._batches))

    def close(self) -> None:
        self._batches = self._inputs = None

    def _inputs_of(self, values: Mapping[str, Any]) -> tuple[Any, ...]:
        return tuple(values[key] for key in needs(self._stream))

    async def _answer(self, batches: Batches) -> None:
        try:
            batch = await self._next_batch(batches)
        finally:
            del self._answering[batches]
        if batch and batches is self._batches:
            self._batches = None if batch.done else batches
            self._send({"kind": "batch", "stream": self.name, "request": self._request, **vars(batch)})

    async def _next_batch(self, batches: Batches) -> Batch | None:
        if not batches.seconds:
            if recalled := batches.recall():
                return recalled
            if self.is_study:
                await asyncio.sleep(SETTLE_SECONDS)
        queue = workers.SLOW if self.is_study or batches.seconds > QUICK_SECONDS else workers.QUICK
        async with self._in_flight:
            # The run may be replaced while it waits.
            return await asyncio.wrap_future(
                queue.submit(lambda: batches.advance() if batches is self._batches else None)
            )
