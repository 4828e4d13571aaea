"""One student's visit to one lesson: the server's side of the protocol in docs/architecture.md."""

import asyncio
from collections.abc import Mapping
from typing import Any

from app import workers
from app.feeds import Feed, Send
from app.uploads import Transfer
from app.values import check, linkable
from lessons.kit import Lesson
from lessons.kit.controls import Upload
from lessons.kit.lesson import call

MOST_KEYS = 50


class Visit:
    def __init__(self, lesson: Lesson, send: Send) -> None:
        self._lesson = lesson
        self._send = send
        self._values = lesson.state({})
        streams = (*lesson.streams, *lesson.studies)
        self._feeds = {stream.__name__: Feed(stream, stream in lesson.studies, send) for stream in streams}
        self._transfer: Transfer | None = None
        self._reading: asyncio.Task[None] | None = None

    def receive(self, message: Mapping[str, Any]) -> None:
        match message:
            case {"kind": "set", "request": int(request), "values": dict(given)} if len(given) <= MOST_KEYS:
                self._set(request, given)
            case {"kind": "more", "request": int(request), "stream": str(name)} if name in self._feeds:
                self._feeds[name].more(request)
            case {"kind": "upload", "key": str(key)} if isinstance(self._lesson.parameters.get(key), Upload):
                self._upload(key, message)
            case _:
                self._send({"kind": "pong"})

    def close(self) -> None:
        for feed in self._feeds.values():
            feed.close()
        self._values, self._transfer = self._lesson.state({}), None

    def _set(self, request: int, given: Mapping[str, Any]) -> None:
        good, problems = check(self._lesson, given)
        self._values = self._lesson.state(self._values | good)
        # What comes of a student's own files stays out of the cache that all sessions share.
        shared = not any(self._values[key] for key in self._lesson.parameters.keys() - linkable(self._lesson))
        restarted = [feed for feed in self._feeds.values() if feed.follow(self._values, request, shared)]
        answer = {
            "kind": "state",
            "request": request,
            "values": good,
            "problems": problems,
            "restarted": {feed.name: "study" if feed.is_study else "quick" for feed in restarted},
            "unused": list(call(self._lesson.unused, self._values)),
            "code": call(self._lesson.code, self._values),
        }
        self._send(answer)

    def _upload(self, key: str, message: Mapping[str, Any]) -> None:
        upload = self._lesson.parameters[key]
        assert isinstance(upload, Upload)
        try:
            if self._reading:
                raise ValueError("The last files are still being read. Please try again in a moment.")
            if "files" in message:
                self._transfer = Transfer(message["files"], upload.limit)
            elif self._transfer:
                self._transfer.add(message["piece"])
        except ValueError as refusal:
            self._transfer = None
            self._send({"kind": "upload", "problem": str(refusal)})
        if self._transfer and self._transfer.complete:
            self._reading = asyncio.create_task(self._read(key, upload, self._transfer))
            self._transfer = None
        elif self._transfer:
            self._send({"kind": "upload", "received": self._transfer.received})

    async def _read(self, key: str, upload: Upload, transfer: Transfer) -> None:
        def read() -> Any:
            files = transfer.files()
            return upload.read(files) if files else None

        try:
            self._values = self._values | {key: await asyncio.wrap_future(workers.SLOW.submit(read))}
            self._send({"kind": "upload", "done": True})
        except ValueError as refusal:
            self._send({"kind": "upload", "problem": str(refusal)})
        finally:
            self._reading = None
