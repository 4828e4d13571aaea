"""Files that arrive over the socket in pieces. They are held in memory, and only until they are read."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar
from weakref import WeakSet

from app.session.feeds import Send
from lessons.kit import Refusal, workers
from lessons.kit.controls import Upload
from lessons.kit.refusals import explain

MOST_FILES = 5000
SERVER_LIMIT = 2**30  # Bytes on their way in, over all students.


class Transfer:
    _under_way: ClassVar[WeakSet["Transfer"]] = WeakSet()

    def __init__(self, number: int, files: Sequence[Any], limit: int) -> None:
        """`files` holds a name and a size for each file; their bytes then follow end to end."""
        self.number = number
        self.received = bytearray()
        self._files = [(str(name)[:200], abs(int(size))) for name, size in files]
        self.size = sum(size for _, size in self._files)
        if len(self._files) > MOST_FILES:
            raise Refusal(f"That is {len(self._files):,} files; the limit is {MOST_FILES:,} at once.")
        if self.size > limit:
            raise Refusal(f"The files hold {self.size / 2**20:,.0f} MiB; the limit is {limit / 2**20:,.0f} MiB.")
        self._under_way.add(self)

    def add(self, offset: int, piece: bytes) -> None:
        if offset != len(self.received) or offset + len(piece) > self.size:
            raise Refusal("The files did not arrive in order. Please choose them again.")
        if len(piece) + sum(len(each.received) for each in self._under_way) > SERVER_LIMIT:
            raise Refusal("The server is busy with other uploads. Please try again in a minute.")
        self.received += piece

    def take_files(self) -> list[tuple[str, bytes]]:
        contents, start = [], 0
        for name, size in self._files:
            contents.append((name, bytes(memoryview(self.received)[start : start + size])))
            start += size
        self.received = bytearray()
        return contents


class Receiver:
    """One session's uploads. Each has a number, and a newer one replaces any that is still under way."""

    def __init__(self, upload: Upload, send: Send, keep: Callable[[Any], None]) -> None:
        self._upload, self._send, self._keep = upload, send, keep
        self._transfer: Transfer | None = None
        self._readings: set[asyncio.Task[None]] = set()
        self._one_at_a_time = asyncio.Lock()

    def receive(self, number: int, message: Mapping[str, Any]) -> None:
        try:
            transfer = self._advance(number, message)
        except Exception as failure:
            self._transfer = None
            self._answer(number, problem=explain(failure))
            return
        if transfer and len(transfer.received) < transfer.size:
            self._answer(number, received=len(transfer.received))
        elif transfer:
            self._readings.add(reading := asyncio.create_task(self._read(transfer)))
            reading.add_done_callback(self._readings.discard)

    def close(self) -> None:
        self._transfer = None

    def _advance(self, number: int, message: Mapping[str, Any]) -> Transfer | None:
        match message, self._transfer:
            case {"files": list(files)}, _:
                self._transfer = None
                self._transfer = Transfer(number, files, self._upload.limit)
            case {"payload": bytes(piece), "offset": offset}, Transfer() as transfer if transfer.number == number:
                transfer.add(offset, piece)
            case _:
                return None
        return self._transfer

    async def _read(self, transfer: Transfer) -> None:
        def read() -> Any:
            files = transfer.take_files() if transfer is self._transfer else []
            return self._upload.read(files) if files else None

        try:
            async with self._one_at_a_time:
                value = await asyncio.wrap_future(workers.SLOW.submit(read))
            if transfer is self._transfer:
                self._keep(value)
                self._answer(transfer.number, done=True)
        except Exception as failure:
            self._answer(transfer.number, problem=explain(failure))
        if transfer is self._transfer:
            self._transfer = None

    def _answer(self, number: int, **content: Any) -> None:
        self._send({"kind": "upload", "number": number, **content})
