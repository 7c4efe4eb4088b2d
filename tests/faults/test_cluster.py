"""Several servers on a real Redis Cluster of three primaries with replicas."""

import asyncio
import json
import re
from contextlib import AsyncExitStack

import pytest

from milligan_server.store import keys
from milligan_server.store.database import Database, Unavailable
from tests.app.running import succeeds
from tests.faults.chaos.deals import stock_the_pool
from tests.faults.cluster import Cluster, is_primary, until_copied
from tests.faults.racers import racing
from tests.support.data import winning_line
from tests.support.waiting import until
from tests.support.wire import gather_in_room, start_race

pytestmark = pytest.mark.slow


@pytest.fixture
async def cluster(keep, tmp_path):
    return await keep(Cluster(tmp_path))


async def race_on(node, cluster, fox, owl):
    """Start a race in a room that this node holds."""
    while True:
        room = await fox.do("create", seed="1", countdown=0)
        if await cluster.primary_of(keys.room(room["code"])) is node:
            break
    await owl.do("join", code=room["code"])
    await fox.do("start")
    for racer in (fox, owl):
        await racer.expect("board", race=room["race"])
    return room


async def test_races_spread_over_the_primaries_and_outlive_a_server(cluster, fleet, racers):
    servers, front = await fleet(cluster.url, 3)
    async with AsyncExitStack() as races:
        homes = set()
        while len(homes) < 3:
            race = await races.enter_async_context(racing(await racers(front, 3, pause=0.2)))
            homes.add(await cluster.primary_of(keys.room(race.room.code)))
        await servers[0].kill()
        for node in cluster.nodes:
            await node.call("SCRIPT", "FLUSH")


async def test_a_daily_its_tables_and_its_records_work_across_slots(cluster, fleet, connect):
    servers, _ = await fleet(cluster.url, 2)
    fox, owl = await connect(servers[0], "Fox"), await connect(servers[1], "Owl")
    for player in (fox, owl):
        daily = await player.do("daily")
        await player.expect("board")
        await player.play("d", "d")
        await player.do("resign")
        await player.expect("result")
        assert await player.refusal("daily") == "already_played"
    assert await fox.refusal("record", race=daily["race"]) == "not_revealed"
    for period in ("day", "week", "month"):
        table = await fox.do("leaderboard", period=period)
        assert {entry["name"] for entry in table["entries"]} == {"Fox", "Owl"}
    assert (await owl.do("daily_info"))["streak"] == 1

    fox.forget_unread()
    room = await start_race(fox, seed="1")
    await fox.play(*winning_line())
    await fox.expect("result", race=room["race"])
    await fox.do("rematch")
    (run,) = json.loads((await owl.do("record", race=room["race"]))["json"])["players"]
    assert [played for _, played in run["moves"]] == winning_line()
    totals = (await fox.do("stats"))["variants"][0]
    assert (totals["games"], totals["wins"]) == (2, 1)

    await fox.do("forget")
    assert (await owl.do("leaderboard"))["total"] == 1
    assert "Fox" not in (await owl.do("record", race=room["race"]))["json"]
    assert "milligan_deal_pool{" in (await servers[0].get("/metrics"))[1]
    assert not any(error["code"] == "unavailable" for error in fox.received("error"))


async def test_ratings_quick_match_talk_and_nights_work_across_slots(cluster, fleet, connect):
    await stock_the_pool(cluster.url, 2)
    servers, _ = await fleet(cluster.url, 2)
    fox, owl = players = [await connect(servers[0], "Fox"), await connect(servers[1], "Owl")]

    async def both_resign(**which):
        for player in players:
            room = await player.expect("room", phase="racing", **which)
            await player.expect("board", race=room["race"])
            await player.do("resign")
        await fox.expect("result", race=room["race"])

    room = await gather_in_room(fox, owl, rounds=2, pause=3, listed=True)
    assert [each["code"] for each in (await owl.do("rooms"))["rooms"]] == [room["code"]]
    await fox.do("say", text="Good luck")
    await owl.expect("said", text="Good luck")
    await owl.do("react", reaction="wave")
    await fox.expect("reacted", reaction="wave")
    await fox.do("start")
    for number in (1, 2):
        await both_resign(number=number)
    assert [row["rounds"] for row in (await owl.expect("final"))["standings"]] == [[1, 1]] * 2
    for _ in range(3):
        await start_race(fox, owl)
        for player in players:
            player.forget_unread()
            await player.do("resign")
        await fox.expect("result")
    assert [each["change"] for each in (await owl.do("room_ratings"))["players"]] == [0, 0]
    assert [entry["races"] for entry in (await owl.do("ratings"))["entries"]] == [5, 5]
    assert [each["draws"] for each in (await owl.do("rating_history"))["rivals"]] == [5]

    seats = await asyncio.gather(*(player.do("quick") for player in players))
    assert seats[0]["code"] == seats[1]["code"]
    assert seats[0]["code"] in [each["code"] for each in (await fox.do("rooms"))["rooms"]]

    await succeeds("rename", fox.id, "Vixen", "--redis", cluster.url)
    assert {entry["name"] for entry in (await owl.do("ratings"))["entries"]} == {"Vixen", "Owl"}
    await fox.do("forget")
    assert [entry["name"] for entry in (await owl.do("ratings"))["entries"]] == ["Owl"]
    assert (await owl.do("rating_history"))["rivals"] == []
    # Nor was any work refused that no request waits for.
    for node in cluster.nodes:
        assert "CROSSSLOT" not in await node.call("INFO", "errorstats")
    assert not any(re.search("same slot|non local key", server.output) for server in servers)


async def test_planned_failovers_of_every_primary_lose_nothing(cluster, fleet, racers):
    _, front = await fleet(cluster.url, 2)
    async with racing(await racers(front, 4), champion=True) as race:
        for replica in cluster.nodes[3:]:
            await replica.call("CLUSTER", "FAILOVER")
            await until(lambda replica=replica: is_primary(replica))
            await race.goes_on()
            await cluster.settled()


@pytest.mark.parametrize("fate", ["killed", "frozen"])
async def test_a_race_goes_on_when_its_primary_is(cluster, fleet, connect, fate):
    """That node is also the one that the servers were given, and holds their leases."""
    primary = await cluster.primary_of(keys.PROCESSES)
    servers, _ = await fleet(primary.url.replace("://", "+cluster://"), 2)
    fox, owl = await connect(servers[0], "Fox"), await connect(servers[1], "Owl")
    await race_on(primary, cluster, fox, owl)
    line = winning_line()
    await fox.play(*line[:100])
    await until_copied(primary, cluster.partner(primary))

    if fate == "killed":
        await primary.kill()
    else:
        primary.freeze()
    assert await fox.refusal("move", seq=101, move=line[100]) == "unavailable"
    await until(lambda: is_primary(cluster.partner(primary)), timeout=60)
    for server in servers:
        await until(server.is_ready)
    await fox.play(*line[100:])
    await owl.sees(fox, status="won")
    await owl.do("resign")
    standings = (await fox.expect("result"))["standings"]
    assert [(s["name"], s["score"]) for s in standings] == [("Fox", 104), ("Owl", 0)]


async def test_a_replica_that_is_behind_is_promoted_and_the_client_gets_the_true_board(
    cluster, fleet, connect
):
    servers, _ = await fleet(cluster.url, 2, "--replicas", 0)
    primary = cluster.nodes[0]
    fox, owl = await connect(servers[0], "Fox"), await connect(servers[1], "Owl")
    await race_on(primary, cluster, fox, owl)
    line = winning_line()
    await fox.play(*line[:30])
    await until_copied(primary, cluster.partner(primary))
    await cluster.partner(primary).call("CONFIG", "SET", "masterauth", "wrong")
    await primary.call("CLIENT", "KILL", "TYPE", "replica")
    await fox.play(*line[30:120])

    await primary.kill()
    await until(lambda: is_primary(cluster.partner(primary)), timeout=60)
    fox.seq = (await fox.expect("board"))["seq"]
    assert fox.seq == 30
    await until(servers[0].is_ready)
    await fox.play(*line[30:])
    await owl.sees(fox, status="won")


async def test_rooms_on_other_primaries_play_on_while_one_is_frozen(cluster, fleet, connect):
    servers, _ = await fleet(cluster.url, 2)
    frozen = await cluster.primary_of(keys.PROCESSES)
    healthy = next(node for node in cluster.nodes[:3] if node is not frozen)
    fox, owl = await connect(servers[0], "Fox"), await connect(servers[1], "Owl")
    await race_on(healthy, cluster, fox, owl)
    await cluster.partner(frozen).kill()
    frozen.freeze()

    line = winning_line()
    for first in range(0, 120, 30):
        assert not await servers[0].is_ready()
        *_, ack = await fox.play(*line[first : first + 30])
        await owl.do("ready", ready=first % 60 == 0)
    await owl.sees(fox, foundation=ack["foundation"])


async def test_calls_that_wait_on_a_frozen_primary_hold_up_no_other(cluster):
    frozen = await cluster.primary_of("stuck")
    elsewhere = [key for key in "abcdef" if await cluster.primary_of(key) is not frozen]
    async with AsyncExitStack() as stack:
        database = Database(cluster.url)
        stack.push_async_callback(database.close)
        await database.call("GET", "stuck")
        frozen.freeze()
        stuck = [asyncio.create_task(database.call("GET", "stuck")) for _ in range(100)]
        await asyncio.sleep(0)
        await database.call("SET", elsewhere[0], 1)
        assert not any(call.done() for call in stuck)
        outcomes = await asyncio.gather(*stuck, return_exceptions=True)
    assert {type(outcome) for outcome in outcomes} == {Unavailable}


async def test_play_goes_on_after_the_whole_cluster_was_frozen(cluster, fleet, racers):
    (server,), front = await fleet(cluster.url, 1)
    players = await racers(front, 2)
    async with racing(players):
        for node in cluster.nodes:
            node.freeze()
        await until(lambda: all(racer.refusals.count("unavailable") > 5 for racer in players))
        assert not await server.is_ready()
        for node in cluster.nodes:
            node.thaw()
        await until(server.is_ready)
