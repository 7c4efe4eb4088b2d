"""How 100 ordinary racers fare beside each of the loads in `pests.py`, under the default limits."""

import asyncio
import contextlib
import multiprocessing
import random
import statistics
import time
from collections.abc import AsyncIterator, Sequence
from multiprocessing.synchronize import Event

import pests
import redis
from players import Player, crowd, start_race, start_races
from rig import NO_POOL, UNLIMITED, running

from milligan_protocol import limits
from milligan_server.store import keys

RACERS = 100
GUESTS = 640
QUIET_SECONDS = 3
SHORT_RACE_SECONDS = 5
ROW = "  {:<46}{:>7}{:>8}{:>7}{:>7}{:>7}{:>13}".format


def fairness(loads: Sequence[pests.Load] = pests.LOADS) -> None:
    """100 racers' ms to `ack` beside each load, and when a 5-second race with a bot ends."""
    with running("milligan", *NO_POOL) as server:
        with running("milligan", "--redis", server.redis_url, *UNLIMITED) as unlimited:
            race, tokens = asyncio.run(_longest_race(unlimited.port))
        print(ROW("", "quiet", "beside", "ratio", "p99", "for s", "result at s"))
        asyncio.run(_measure(server.port, loads, race, tokens))


def guests() -> None:
    """What stays in Redis of 640 new guests, who each made a move in one race of 64."""

    async def come_and_go(port: int) -> None:
        for _ in range(GUESTS // limits.SEATS):
            await pests.race_of_guests(port)

    with running("milligan", "--room-idle", "5", *UNLIMITED) as server:
        asyncio.run(come_and_go(server.port))
        with redis.Redis.from_url(server.redis_url) as client:
            while any(client.exists(keys.due(shard)) for shard in range(keys.SHARDS)):
                time.sleep(1)
            lasting = (key for key in client.scan_iter(count=1000) if client.ttl(key) == -1)
            size = sum(client.memory_usage(key, samples=0) or 0 for key in lasting)
    print(f"  {size / GUESTS:.0f} bytes for each")


async def _longest_race(port: int) -> tuple[str, list[str]]:
    players = await crowd(port, pests.ADDRESS, limits.SEATS)
    race = await start_race(players)

    async def play(player: Player) -> None:
        while player.seq < limits.MOVES_IN_RUN:
            for _ in range(100):
                await player.send(**player.next_move())
            for _ in range(100):
                await player.next("ack")

    await asyncio.gather(*map(play, players))
    await players[0].finish("end")
    return race, [player.token for player in players]


async def _measure(port: int, loads: Sequence[pests.Load], race: str, tokens: list[str]) -> None:
    racers = [await Player.arrive(port, f"127.0.1.{number + 1}") for number in range(RACERS)]
    await start_races(racers, seats=4)
    await _short_race(port)  # It starts the bots' worker.
    context = multiprocessing.get_context("spawn")
    for load in loads:
        async with _racing(racers) as quiet:
            await asyncio.sleep(QUIET_SECONDS)
        begun = context.Event()
        pest = context.Process(target=_run, args=(load, port, race, tokens, begun), daemon=True)
        pest.start()
        while pest.is_alive() and not begun.is_set():
            await asyncio.sleep(0.01)
        began, result = time.monotonic(), asyncio.create_task(_short_race(port))
        async with _racing(racers) as beside:
            await asyncio.gather(asyncio.to_thread(pest.join), asyncio.sleep(1))
            seconds = time.monotonic() - began
        if pest.exitcode:
            raise RuntimeError(f"{load.__name__} failed")
        before, during = statistics.median(quiet), statistics.median(beside)
        p99 = statistics.quantiles(beside, n=100, method="inclusive")[-1]
        figures = (before, during, during / before, p99, seconds, await result)
        print(ROW(load.__doc__, *(f"{figure:.1f}" for figure in figures)), flush=True)
        await asyncio.sleep(QUIET_SECONDS)  # The server has the load's departure to deal with.


def _run(load: pests.Load, port: int, race: str, tokens: list[str], begun: Event) -> None:
    async def run() -> None:
        await load(pests.Scene(port, race, tokens, begun.set))

    asyncio.run(run())


@contextlib.asynccontextmanager
async def _racing(racers: list[Player]) -> AsyncIterator[list[float]]:
    """Each racer moves once a second. The list gets the ms to `ack` of each move."""
    waits: list[float] = []
    over = asyncio.Event()

    async def play(racer: Player) -> None:
        pause = random.random()
        while True:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(over.wait(), pause)
            if over.is_set():
                return
            sent_at, pause = time.perf_counter(), 1
            await racer.move()
            waits.append(1000 * (time.perf_counter() - sent_at))

    playing = asyncio.gather(*map(play, racers))
    yield waits
    over.set()
    await playing


async def _short_race(port: int) -> float:
    """Seconds from the board to the result."""
    player = await Player.arrive(port, "127.0.2.1")
    await start_race([player], time_limit=SHORT_RACE_SECONDS, bot=True)
    began = time.monotonic()
    await player.next("result")
    player.hang_up()
    return time.monotonic() - began
