"""A bad network between a browser and a server, on loopback."""

import asyncio
import threading
from contextlib import suppress
from urllib.parse import urlsplit

from tests.support.servers import free_port


class Cable:
    """A relay that can be slow, refuse WebSockets, hang up, or fall silent as a cut cable does."""

    def __init__(self, url, delay=0.0):
        self.target, self.delay = urlsplit(url).port, delay
        self.is_cut = self.is_down = self.blocks_sockets = False
        port = free_port()
        self.url = f"http://127.0.0.1:{port}/"
        self._writers = []
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        asyncio.run_coroutine_threadsafe(asyncio.start_server(self._join, "127.0.0.1", port), self._loop).result()

    def hang_up(self, stay_down=False):
        self.is_down = stay_down
        for writer in self._writers:
            self._loop.call_soon_threadsafe(writer.close)

    async def _join(self, near_reader, near_writer):
        if self.is_down:
            return near_writer.close()
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.target)
        self._writers += [near_writer, far_writer]
        return await asyncio.gather(self._carry(near_reader, far_writer), self._carry(far_reader, near_writer))

    async def _carry(self, reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(1 << 20):
                if self.blocks_sockets and b"upgrade: websocket" in data.lower():
                    break
                await asyncio.sleep(self.delay)
                while self.is_cut:
                    await asyncio.sleep(0.05)
                writer.write(data)
        writer.close()
