"""The server's outage is not the players' time."""

import asyncio
import json
import time

import pytest

from milligan_client import Client
from milligan_server.store import keys
from tests.faults.chaos.deals import stock_the_pool
from tests.faults.cluster import Cluster
from tests.support.clubs import club_of, start_contest
from tests.support.data import winning_line
from tests.support.waiting import until
from tests.support.wire import start_race

pytestmark = pytest.mark.slow

GRACE = 5
OUTAGE = GRACE + 1
PULSE_MS = 1000


def now():
    return round(1000 * time.time())


async def race_into_a_grace(keep, server, connect, *, fits=None):
    """Owl has cleared the table. Returns Fox, who has not."""
    owl, fox = await connect(server, "Owl"), await keep(Client(server.url, "Fox"))
    while True:
        room = await owl.do("create", seed="1", countdown=0, grace=GRACE)
        if fits is None or await fits(room["code"]):
            break
    await fox.join(room["code"])
    await owl.do("start")
    await fox.wait_for_board()
    await owl.play(*winning_line())
    await fox.wait_until(lambda: fox.room.ends_at < fox.room.starts_at + 1000 * fox.room.time_limit)
    return fox


async def assert_grace_outlasts(fox, stop, resume):
    """Moves made in the outage are played after it, and the race gains its length, once."""
    before, kept = fox.room, winning_line()[:7]
    stopping_at = now()
    await stop()
    stopped_at, acks = now(), [fox.move(move) for move in kept]
    await asyncio.sleep(OUTAGE)
    assert now() > before.ends_at
    resuming_at = now()
    await resume()
    await asyncio.gather(*acks)
    played_at = now()
    result = await fox.wait_for_result()

    given = fox.room.ends_at - before.ends_at
    assert resuming_at - stopped_at <= given <= played_at - stopping_at + 3 * PULSE_MS
    assert fox.room.starts_at - before.starts_at == given
    assert fox.now >= fox.room.ends_at - PULSE_MS
    assert [row.status for row in result.standings] == ["won", "timed_out"]
    moves = json.loads(await fox.record(before.race))["players"][1]["moves"]
    assert [played for _, played in moves] == kept
    assert moves[0][0] <= stopped_at - before.starts_at + (played_at - resuming_at)


def freezing(*processes):
    async def freeze():
        for process in processes:
            process.freeze()

    async def thaw():
        for process in processes:
            process.thaw()

    return freeze, thaw


async def test_a_grace_outlasts_a_killed_server(keep, serve, connect, tmp_path):
    server = await serve("--data-dir", tmp_path)
    fox = await race_into_a_grace(keep, server, connect)
    await assert_grace_outlasts(fox, server.kill, server.start)


async def test_a_grace_outlasts_a_frozen_redis_on_two_servers(keep, redis, fleet, connect):
    _, front = await fleet(redis.url, 2)
    fox = await race_into_a_grace(keep, front, connect)
    await assert_grace_outlasts(fox, *freezing(redis))


async def test_a_frozen_primary_gives_time_to_its_own_races_alone(keep, serve, connect, tmp_path):
    cluster = await keep(Cluster(tmp_path, node_timeout_ms=60_000))
    server, frozen = await serve("--redis", cluster.url), cluster.nodes[0]

    async def is_there(code):
        return await cluster.primary_of(keys.room(code)) is frozen

    elk = await connect(server, "Elk")
    while await is_there((elsewhere := await start_race(elk, seed="1"))["code"]):
        await elk.do("resign")
    before = await elk.do("join", code=elsewhere["code"])
    fox = await race_into_a_grace(keep, server, connect, fits=is_there)
    await assert_grace_outlasts(fox, *freezing(frozen))
    assert (await elk.do("join", code=elsewhere["code"]))["ends_at"] == before["ends_at"]


async def test_a_league_loses_no_round_to_a_server_that_was_off(redis, serve, connect):
    await stock_the_pool(redis.url, 2)
    server = await serve("--redis", redis.url)
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    league = await start_contest(fox, await club_of(fox, owl), rounds=2, every=6)
    await server.kill()
    killed_at = now()
    await until(lambda: now() > league["events"][0]["closes_at"])
    await server.start()
    fox, owl = [await connect(server, "Back", token=each.token) for each in (fox, owl)]

    async def events():
        return (await fox.do("contest", id=league["id"]))["events"]

    (first, second), (moved, next_) = league["events"], await events()
    given = moved["closes_at"] - first["closes_at"]
    assert first["closes_at"] - killed_at <= given <= now() - first["opens_at"]
    assert (moved["state"], next_["state"]) == ("open", "upcoming")
    assert next_["opens_at"] - second["opens_at"] == given
    for event in (moved, next_):
        await until(lambda event=event: now() > event["opens_at"])
        for player in (fox, owl):
            await player.do("attempt", event=event["id"])
            await player.do("resign")

    async def ended():
        contest = await fox.do("contest", id=league["id"])
        return contest["over"] and contest

    contest = await until(ended)
    assert [row["rounds"] for row in contest["standings"]] == [[1, 1], [1, 1]]
    assert contest["events"][1]["opens_at"] == next_["opens_at"]
