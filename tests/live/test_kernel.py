"""What the kernel promises to features, and how it contains their faults and its own."""

import asyncio
import logging
import os
import sys
from typing import get_args

import msgpack
import pytest
import redis

from milligan_protocol import messages, requests
from milligan_protocol.vocabulary import PlayerKind, RoomKind, SeedSource, Variant
from milligan_server.features.deals import Dealer
from milligan_server.gateway import limits
from milligan_server.live.feature import Feature
from milligan_server.live.peer import Budget
from milligan_server.room import lifecycle, seating
from milligan_server.room.model import Deal, Race, Settings
from milligan_server.store import keys
from milligan_server.store.database import Unavailable
from tests.support.lasting import require_backup_and_forget_to_cover
from tests.support.waiting import until
from tests.support.wire import gather_in_room, start_race


@pytest.fixture
def client(redis_url):
    with redis.Redis.from_url(redis_url) as client:
        yield client


@pytest.fixture
def take_errors(caplog):
    """Returns what has been logged as an error, which then does not fail the test."""

    def take():
        errors = [record for record in caplog.records if record.levelno >= logging.ERROR]
        for record in errors:
            record.levelno = logging.WARNING
        return [record.getMessage() for record in errors]

    return take


async def test_every_request_has_a_route_and_all_but_three_have_a_cost(server):
    routes = server.kernel.router.routes
    assert routes.keys() == set(get_args(requests.AnyRequest))
    free = {request for request, route in routes.items() if not route.cost}
    assert free == {requests.Hello, requests.Ping, requests.Move}


async def test_changing_a_setting_is_charged(server, connect, monkeypatch):
    monkeypatch.setitem(limits.RATES, Budget.WORK, limits.Rate(10, 0.001, "Too much"))
    fox = await connect(server, "Fox")
    await start_race(fox, seed="1")
    await fox.do("create", seed="1")
    answers = [await fox.ask("configure", time_limit=60 + n) for n in range(10)]
    assert (answers[0]["t"], answers[-1]["code"]) == ("ok", "rate_limited")


async def test_a_ping_overtakes_a_request_that_waits_for_a_deal(server, connect, monkeypatch):
    dealt, deal = asyncio.Event(), Dealer.deal

    async def slowly(*arguments):
        await dealt.wait()
        return await deal(*arguments)

    monkeypatch.setattr(Dealer, "deal", slowly)
    fox = await connect(server, "Fox")
    await fox.send("create")
    await fox.send("start")
    await fox.do("ping")
    dealt.set()
    await fox.expect("room", phase="countdown")
    assert len(fox.received("pong")) == 1


async def test_a_player_in_no_room_is_reached_on_every_process(start_server, connect):
    first, second = await start_server(), await start_server()
    fox, owl = await connect(first, "Fox"), await connect(first, "Owl")
    twin = await connect(second, "Fox", token=fox.token)

    async def both_heard():  # The processes may still be subscribing.
        await second.kernel.directory.tell(fox.id, messages.Left("moved"))
        return fox.received("left") and twin.received("left")

    await until(both_heard)
    assert not owl.received("left")
    await fox.close()
    await until(lambda: fox.id not in first.kernel.directory.players)


async def test_the_server_opens_a_race_for_a_roster(server, connect):
    fox, owl, elk = [await connect(server, name) for name in ("Fox", "Owl", "Elk")]
    code, now = await server.kernel.rooms.vacancy()
    roster = dict.fromkeys((fox.id, owl.id), PlayerKind.HUMAN)
    race = Race(keys.new_race_id(code), Deal(Variant.MILLIE, "1", SeedSource.SERVER))
    room = seating.open_room(code, RoomKind.DAILY, roster, Settings(600, countdown=0), race, now)
    assert await server.kernel.rooms.open(lifecycle.line_up(room, roster, now))
    assert not await server.kernel.rooms.open(room)

    assert await elk.refusal("join", code=code) == "forbidden"
    for racer in (owl, fox):
        await racer.do("join", code=code)
        await racer.play("d")
        await racer.do("resign")
    assert [row["name"] for row in (await owl.expect("result"))["standings"]] == ["Fox", "Owl"]


async def test_every_result_reaches_a_process_that_heard_nothing_for_three_races(
    start_server, connect
):
    busy, deaf = await start_server(), await start_server()
    fox, owl = await connect(busy, "Fox"), await connect(deaf, "Owl")
    room = await gather_in_room(fox)
    await owl.do("watch", code=room["code"])
    observers = deaf.kernel.rooms.observers
    absorb = observers.pop()
    for _ in range(3):
        for request in ("start", "resign", "rematch"):
            await fox.do(request)
    observers.append(absorb)
    await deaf.kernel.hub.audit()
    await owl.expect("room", number=4)
    story = [m.get("phase", "result") for m in owl.log if m["t"] in ("room", "result")]
    while story[0] == "lobby":
        story.pop(0)
    assert story == ["countdown", "racing", "finished", "result", "lobby"] * 3


async def racers_whose_moves_share_a_batch(server, connect):
    racers = [await connect(server, name) for name in ("Fox", "Owl", "Elk")]
    for racer in racers:
        racer.room = await start_race(racer, seed="1")

    def deal_together():
        for connection in server.gateway.connections:
            connection.session.receive(requests.Move(1, "d"))

    return racers, deal_together


async def test_a_fault_in_answering_one_move_spares_the_rest_of_its_batch(
    server, connect, take_errors
):
    racers, deal_together = await racers_whose_moves_share_a_batch(server, connect)
    listeners = server.kernel.hub.run_listeners
    listeners.append(lambda *_: listeners.pop() + 1)
    deal_together()
    for racer in racers:
        await racer.expect("ack", seq=1)
        await racer.do("resign")
    assert take_errors() == ["Failed to answer a move"]


async def test_a_damaged_run_spares_the_rest_of_its_batch(server, connect, client, take_errors):
    (fox, *others), deal_together = await racers_whose_moves_share_a_batch(server, connect)
    client.set(keys.turns(fox.room["race"], fox.id), "not a list")
    deal_together()
    await fox.expect("error", code="unavailable", seq=1)
    for racer in others:
        await racer.expect("ack", seq=1)
    (error,) = take_errors()
    assert "WRONGTYPE" in error


async def test_bad_news_does_not_end_the_subscription(server, connect, client, take_errors):
    fox = await connect(server, "Fox")
    left = msgpack.packb({"t": "left", "reason": "moved"})
    await until(lambda: client.spublish(keys.PLAYER_TOPIC, b"\xc1"))
    client.spublish(keys.PLAYER_TOPIC, msgpack.packb([7, [fox.id, b"junk"], [fox.id, left]]))
    await fox.expect("left", reason="moved")
    assert take_errors() == ["Failed to take in a piece of news"] * 3


async def test_a_finished_race_reaches_each_subscriber_once_across_processes(start_server, connect):
    servers, heard = [await start_server() for _ in range(3)], []

    async def subscriber(finished):
        heard.append(finished.room.race.id)

    for server in servers:
        server.kernel.install([Feature(on_race_finished=subscriber)])
    racers = [await connect(server, "Fox") for server in servers]
    room = await start_race(*racers, seed="1", time_limit=60)
    await servers[0].advance(60)
    for racer in racers:
        await racer.expect("result")
        assert len((await racer.do("stats"))["recent"]) == 1
    await servers[0].advance(60)
    assert heard == [room["race"]]


@pytest.mark.parametrize("fault", [Unavailable, ZeroDivisionError])
async def test_a_subscriber_that_fails_is_run_again_and_the_result_still_comes(
    server, connect, take_errors, fault
):
    tries = []

    async def subscriber(finished):
        tries.append(finished.room.race.id)
        if len(tries) == 1:
            raise fault

    server.kernel.install([Feature(on_race_finished=subscriber)])
    fox = await connect(server, "Fox")
    await start_race(fox, seed="1")
    await fox.send("resign")
    await until(lambda: tries)
    if fault is ZeroDivisionError:
        await fox.expect("result")
    await server.advance(61)
    await until(lambda: len(tries) == 2 and fox.received("result"))
    assert (await fox.do("stats"))["variants"][0]["games"] == 1
    assert len(take_errors()) == (fault is ZeroDivisionError)


@pytest.mark.fakes_stored_data
async def test_a_key_that_no_feature_backs_up_is_noticed(server, redis_url, client):
    await server.stop()
    client.set("milligan:{7}:trophies", 1)
    with pytest.raises(AssertionError, match="a backup does not bring back"):
        await require_backup_and_forget_to_cover(redis_url)


async def test_a_player_whom_a_feature_does_not_forget_is_noticed(
    server, connect, redis_url, monkeypatch
):
    await server.stock("1")
    fox = await connect(server, "Fox")
    await fox.do("daily")
    await fox.do("resign")
    await server.stop()

    async def keep(*_):
        pass

    with monkeypatch.context() as patch:
        patch.setattr("milligan_server.features.daily.Standings.forget", keep)
        with pytest.raises(AssertionError, match="`forget` leaves a player behind"):
            await require_backup_and_forget_to_cover(redis_url)


async def test_a_cached_profile_that_no_room_holds_is_kept_true(start_server):
    here, there = await start_server(), await start_server()
    player = "a" * 24
    await there.kernel.players.keep(player)
    held = await here.kernel.store.profiles.get(player)  # As by a room that awaits the collector.

    await there.kernel.players.set_banned(player, True)
    await here.kernel.players.read_notices()

    assert not held.banned
    assert (await here.kernel.store.profiles.recent([player]))[player].banned


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the idle class")
async def test_workers_get_only_spare_time_while_there_is_a_crowd(server, connect, monkeypatch):
    monkeypatch.setattr("milligan_server.live.kernel._CROWD", 2)
    worker = next(worker for feature in server.kernel.features for worker in feature.workers)

    async def policy():
        await server.kernel.put_moves_first()
        return await worker.run(os.sched_getscheduler, 0)

    await connect(server, "Fox")
    assert await policy() == os.SCHED_OTHER
    owl = await connect(server, "Owl")
    assert await policy() == os.SCHED_IDLE
    await owl.close()
    await until(lambda: len(server.kernel.directory.players) == 1)
    assert await policy() == os.SCHED_OTHER
