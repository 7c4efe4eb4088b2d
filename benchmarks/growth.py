"""How clubs and migrations scale, as ratios from one run: `python benchmarks/growth.py`."""

import asyncio
import secrets
import tempfile
import tracemalloc
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

from msgspec.msgpack import encode
from msgspec.structs import replace
from solo import ask
from websockets.asyncio.client import connect

from milligan_protocol.vocabulary import ContestKind, Length, RaceFormat, Variant
from milligan_server.app.features import Assembly, assemble
from milligan_server.app.redis.private import PrivateRedis
from milligan_server.app.server import running_server
from milligan_server.app.settings import Settings, StoreSettings
from milligan_server.features.clubs import windows
from milligan_server.features.clubs.model import Club, Contest, Entry, Member, Membership, Rules
from milligan_server.features.clubs.referee import with_relisting
from milligan_server.live.greeting import player_id
from milligan_server.room.model import Profile
from milligan_server.store import keys
from milligan_server.store.bulk import for_each
from milligan_server.store.database import Database
from milligan_server.store.migrations import STEPS, Migration

TOKEN = "f" * 64
ME = player_id(TOKEN)
WEEK = 7 * 86_400


async def add_league(server: Assembly, me: str | None, members: int, rounds: int) -> str:
    """A club in the last round of a league, of which everybody has played every other."""
    referee, now = server.referee, server.kernel.store.clock.now()
    players = [me or secrets.token_hex(12), *(secrets.token_hex(12) for _ in range(members - 1))]
    club = Club(
        id=secrets.token_hex(8), name="Club", secret="", members=dict.fromkeys(players, Member(0))
    )
    rules = Rules(
        kind=ContestKind.LEAGUE,
        variant=Variant.MILLIE,
        format=RaceFormat.SPRINT,
        length=Length.STANDARD,
        time_limit=600,
        time_zone="UTC",
        window=WEEK,
        every=WEEK,
        rounds=rounds,
        best=max(rounds - 5, 1),
    )
    *past, last = windows.league_rounds(rules, now - 1000 * WEEK * (rounds - 1))

    def entries() -> dict[str, Entry]:
        scores = ((who, secrets.randbelow(105), secrets.randbelow(600_000)) for who in players)
        return {who: Entry("K7MQ4X", "0" * 34, now, True, score, ms) for who, score, ms in scores}

    played = (replace(event, seed="1", entries=entries(), over=True, told=3) for event in past)
    events = (*played, replace(last, seed="1", told=1))
    contest = Contest(
        id=f"{club.id}-{'0' * 16}", name="League", season=1, rules=rules, events=events
    )
    await referee.stored.add_club(club)
    await referee.add(with_relisting(contest))
    await referee.look(contest.id, reschedule=True)
    if me:
        await referee.stored.change_membership(me, lambda _: Membership(clubs=(club.id,)))
        await for_each(lambda who: server.kernel.players.rename(who, who[:8], Profile()), players)
    return contest.id


async def add_small_league(server: Assembly, _: int) -> None:
    await add_league(server, None, 12, 2)


async def medians(*asks: Callable[[], Awaitable[object]]) -> list[float]:
    """In ms, taking turns."""
    timings: list[list[float]] = [[] for _ in asks]
    for _ in range(40):
        for timing, call in zip(timings, asks, strict=True):
            began = perf_counter()
            await call()
            timing.append(1000 * (perf_counter() - began))
    return [median(timing) for timing in timings]


def report(what: str, unit: str, small: float, large: float) -> None:
    print(f"  {what}: {small:.1f} and {large:.1f} {unit}, ratio {large / small:.2f}")


async def clubs(url: str) -> None:
    async with AsyncExitStack() as stack:
        clients, servers = [], []
        for database, others in ((1, 10), (2, 10_000)):
            store = StoreSettings(redis=f"{url}?db={database}")
            settings = Settings(store=store, port=0, deal_pool=0, rate_limit=False)
            running = await stack.enter_async_context(running_server(settings))
            client = connect(f"ws://127.0.0.1:{running.port}", proxy=None)
            clients.append(await stack.enter_async_context(client))
            await ask(clients[-1], "welcome", t="hello", v=1, name="Fox", token=TOKEN)
            servers.append(server := assemble(running.kernel.store, settings))
            await for_each(partial(add_small_league, server), range(others))
            await add_league(server, ME, 12, 8)
        asks = (partial(ask, client, "agenda", t="agenda") for client in clients)
        report("agenda beside 10 and 10,000 other clubs", "ms", *await medians(*asks))
        leagues = [await add_league(servers[0], ME, size, 50) for size in (20, 200)]
        asks = (partial(ask, clients[0], "contest", t="contest", id=each) for each in leagues)
        report("a 50-round league of 20 and 200", "ms", *await medians(*asks))


async def migration(url: str, players: int) -> tuple[float, float]:
    """Seconds and MiB, for a store of format 1 in which each player has a record and a rating."""
    database = Database(url, replicas=0)
    await database.client.flushall()

    async def add(_: int) -> None:
        player, race = secrets.token_hex(12), f"00{secrets.token_hex(16)}"
        record = keys.in_shard(keys.shard_of(player), f"player:{player}")
        recent = {"race": race, "kind": "race", "variant": "millie", "place": 1, "racers": 2}
        skill = {"name": player[:8], "mu": 25, "races": 5, "steps": [[race, 1, 1500, 0]]}
        await database.call("ZADD", f"{record}:races", 1, race)
        await database.call("RPUSH", f"{record}:recent", encode(recent))
        rating = f"{keys.PREFIX}{{ratings:classic}}:player:{player}"
        await database.call("SET", rating, encode(skill | {"absent": False, "banned": False}))

    await for_each(add, range(players))
    await database.call("SET", keys.FORMAT, 1)
    tracemalloc.start()
    began, steps = perf_counter(), Migration(database, STEPS)
    await steps.begin(1)
    await steps.finish()
    seconds, (_, peak) = perf_counter() - began, tracemalloc.get_traced_memory()
    tracemalloc.stop()
    await database.close()
    return seconds, peak / 2**20


async def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        redis = PrivateRedis(Path(folder))
        await redis.start()
        try:
            await clubs(redis.url)
            small, large = [await migration(redis.url, players) for players in (1000, 10_000)]
            for unit, *figures in zip(("s", "MiB"), small, large, strict=True):
                report("migrating 1,000 and 10,000 players", unit, *figures)
        finally:
            await redis.stop()


if __name__ == "__main__":
    asyncio.run(main())
