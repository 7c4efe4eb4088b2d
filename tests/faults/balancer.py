"""A load balancer with no memory: each new connection goes to the next server that is up."""

import asyncio
import contextlib
from collections import Counter


class Balancer:
    def __init__(self, servers):
        self._addresses = [(server.host.address, server.port) for server in servers]
        self._turn = 0
        self._handlers = set()
        self._live = Counter()

    async def __aenter__(self):
        self._listener = await asyncio.start_server(self._serve, "127.0.0.1", 0, backlog=1024)
        self.url = f"ws://127.0.0.1:{self._listener.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._listener.close()
        for handler in self._handlers:
            handler.cancel()
        await asyncio.gather(*self._handlers)

    def connections_to(self, server):
        return self._live[server.port]

    async def _serve(self, reader, writer):
        self._handlers.add(asyncio.current_task())
        with contextlib.closing(writer), contextlib.suppress(asyncio.CancelledError):
            self._turn = first = (self._turn + 1) % len(self._addresses)
            for host, port in self._addresses[first:] + self._addresses[:first]:
                try:
                    server_reader, server_writer = await asyncio.open_connection(host, port)
                except OSError:
                    continue
                self._live[port] += 1
                await asyncio.gather(_pipe(reader, server_writer), _pipe(server_reader, writer))
                self._live[port] -= 1
                break
        self._handlers.discard(asyncio.current_task())


async def _pipe(reader, writer):
    with contextlib.closing(writer), contextlib.suppress(OSError):
        while (data := await reader.read(65536)) and not writer.is_closing():
            writer.write(data)
