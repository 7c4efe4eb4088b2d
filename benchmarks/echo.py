"""The floor: an echo on websockets' sans-I/O core and uvloop, which needs no task."""

import asyncio
import sys
from typing import cast

import msgspec
import uvloop
from websockets.frames import Frame, Opcode
from websockets.http11 import Request
from websockets.server import ServerProtocol


class Echo(asyncio.Protocol):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._ws = ServerProtocol(select_subprotocol=lambda _, asked: asked[0] if asked else None)

    def data_received(self, data: bytes) -> None:
        ws = self._ws
        ws.receive_data(data)
        for event in ws.events_received():
            if isinstance(event, Request):
                ws.send_response(ws.accept(event))
            elif isinstance(event, Frame) and event.opcode is Opcode.BINARY:
                ws.send_binary(msgspec.msgpack.encode(msgspec.msgpack.decode(event.data)))
            elif isinstance(event, Frame) and event.opcode is Opcode.TEXT:
                ws.send_text(msgspec.json.encode(msgspec.json.decode(event.data)))
        self._transport.write(b"".join(ws.data_to_send()))


async def main(port: int) -> None:
    loop = asyncio.get_running_loop()
    async with await loop.create_server(Echo, "127.0.0.1", port, backlog=4096) as server:
        await server.serve_forever()


if __name__ == "__main__":
    uvloop.run(main(int(sys.argv[1])))
