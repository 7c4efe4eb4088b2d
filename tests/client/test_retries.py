"""Requests that are sent again, seen from a server that loses every first answer."""

from contextlib import asynccontextmanager

import msgpack
import pytest
from msgspec import to_builtins
from websockets.asyncio.server import serve

from milligan_client import Client


@pytest.fixture
async def flaky(server, player):
    """Opens a client in a lobby, and gives the requests that the server has seen since."""
    real = await player(server, "Fox")
    room = await real.create(seed="1")

    @asynccontextmanager
    async def open_client():
        seen = []

        def answer(request):
            if request["t"] == "hello":
                return to_builtins(real.welcome)
            if request["t"] == "join":
                return to_builtins(room)
            seen.append(request)
            if len(seen) % 2:
                return {"t": "error", "code": "unavailable", "message": "Away.", "retry_ms": 1}
            return to_builtins(room) if request["t"] == "create" else {"t": "ok"}

        async def handle(websocket):
            async for frame in websocket:
                request = msgpack.unpackb(frame)
                await websocket.send(msgpack.packb(answer(request) | {"ref": request["ref"]}))

        async with serve(handle, "127.0.0.1", 0) as listener:
            port = listener.sockets[0].getsockname()[1]
            async with Client(f"127.0.0.1:{port}", "Fox") as client:
                await client.join(room.code)
                yield client, seen

    return open_client


async def test_each_change_has_its_own_once_on_every_try(flaky):
    async with flaky() as (fox, seen):
        changes = [fox.create, fox.configure, fox.add_bot, fox.add_bot, lambda: fox.remove("x")]
        changes += [fox.start, fox.end, fox.rematch, fox.ready, fox.resign, fox.forget]
        for change in changes:
            await change()
        marks = [request["once"] for request in seen]
        assert marks[::2] == marks[1::2]
        assert len(set(marks)) == len(changes)

        await fox.leave()
        assert [request.get("once") for request in seen[len(marks) :]] == [None, None]


async def test_resign_and_end_name_the_race_that_they_were_meant_for(flaky):
    async with flaky() as (fox, seen):
        await fox.resign()
        await fox.end()
        assert [request["race"] for request in seen] == [fox.room.race] * 4
