"""One run of one of a lesson's streams, cut into messages for the browser."""

import json
import threading
import time
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from cachetools import LRUCache

from app.failures import explain
from lessons.kit import Refusal, Steps, Update
from lessons.kit.lesson import Stream, call

MESSAGE_SECONDS = 0.02  # Steps are gathered for this long, since each message has a cost of its own.
MESSAGE_BYTES = 500_000
FIRST_BYTES = 60_000  # A large first picture goes at once, since the next step will be a long one.
LARGEST_CACHED_RUN = 200_000


@dataclass(frozen=True)
class Batch:
    """Updates as JSON, in which each array is a reference into `arrays`."""

    updates: str
    arrays: bytes
    done: bool
    steps: int  # How far the run has come.
    problem: str = ""


# A class that opens one link computes it once.
_finished: LRUCache[Hashable, Batch] = LRUCache(16_000_000, lambda batch: len(batch.updates) + len(batch.arrays))
_finished_lock = threading.Lock()


class Run:
    def __init__(self, stream: Stream, values: Mapping[str, Any], cache_key: Hashable | None, shown: int = 0) -> None:
        """A page that has reconnected holds the first `shown` steps already. They are computed, but not sent."""
        self.seconds = 0.0
        self._count, self._shown = 0, shown
        self._steps: Steps = call(stream, values)
        self._cache_key = None if shown else cache_key
        self._history: list[Update] = []

    def recall(self) -> Batch | None:
        """The whole run at once, if the same one has finished lately."""
        with _finished_lock:
            return _finished.get(self._cache_key)

    def advance(self) -> Batch:
        """Compute the next message. Called from a worker thread, one call at a time."""
        start = time.perf_counter()
        updates: list[Update] = []
        try:
            try:
                done = self._gather(updates, deadline=start + MESSAGE_SECONDS)
            except Refusal as refusal:  # What came before it still counts.
                return pack(updates, True, self._count, str(refusal))
            self.seconds += time.perf_counter() - start
            self._remember(updates, done)
            return pack(updates, done, self._count)
        except Exception as failure:
            return pack([], True, self._count, explain(failure))

    def _gather(self, updates: list[Update], deadline: float) -> bool:
        for step in self._steps:
            if not all(isinstance(update, Update) for update in step):
                raise TypeError("A stream must yield a flat list of updates. Is the * before numbers(...) missing?")
            self._count += 1
            updates += step if self._count > self._shown else []
            if time.perf_counter() > deadline or _size(updates) > (MESSAGE_BYTES if self.seconds else FIRST_BYTES):
                return False
        return True

    def _remember(self, updates: list[Update], done: bool) -> None:
        if self._cache_key is None:
            return
        self._history = _latest(self._history + updates)
        if _size(self._history) > LARGEST_CACHED_RUN:
            self._cache_key, self._history = None, []
        elif done:
            whole = pack(self._history, True, self._count)
            with _finished_lock:
                _finished[self._cache_key] = whole


def pack(updates: list[Update], done: bool, steps: int, problem: str = "") -> Batch:
    arrays = bytearray()

    def refer_to(array: np.ndarray | np.generic) -> Any:
        if isinstance(array, np.generic):
            return array.item()
        arrays.extend(bytes(-len(arrays) % 8))  # A typed array must start on a multiple of its item size.
        reference = {"dtype": array.dtype.name, "offset": len(arrays), "length": array.size}
        arrays.extend(array.tobytes())
        return reference

    entries = [{"target": each.target, "appends": each.appends, **each.content} for each in _latest(updates)]
    return Batch(json.dumps(entries, default=refer_to, allow_nan=False), bytes(arrays), done, steps, problem)


def _latest(updates: list[Update]) -> list[Update]:
    """Drop each update that a later one replaces."""
    last = {update.target: index for index, update in enumerate(updates) if not update.appends}
    return [update for index, update in enumerate(updates) if index >= last.get(update.target, 0)]


def _size(updates: Iterable[Update]) -> int:
    return sum(getattr(value, "nbytes", 0) for update in updates for value in update.content.values())
