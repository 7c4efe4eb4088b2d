"""What one address can do within the default limits. Each load runs in a process of its own."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from itertools import islice

import msgpack
from players import Player, crowd, start_race, start_races
from websockets.frames import Frame, Opcode

ADDRESS = "127.0.0.2"
SECONDS = 6
MOVES_A_SECOND = 90


@dataclass(frozen=True)
class Scene:
    port: int
    long_race: str
    its_tokens: list[str]
    begin: Callable[[], None]
    """Called when the load has been set up, and the measuring should start."""


def _for_a_while() -> Callable[[], bool]:
    until = time.monotonic() + SECONDS
    return lambda: time.monotonic() < until


async def _pour(players: list[Player], data_of: Callable[[Player], bytes], every: float) -> None:
    """Write without waiting for answers, which are thrown away unparsed."""
    for player in players:
        player.socket.transport.set_protocol(asyncio.Protocol())
    goes_on = _for_a_while()
    while goes_on():
        for player in players:
            transport = player.socket.transport
            if not transport.is_closing() and not transport.get_write_buffer_size():
                transport.write(data_of(player))
        await asyncio.sleep(every)


async def movers(scene: Scene) -> None:
    """128 moving 90 times a second, or as acked"""
    players = await crowd(scene.port, ADDRESS, 128)
    await start_races(players, seats=4)
    scene.begin()
    goes_on = _for_a_while()

    async def hurry(player: Player) -> None:
        while goes_on():
            await asyncio.gather(player.move(), asyncio.sleep(1 / MOVES_A_SECOND))

    await asyncio.gather(*map(hurry, players))


async def blind_movers(scene: Scene) -> None:
    """400 moving 90 times a second, regardless"""
    players = await crowd(scene.port, ADDRESS, 400)
    await start_races(players, seats=4)
    # All send the same frames, so that making them takes no CPU from the server.
    moves = (msgpack.packb(players[0].next_move()) for _ in range(2 * SECONDS * MOVES_A_SECOND))
    frames = [Frame(Opcode.BINARY, move).serialize(mask=True) for move in moves]
    unsent = {player: iter(frames) for player in players}
    scene.begin()
    await _pour(players, lambda who: b"".join(islice(unsent[who], MOVES_A_SECOND // 10)), every=0.1)


async def _control_frames(scene: Scene, opcode: Opcode) -> None:
    players = await crowd(scene.port, ADDRESS, 1)
    scene.begin()
    data = Frame(opcode, b"").serialize(mask=True) * 10_000
    await _pour(players, lambda _: data, every=0.01)


async def pings(scene: Scene) -> None:
    """One sending empty PING frames"""
    await _control_frames(scene, Opcode.PING)


async def pongs(scene: Scene) -> None:
    """One sending empty PONG frames"""
    await _control_frames(scene, Opcode.PONG)


async def challenges(scene: Scene) -> None:
    """16 challenges to the longest race"""
    players = await crowd(scene.port, ADDRESS, 16)
    scene.begin()
    await asyncio.gather(*(p.ask("room", t="create", challenge=scene.long_race) for p in players))


async def forgets(scene: Scene) -> None:
    """Its 64 players all sending `forget`"""
    players = [await Player.arrive(scene.port, ADDRESS, token) for token in scene.its_tokens]
    scene.begin()
    await asyncio.gather(*(player.ask("ok", t="forget") for player in players))


async def abandoned_bots(scene: Scene) -> None:
    """180 rooms left with an expert bot"""
    players = await crowd(scene.port, ADDRESS, 180)
    await asyncio.gather(*(player.ask("room", t="create") for player in players))

    async def abandon(player: Player) -> None:
        await player.ask("ok", t="add_bot", strength="expert")
        player.hang_up()

    await asyncio.gather(*map(abandon, players))
    scene.begin()


async def guests(scene: Scene) -> None:
    """64 new guests racing, over and over"""
    scene.begin()
    goes_on = _for_a_while()
    while goes_on():
        await race_of_guests(scene.port)


async def race_of_guests(port: int) -> None:
    players = await crowd(port, ADDRESS, 64)
    await start_race(players)
    await asyncio.gather(*(player.move() for player in players))
    await players[0].finish("end")
    for player in players:
        player.hang_up()


async def school(scene: Scene) -> None:
    """A school of 300, none of them refused"""
    scene.begin()
    pupils = await crowd(scene.port, ADDRESS, 300)
    await asyncio.gather(*(pupil.ask("room", t="create", kind="practice") for pupil in pupils))
    await start_races(pupils, seats=30)
    goes_on = _for_a_while()

    async def play(pupil: Player) -> None:
        while goes_on():
            await asyncio.sleep(2 * random.random())
            await pupil.move()
        await pupil.finish("resign")
        await pupil.ask("stats", t="stats")

    await asyncio.gather(*map(play, pupils))


Load = Callable[[Scene], Awaitable[None]]
LOADS: list[Load] = [
    movers,
    blind_movers,
    pings,
    pongs,
    challenges,
    forgets,
    guests,
    school,
    abandoned_bots,
]
