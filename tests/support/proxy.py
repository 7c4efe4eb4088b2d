"""A TCP proxy on loopback that can delay, cut and lose what passes through it."""

import asyncio
import contextlib


class TcpProxy:
    """Forwards to a port, or to a unix socket's path. `delay` applies in each direction."""

    def __init__(self, target, *, delay=0.0):
        self.target = target
        self.delay = delay
        self.filter = None
        """`filter(data, upstream)` returns what to pass on, or None to cut that connection."""
        self._writers = set()
        self._handlers = set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.port = self._server.sockets[0].getsockname()[1]
        self.url = f"ws://127.0.0.1:{self.port}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self.cut()
        await asyncio.gather(*self._handlers)

    def cut(self):
        """Drop every live connection. New ones are still accepted."""
        for writer in list(self._writers):
            writer.transport.abort()

    async def _serve(self, client_reader, client_writer):
        self._handlers.add(asyncio.current_task())
        writers = [client_writer]
        self._writers.add(client_writer)
        try:
            if isinstance(self.target, int):
                reader, writer = await asyncio.open_connection("127.0.0.1", self.target)
            else:
                reader, writer = await asyncio.open_unix_connection(self.target)
            writers.append(writer)
            self._writers.add(writer)
            await asyncio.gather(
                self._pipe(client_reader, writer, upstream=True),
                self._pipe(reader, client_writer, upstream=False),
            )
        except OSError:
            pass
        finally:
            for writer in writers:
                writer.transport.abort()
                self._writers.discard(writer)
            self._handlers.discard(asyncio.current_task())

    async def _pipe(self, reader, writer, *, upstream):
        loop, line = asyncio.get_running_loop(), asyncio.Queue()

        async def deliver():
            while (parcel := await line.get())[1]:
                await asyncio.sleep(parcel[0] - loop.time())
                if not writer.is_closing():
                    writer.write(parcel[1])
            writer.close()

        delivery = asyncio.create_task(deliver())
        with contextlib.suppress(OSError):
            while data := await reader.read(65536):
                if self.filter and (data := self.filter(data, upstream)) is None:
                    break
                if data:
                    line.put_nowait((loop.time() + self.delay, data))
        line.put_nowait((0, b""))
        await delivery
