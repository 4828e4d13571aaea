"""A student without a browser, who speaks the same Bokeh protocol as the page."""

import asyncio
import base64
import gzip
import json
import time
from itertools import count

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect


class BokehClient:
    async def connect(self, socket_url, token, origin):
        request = HTTPRequest(socket_url.replace("http", "ws", 1), headers={"Origin": origin}, request_timeout=60)
        self.socket = await websocket_connect(request, subprotocols=["bokeh", token])
        self.socket.protocol.set_nodelay(True)
        self._ids = count()
        await self.read()
        self.write("PULL-DOC-REQ", {})
        while (message := await self.read())[0] != "PULL-DOC-REPLY":
            pass
        self.document = message[1]["doc"]
        self.event("document_ready")

    def write(self, kind, content):
        for part in ({"msgid": str(next(self._ids)), "msgtype": kind}, {}, content):
            self.socket.write_message(json.dumps(part))

    def event(self, name, **values):
        data = {"type": "event", "name": name, "values": encode(values)}
        self.write("PATCH-DOC", {"events": [{"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": data}]})

    async def read(self):
        """A message's type, its content and its buffers."""
        header, _, content = [json.loads(await self._fragment()) for _ in range(3)]
        buffers = [(await self._fragment(), await self._fragment())[1] for _ in range(header.get("num_buffers", 0))]
        return header["msgtype"], content, buffers

    async def _fragment(self):
        if (fragment := await self.socket.read_message()) is None:
            raise ConnectionError("the socket closed")
        return fragment


class Reference(dict):
    """A model, which is sent as its id."""


def encode(value):
    if isinstance(value, bytes):
        return {"type": "bytes", "data": base64.b64encode(gzip.compress(value)).decode()}
    if isinstance(value, dict) and not isinstance(value, Reference):
        return {"type": "map", "entries": [[key, encode(each)] for key, each in value.items()]}
    return value


def decode(value):
    if isinstance(value, dict) and value.get("type") == "map":
        return {key: decode(each) for key, each in value.get("entries", [])}
    return value


class Student(BokehClient):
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
        ticket = await AsyncHTTPClient().fetch(f"{self.url}ticket", method="POST", body="", request_timeout=60)
        await self.connect(f"{self.url}live/ws", json.loads(ticket.body)["token"], "/".join(self.url.split("/")[:3]))
        self.wire = Reference(id=self.document["roots"][0]["id"])
        self._listener = asyncio.create_task(self._listen())
        self.send(kind="open", lesson=self.lesson)
        await self.set()
        return time.perf_counter() - start

    def send(self, **message):
        self.event("data_event", model=self.wire, data=message)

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
        while True:
            _, content, _ = await self.read()
            for event in content.get("events", []):
                if event["kind"] == "MessageSent":
                    self._receive(decode(decode(event["msg_data"]["values"])["data"]))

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
