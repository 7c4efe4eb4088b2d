"""Server processes that are killed, frozen or asked to stop, while Redis stays well."""

import asyncio
import json

import pytest

from milligan_client import Disconnected
from milligan_protocol.racefile import read_race_file
from milligan_server.room.files import verify
from tests.faults.racers import Race, assert_sound, racing
from tests.support.data import winning_line
from tests.support.processes import is_running
from tests.support.waiting import until
from tests.support.wire import gather_in_room, start, start_race

OUTAGE_MS = 5000


async def redis_has_passed(redis, instant):
    async def passed():
        seconds, microseconds = map(int, await redis.call("TIME"))
        return seconds * 1000 + microseconds // 1000 > instant

    await until(passed)


async def test_a_race_outlives_each_server_being_killed_with_moves_in_flight(redis, fleet, racers):
    servers, front = await fleet(redis.url, 3)
    players = await racers(front, 6, pause=0.005)
    assert [front.connections_to(server) for server in servers] == [2, 2, 2]
    async with racing(players, champion=True) as race:
        for server in servers:
            await until(lambda: any(racer.client.pending for racer in players))
            await server.kill()
            await race.goes_on()
            await server.start()
    winner = race.results[0].standings[0]
    assert (winner.id, winner.place, winner.score) == (players[0].id, 1, 104)


async def test_a_move_stored_but_never_acknowledged_is_played_once(redis, fleet, connect):
    (doomed, survivor), _ = await fleet(redis.url, 2)
    fox, owl = await connect(doomed, "Fox"), await connect(survivor, "Owl")
    room = await start_race(fox, owl, seed="1")
    fox.socket.transport.pause_reading()
    await fox.send("move", seq=1, move="d")
    await owl.sees(fox, rows_left=11)
    await doomed.kill()

    back = await connect(survivor, "Fox", token=fox.token)
    await back.do("join", code=room["code"])
    board = await back.expect("board", seq=1)
    (ack,) = await back.play("d")
    assert ack["dealt"] == [column[-1] for column in board["columns"]]
    await back.do("join", code=room["code"])
    assert await back.expect("board") == board


@pytest.mark.slow
async def test_a_countdown_waits_while_every_server_is_dead(redis, fleet, racers):
    servers, front = await fleet(redis.url, 2)
    race = await Race(await racers(front, 4), champion=True, countdown=5).gather()
    client = race.racers[0].client
    await race.start()
    await client.wait_until(lambda: client.room.phase == "countdown")
    starts_at = client.room.starts_at
    await asyncio.gather(*(server.kill() for server in servers))
    assert client.board is None
    await redis_has_passed(redis, max(starts_at, client.now + OUTAGE_MS))

    await asyncio.gather(*(server.start() for server in servers))
    await race.goes_on()
    assert client.room.starts_at >= starts_at + OUTAGE_MS
    await race.finish()
    await assert_sound(race)


@pytest.mark.slow
async def test_a_time_limit_waits_for_dead_servers_and_then_fires_once(redis, fleet, racers):
    servers, front = await fleet(redis.url, 3)
    race = await Race(await racers(front, 3), time_limit=8).gather()
    client = race.racers[0].client
    await race.start()
    await race.goes_on()
    await asyncio.gather(*(server.kill() for server in servers))
    assert client.result is None
    ends_at = client.room.ends_at
    await redis_has_passed(redis, max(ends_at, client.now + OUTAGE_MS))

    await asyncio.gather(*(server.start() for server in servers))
    await client.wait_for_result()
    assert client.room.ends_at >= ends_at + OUTAGE_MS
    await race.finish()
    await assert_sound(race)
    standings = race.results[0].standings
    assert {standing.status for standing in standings} == {"timed_out"}
    await client.join(race.room.code)
    series = {player.id: player.points for player in client.room.players}
    assert series == {standing.id: standing.points for standing in standings}


@pytest.mark.slow
async def test_a_race_is_filed_though_nobody_comes_back_to_it(redis, serve, connect):
    server = await serve("--redis", redis.url)
    fox = await connect(server, "Fox")
    room = await start_race(fox, seed="1", time_limit=5)
    await fox.play(*winning_line()[:20])
    await server.kill()
    await server.start()

    owl = await connect(server, "Owl")

    async def filed():
        return (await owl.ask("record", race=room["race"])).get("json")

    (run,) = json.loads(await until(filed))["players"]
    assert [played for _, played in run["moves"]] == winning_line()[:20]


@pytest.mark.slow
async def test_a_killed_server_leaves_no_ghost_online_or_in_the_next_race(redis, fleet, connect):
    (doomed, survivor), _ = await fleet(redis.url, 2)
    fox, owl = await connect(survivor, "Fox"), await connect(doomed, "Owl")
    await gather_in_room(fox, owl)
    await doomed.kill()
    await fox.sees(owl, "room", online=False)
    await start(fox)
    await fox.do("resign")
    assert [standing["id"] for standing in (await fox.expect("result"))["standings"]] == [fox.id]


@pytest.mark.slow
async def test_players_on_a_server_that_froze_past_its_lease_come_back(redis, fleet, connect):
    (frozen, other), _ = await fleet(redis.url, 2)
    fox, owl = await connect(other, "Fox"), await connect(frozen, "Owl")
    await start_race(fox, owl, seed="1")
    frozen.freeze()
    await fox.sees(owl, "room", online=False)
    fox.forget_unread()
    frozen.thaw()
    await fox.sees(owl, "room", online=True)
    await owl.play(*winning_line())
    await fox.sees(owl, status="won")


async def test_sigterm_moves_players_to_another_server_unaided(redis, fleet, racers):
    (leaving, staying), front = await fleet(redis.url, 2)
    players, events = await racers(front, 4, pause=0.005), []
    for racer in players:
        racer.client.subscribe(events.append)
    async with racing(players):
        assert await leaving.terminate() == 0
    assert front.connections_to(staying) == 4
    reasons = [event.reason for event in events if isinstance(event, Disconnected)]
    assert reasons == ["The server is restarting."] * 2


@pytest.mark.slow
async def test_sigterm_is_not_held_up_by_a_frozen_redis(redis, serve, connect):
    server = await serve("--redis", redis.url)
    fox = await connect(server, "Fox")
    await start_race(fox, seed="1")
    redis.freeze()
    await fox.send("move", seq=1, move="d")
    assert await server.terminate() == 0
    assert await fox.closed() == 1012
    assert not fox.received("ack")


@pytest.mark.slow
@pytest.mark.parametrize("moment", ["as the bots are seated", "in the race"])
async def test_a_race_with_bots_outlives_its_server(redis, serve, racers, moment):
    server = await serve("--redis", redis.url)
    race = await Race(await racers(server, 1), champion=True).gather()
    client = race.racers[0].client
    for strength in ("beginner", "regular"):
        await client.add_bot(strength)

    def bots():
        return [player for player in client.room.players if player.kind == "bot"]

    if moment == "in the race":
        await race.start()
        await client.wait_until(lambda: [bot.rows_left < 12 for bot in bots()] == [True, True])
    await server.kill()
    await server.start()
    if moment == "as the bots are seated":
        await race.start()
    await race.finish()

    await assert_sound(race)
    file = read_race_file((await client.record(race.room.race)).encode())
    verify(file)
    assert [len(run.moves) >= 12 for run in file.players if run.kind == "bot"] == [True, True]


async def test_workers_die_with_a_killed_server(redis, serve):
    server = await serve("--redis", redis.url, "--deal-pool", "1000")

    def at_work():
        return any(child.nice() > 0 and child.num_threads() > 1 for child in server.children())

    await until(at_work)
    children = server.children()
    await server.kill()
    await until(lambda: not any(map(is_running, children)))
