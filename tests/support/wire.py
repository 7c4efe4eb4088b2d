"""A client made of plain maps, sharing no code with the server, as an outside client would be."""

import asyncio
import contextlib
import itertools

import msgpack
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

PATIENCE = 30


class Wire:
    def __init__(self, socket):
        self.socket = socket
        self.log = []
        """Every message received, in order."""
        self.frames = []
        self.seq = 0
        self.deaf = False
        """Whether to drop what comes, which spares a crowd from decoding all of its news."""
        self._unread = []
        self._news = asyncio.Event()
        self._refs = itertools.count(1)
        self._reader = asyncio.create_task(self._read())

    @classmethod
    async def open(cls, url, *, headers=None):
        return cls(await connect(url, proxy=None, max_size=None, additional_headers=headers))

    async def close(self):
        self.socket.transport.abort()
        await self._reader

    async def closed(self):
        """Wait for the server to close the connection, and return the code."""
        await asyncio.wait_for(asyncio.shield(self._reader), PATIENCE)
        return self.socket.close_code

    async def send(self, t, **fields):
        await self.socket.send(msgpack.packb({"t": t, **fields}))

    async def ask(self, t, **fields):
        """The one answer to a request, be it an error."""
        ref = next(self._refs)
        await self.send(t, ref=ref, **fields)
        return await self.expect(ref=ref)

    async def do(self, t, **fields):
        answer = await self.ask(t, **fields)
        assert answer["t"] != "error", answer
        return answer

    async def refusal(self, t, **fields):
        answer = await self.ask(t, **fields)
        assert answer["t"] == "error", answer
        return answer["code"]

    async def expect(self, t=None, where=None, **fields):
        """Take the first unread message that matches."""
        wanted = fields | ({"t": t} if t else {})
        try:
            async with asyncio.timeout(PATIENCE):
                while True:
                    self._news.clear()
                    for index, message in enumerate(self._unread):
                        if wanted.items() <= message.items() and (not where or where(message)):
                            return self._unread.pop(index)
                    if self._reader.done():
                        raise ConnectionError(f"closed while waiting for {wanted}")
                    await self._news.wait()
        except TimeoutError:
            raise AssertionError(f"no {wanted} came; last were {self.log[-3:]}") from None

    async def sees(self, player, t="progress", **fields):
        """Wait for a `progress` or `room` in which `player` has these fields."""
        wanted = fields | {"id": getattr(player, "id", player)}

        def has_entry(message):
            return any(wanted.items() <= entry.items() for entry in message["players"])

        message = await self.expect(t, has_entry)
        return next(entry for entry in message["players"] if entry["id"] == wanted["id"])

    def forget_unread(self):
        self._unread.clear()

    def received(self, t):
        return [message for message in self.log if message["t"] == t]

    async def hello(self, name, **fields):
        welcome = await self.do("hello", v=1, name=name, **fields)
        self.id, self.token = welcome["player"], welcome["token"]
        return welcome

    async def play(self, *moves, **fields):
        """Send moves without waiting, then return their acks."""
        numbers = range(self.seq + 1, self.seq + 1 + len(moves))
        for seq, move in zip(numbers, moves, strict=True):
            await self.send("move", seq=seq, move=move, **fields)
        acks = [await self.expect(seq=seq, where=lambda m: m["t"] != "board") for seq in numbers]
        assert not (refused := [ack for ack in acks if ack["t"] != "ack"]), refused[0]
        self.seq += len(moves)
        return acks

    async def _read(self):
        with contextlib.suppress(ConnectionClosed):
            async for frame in self.socket:
                if self.deaf:
                    continue
                self.frames.append(frame)
                self.log.append(msgpack.unpackb(frame))
                self._unread.append(self.log[-1])
                self._news.set()
        self._news.set()


async def gather_in_room(host, *guests, **settings):
    room = await host.do("create", **{"countdown": 0} | settings)
    for guest in guests:
        await guest.do("join", code=room["code"])
    return room


async def start(host, *guests):
    await host.do("start")
    for racer in (host, *guests):
        racer.seq = 0
        racer.board = await racer.expect("board", seq=0)


async def start_race(host, *guests, **settings):
    """Put everyone in a new room and start; each gets its first `board`. Returns the room."""
    room = await gather_in_room(host, *guests, **settings)
    await start(host, *guests)
    return room


async def all_resign(*racers):
    for racer in racers:
        await racer.do("resign")
