"""The floor: a bare websockets and msgpack echo on uvloop, with compression off."""

import contextlib
import sys
from typing import cast

import msgpack
import uvloop
from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed


async def echo(connection: ServerConnection) -> None:
    with contextlib.suppress(ConnectionClosed):
        async for frame in connection:
            await connection.send(msgpack.packb(msgpack.unpackb(cast(bytes, frame))))


async def main(port: int) -> None:
    async with serve(echo, "127.0.0.1", port, compression=None, backlog=4096) as server:
        await server.serve_forever()


if __name__ == "__main__":
    uvloop.run(main(int(sys.argv[1])))
