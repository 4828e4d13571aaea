"""One student's visit to one lesson: the server's side of the protocol in docs/architecture.md."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from app.session.feeds import Feed, Send
from app.session.uploads import Receiver
from lessons.kit import Lesson
from lessons.kit.controls import Upload
from lessons.kit.lesson import call
from lessons.kit.links import Link
from lessons.kit.refusals import explain
from lessons.kit.values import check

MOST_KEYS = 50


class Visit:
    def __init__(self, lesson: Lesson, send: Send) -> None:
        self._lesson = lesson
        self._send = send
        self._values: dict[str, Any] = {}
        streams = (*lesson.streams, *lesson.studies)
        self._feeds = {stream.__name__: Feed(lesson, stream, send) for stream in streams}
        self._receivers = {
            key: Receiver(parameter, send, partial(self._values.__setitem__, key))
            for key, parameter in lesson.parameters.items()
            if isinstance(parameter, Upload)
        }

    def receive(self, message: Mapping[str, Any]) -> None:
        match message:
            case {"kind": "set", "request": int(request), "values": dict(given)} if len(given) <= MOST_KEYS:
                self._set(request, given)
            case {"kind": "resume", "values": dict(given), "runs": dict(runs)} if len(given) <= MOST_KEYS:
                self._resume(given, runs)
            case {"kind": "more", "request": int(request), "stream": str(name)} if name in self._feeds:
                self._feeds[name].more(request)
            case {"kind": "upload", "key": str(key), "number": int(number)} if key in self._receivers:
                self._receivers[key].receive(number, message)
            case {"kind": "ping"}:
                self._send({"kind": "pong"})

    def close(self) -> None:
        for feed in self._feeds.values():
            feed.close()
        for receiver in self._receivers.values():
            receiver.close()
        self._values.clear()

    def _resume(self, given: Mapping[str, Any], runs: Mapping[str, Any]) -> None:
        """After a cut, the page keeps its results, and each run goes on from where the page has it."""
        state = self._lesson.state(Link.read(self._lesson, {key: str(raw) for key, raw in given.items()}).values)
        for name, feed in self._feeds.items():
            match runs.get(name):
                case {"request": int(request), "steps": int(steps), "done": bool(done)}:
                    feed.take_over(state, request, True, steps, done)

    def _set(self, request: int, given: Mapping[str, Any]) -> None:
        good, problems = check(self._lesson, given)
        answer = {"kind": "state", "request": request, "values": {}, "restarted": {}}
        try:
            state = self._lesson.state(self._values | good)
            answer |= {"unused": list(call(self._lesson.unused, state)), "code": call(self._lesson.code, state)}
            answer["standIns"] = self._lesson.stand_ins(state)
            # What comes of a student's own files stays out of the cache that all sessions share.
            shared = not any(state[key] for key in self._receivers)
            restarted = [feed for feed in self._feeds.values() if feed.follow(state, request, shared)]
            speeds = {feed.name: "study" if feed.is_study else "quick" for feed in restarted}
            answer |= {"values": good, "restarted": speeds, "usesFiles": not shared}
            self._values |= good
        except Exception as failure:
            problems.append(explain(failure))
        self._send(answer | {"problems": problems})
