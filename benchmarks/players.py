"""A plain client for the loads that are written in Python. Any refusal fails the run."""

import asyncio
from typing import Any

import msgpack
from websockets.asyncio.client import ClientConnection, connect

Message = dict[str, Any]


class Player:
    def __init__(self, socket: ClientConnection) -> None:
        self.socket = socket
        self.token = ""
        self.seq = 0

    @classmethod
    async def arrive(cls, port: int, source: str, token: str | None = None) -> "Player":
        """Connect from `source`, which is one of the loopback addresses."""
        socket = await connect(
            f"ws://127.0.0.1:{port}",
            proxy=None,
            local_addr=(source, 0),
            ping_interval=None,
            open_timeout=None,
            max_queue=None,
        )
        player = cls(socket)
        player.token = (await player.ask("welcome", t="hello", v=1, name="P", token=token))["token"]
        return player

    def hang_up(self) -> None:
        self.socket.transport.abort()

    async def send(self, **request: Any) -> None:
        await self.socket.send(msgpack.packb(request))

    async def next(self, kind: str, ref: int | None = None) -> Message:
        while True:
            message: Message = msgpack.unpackb(await self.socket.recv(decode=False))
            if message["t"] == kind and message.get("ref") == ref:
                return message
            if message["t"] == "error":
                raise RuntimeError(message["message"])

    async def ask(self, answer: str, **request: Any) -> Message:
        await self.send(**request, ref=1)
        return await self.next(answer, ref=1)

    async def finish(self, request: str) -> None:
        await self.send(t=request)
        await self.next("result")

    def next_move(self) -> Message:
        """One move and its undo, by turns, on the deal of `start_race`."""
        self.seq += 1
        return {"t": "move", "seq": self.seq, "move": "65" if self.seq % 2 else "u"}

    async def move(self) -> None:
        await self.ask("ack", **self.next_move())


async def crowd(port: int, source: str, size: int) -> list[Player]:
    return await asyncio.gather(*(Player.arrive(port, source) for _ in range(size)))


async def start_race(players: list[Player], *, time_limit: int = 7200, bot: bool = False) -> str:
    """Returns the race's id."""
    host, *guests = players
    room = await host.ask("room", t="create", seed="1", countdown=0, time_limit=time_limit)
    await asyncio.gather(*(guest.ask("room", t="join", code=room["code"]) for guest in guests))
    if bot:
        await host.ask("ok", t="add_bot")
    await host.send(t="start")
    await asyncio.gather(*(player.next("board") for player in players))
    for player in players:
        player.seq = 0
    return str(room["race"])


async def start_races(players: list[Player], *, seats: int) -> None:
    tables = (players[first : first + seats] for first in range(0, len(players), seats))
    await asyncio.gather(*map(start_race, tables))
