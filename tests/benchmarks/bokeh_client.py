"""A client of Bokeh's own protocol, for the conventional page."""

import json
from itertools import count

from tornado.httpclient import HTTPRequest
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

    def event(self, name):
        data = {"type": "event", "name": name, "values": {"type": "map", "entries": []}}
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
