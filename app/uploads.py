"""Files that arrive over the socket in pieces. They are held in memory, and only until they are read."""

from collections.abc import Sequence
from typing import Any, ClassVar
from weakref import WeakSet

MOST_FILES = 5000
SERVER_LIMIT = 1_000_000_000  # Bytes on their way in, over all students.


class Transfer:
    _under_way: ClassVar[WeakSet["Transfer"]] = WeakSet()

    def __init__(self, files: Sequence[Sequence[Any]], limit: int) -> None:
        """`files` holds a name and a size for each file; their bytes then follow end to end."""
        self._files = [(str(name)[:200], abs(int(size))) for name, size in files]
        self._size = sum(size for _, size in self._files)
        self._received = bytearray()
        if len(self._files) > MOST_FILES:
            raise ValueError(f"That is {len(self._files):,} files; the limit is {MOST_FILES:,} at once.")
        if self._size > limit:
            raise ValueError(f"The files hold {self._size / 1e6:,.0f} MB; the limit is {limit / 1e6:,.0f} MB.")
        if self._size + sum(other._size for other in self._under_way) > SERVER_LIMIT:
            raise ValueError("The server is busy with other uploads. Please try again in a minute.")
        self._under_way.add(self)

    @property
    def received(self) -> int:
        return len(self._received)

    @property
    def complete(self) -> bool:
        return self.received == self._size

    def add(self, piece: bytes) -> None:
        if self.received + len(piece) > self._size:
            raise ValueError("The files are larger than announced. Please choose them again.")
        self._received += piece

    def files(self) -> list[tuple[str, bytes]]:
        contents, start = [], 0
        for name, size in self._files:
            contents.append((name, bytes(memoryview(self._received)[start : start + size])))
            start += size
        self._received = bytearray()
        return contents
