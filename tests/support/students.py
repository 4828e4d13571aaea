"""A student without a browser, who speaks the page's protocol."""

import asyncio
import time

from tornado.httpclient import HTTPRequest
from tornado.websocket import websocket_connect

from app.session import wire


class Student:
    def __init__(self, url, lesson):
        self.url, self.lesson = url, lesson
        self.request = 0
        self.running = {}
        self.batches = 0
        self.problems = []
        self.inbox = asyncio.Queue()

    async def open(self):
        """Returns the seconds to the first picture."""
        start = time.perf_counter()
        headers = {"Origin": "/".join(self.url.split("/")[:3])}
        address = f"{self.url}socket/{self.lesson}".replace("http", "ws", 1)
        self.socket = await websocket_connect(HTTPRequest(address, headers=headers, request_timeout=60))
        self.socket.protocol.set_nodelay(True)
        self._listener = asyncio.create_task(self._listen())
        await self.set()
        return time.perf_counter() - start

    def send(self, **message):
        self.socket.write_message(wire.encode(message), binary=True)

    async def set(self, **values):
        """Returns the seconds until every quick stream that the change restarts has sent a picture."""
        start = time.perf_counter()
        self.request += 1
        self._answered = asyncio.get_running_loop().create_future()
        self.send(kind="set", request=self.request, values=values)
        await asyncio.wait_for(self._answered, 60)
        return time.perf_counter() - start

    async def finish(self):
        while self.running:
            await asyncio.sleep(0.01)

    def close(self):
        self._listener.cancel()
        self.socket.close()

    async def _listen(self):
        while (data := await self.socket.read_message()) is not None:
            self._receive(wire.decode(data))

    def _receive(self, message):
        if message["kind"] == "state":
            self.state = message
            self.problems += message["problems"]
            self.running |= dict.fromkeys(message["restarted"], message["request"])
            self._awaited = {name for name, speed in message["restarted"].items() if speed == "quick"}
        elif message["kind"] == "batch" and self.running.get(message["stream"]) == message["request"]:
            self.batches += 1
            self.last_batch = message
            self.problems += [message["problem"]] if message["problem"] else []
            if message["done"]:
                del self.running[message["stream"]]
            else:
                self.send(kind="more", stream=message["stream"], request=message["request"])
            self._awaited.discard(message["stream"])
        else:
            self.inbox.put_nowait(message)
            return
        if self.state["request"] == self.request and not self._awaited and not self._answered.done():
            self._answered.set_result(None)
