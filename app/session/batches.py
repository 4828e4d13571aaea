"""One run of one of a lesson's streams, cut into batches for the browser."""

import threading
import time
from collections.abc import Hashable, Mapping
from typing import Any

from cachetools import LRUCache

from app.session.packing import Batch, pack, picture_bytes
from lessons.kit import Lesson, Refusal
from lessons.kit.lesson import Stream, call
from lessons.kit.refusals import explain
from lessons.kit.results import Run

MESSAGE_SECONDS = 0.02  # Steps are gathered for this long, since each message has a cost of its own.
MESSAGE_BYTES = 500_000
FIRST_BYTES = 60_000  # A large first picture goes at once, since the next step will be a long one.
LARGEST_CACHED_RUN = 200_000

# A class that opens one link computes it once.
_finished: LRUCache[Hashable, Batch] = LRUCache(16_000_000, lambda batch: batch.size)
_finished_lock = threading.Lock()


class Batches:
    def __init__(
        self, lesson: Lesson, stream: Stream, state: Mapping[str, Any], cache_key: Hashable | None, shown: int = 0
    ) -> None:
        """A page that has reconnected holds the first `shown` steps already. They are computed, but not sent."""
        self.seconds = 0.0
        self._steps = call(stream, state)
        self._count, self._shown = 0, shown
        self._cache_key = None if shown else cache_key
        self._whole = Run(lesson, state)  # Filled only for as long as the cache would take it.

    def recall(self) -> Batch | None:
        """The whole run at once, if the same one has finished lately."""
        with _finished_lock:
            return _finished.get(self._cache_key)

    def advance(self) -> Batch:
        """Compute the next batch. Called from a worker thread, one call at a time."""
        start, part = time.perf_counter(), self._empty_run()
        try:
            try:
                done = self._gather(part, deadline=start + MESSAGE_SECONDS)
            except Refusal as refusal:  # What came before it still counts.
                return pack(part, True, self._count, str(refusal))
            batch = pack(part, done, self._count)
            self._remember(part, batch)
            self.seconds += time.perf_counter() - start
            return batch
        except Exception as failure:
            return pack(self._empty_run(), True, self._count, explain(failure))

    def _empty_run(self) -> Run:
        return Run(self._whole.lesson, self._whole.state)

    def _gather(self, part: Run, deadline: float) -> bool:
        for step in self._steps:
            self._count += 1
            if self._count > self._shown:
                part.fold(step)
            if time.perf_counter() > deadline or picture_bytes(part) > (MESSAGE_BYTES if self.seconds else FIRST_BYTES):
                return False
        return True

    def _remember(self, part: Run, batch: Batch) -> None:
        if self._cache_key is None:
            return
        self._whole.fold(part.updates)
        if picture_bytes(self._whole) > LARGEST_CACHED_RUN:
            self._cache_key, self._whole = None, self._empty_run()
        elif batch.done:
            whole = pack(self._whole, True, self._count) if self.seconds else batch
            with _finished_lock:
                _finished[self._cache_key] = whole
