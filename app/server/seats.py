"""The limit on open pages in one process. A socket and a Panel session each take one seat."""

import os
from collections.abc import Hashable

MOST = int(os.environ.get("LATTICE_TUTOR_SESSIONS", "500"))

_taken: set[Hashable] = set()


def are_all_taken() -> bool:
    return len(_taken) >= MOST


def take(holder: Hashable) -> None:
    _taken.add(holder)


def release(holder: Hashable) -> None:
    _taken.discard(holder)
