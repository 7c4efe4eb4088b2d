import asyncio
import itertools
from collections import Counter

import pytest

from milligan_server.features.matches import queue
from milligan_server.features.matches.queue import Queue, Ticket
from milligan_server.features.matches.quick import QuickMatch
from milligan_server.store.database import Unavailable
from tests.support.waiting import until
from tests.support.wire import gather_in_room


@pytest.fixture
async def server(start_server):
    server = await start_server()
    await server.stock(*"1111")
    return server


def match(waiting, now, lobbies=()):
    codes = (f"room-{number}" for number in itertools.count(len(lobbies)))
    tickets = {str(rating): Ticket(rating, now - queue.POOLING_MS) for rating in waiting}
    return queue.matched(Queue(tickets, lobbies), now, codes.__next__).lobbies


def test_a_crowd_is_sorted_by_rating_and_an_open_lobby_takes_those_nearest_to_it():
    lobbies = match([*range(1000, 1007), *range(2000, 2007), 1007], now=1000)
    assert [sorted(each.ratings.values()) for each in lobbies] == [
        list(range(1000, 1008)),
        list(range(2000, 2007)),
    ]
    _, strong, new = match([900, 1990], now=2000, lobbies=lobbies)
    assert ("1990" in strong.ratings, list(new.ratings)) == (True, ["900"])
    assert len(match([2000 - 1], now=1000 + queue.GATHER_MS, lobbies=lobbies)) == 3


async def test_one_press_gives_a_lone_player_a_sprint_against_two_bots(server, connect):
    await server.stock_sprints("1")
    fox, asked_at = await connect(server, "Fox", formats=["sprint"]), server.now()
    room = await fox.do("quick")
    assert (room["kind"], room["format"], room["host"], room["seed"]) == (
        "quick",
        "sprint",
        "",
        None,
    )
    assert room["next_at"] + 1000 * room["countdown"] <= asked_at + 15_000
    for t in ("start", "configure", "add_bot"):
        assert await fox.refusal(t) == "forbidden"
    assert await fox.refusal("say", text="hello") == "forbidden"
    await fox.do("react", reaction="wave")
    await server.advance(9)
    counting = await fox.expect("room", phase="countdown")
    assert [seat["kind"] for seat in counting["players"]] == ["human", "bot", "bot"]
    await server.advance(5)
    await fox.expect("board", rows_left=0)
    assert (await fox.do("quick"))["code"] == room["code"]
    await fox.do("resign")
    await fox.expect("result")
    await server.stock_sprints("2")
    assert (await fox.do("quick"))["code"] != room["code"]


async def test_askers_on_two_processes_land_together_and_a_full_room_starts_at_once(
    server, start_server, connect
):
    servers = itertools.cycle([server, await start_server()])
    players = [await connect(next(servers), f"Fox {number}") for number in range(10)]
    rooms = await asyncio.gather(*(player.do("quick") for player in players))
    assert {room["format"] for room in rooms} == {"classic"}
    (full, eight), (other, two) = Counter(room["code"] for room in rooms).most_common()
    assert (eight, two) == (8, 2)
    inside = dict(zip((room["code"] for room in rooms), players, strict=True))
    counting = await inside[full].expect("room", phase="countdown")
    assert counting["starts_at"] - 5000 < max(room.get("next_at", 0) for room in rooms) - 1000

    await inside[other].do("leave")
    late = await connect(server, "Owl")
    assert await late.refusal("join", code=full) == "room_full"
    assert (await late.do("quick"))["code"] == other
    await server.advance(9)
    counting = await late.expect("room", phase="countdown")
    assert [seat["kind"] for seat in counting["players"]] == ["human", "human", "bot"]
    assert (await inside[other].do("stats"))["recent"] == []


async def test_the_others_open_the_room_if_its_opener_dies(server, connect, monkeypatch):
    open_room, died = QuickMatch._open, asyncio.Event()

    async def die_once(*arguments):
        if not died.is_set():
            died.set()
            raise Unavailable
        await open_room(*arguments)

    monkeypatch.setattr(QuickMatch, "_open", die_once)
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    assert await fox.refusal("quick") == "unavailable"
    await server.advance(7)
    room = await owl.do("quick")
    assert (await fox.do("quick"))["code"] == room["code"]


async def test_a_room_that_everyone_has_left_starts_nothing_until_somebody_is_back(server, connect):
    fox = await connect(server, "Fox")
    code = (await fox.do("quick"))["code"]
    await fox.close()

    async def nobody_is_there():
        return not (await server.kernel.rooms.load(code)).room.present()

    await until(nobody_is_there)
    await server.advance(20)
    fox = await connect(server, "Fox", token=fox.token)
    assert (await fox.do("join", code=code))["phase"] == "lobby"
    await server.advance(9)
    await fox.expect("room", phase="countdown")


async def test_only_listed_and_quick_rooms_with_somebody_in_them_are_shown(
    server, start_server, connect
):
    other = await start_server()
    fox, owl, elk = [await connect(server, name) for name in ("Fox", "Owl", "Elk")]
    visitor = await connect(other, "Yak")

    async def shown():
        return {room["code"]: room["players"] for room in (await visitor.do("rooms"))["rooms"]}

    async def everyone_is_counted():
        return (await visitor.do("rooms"))["online"] == 4

    room = await gather_in_room(fox, owl, seed="1")
    await elk.do("create", seed="1", kind="practice", listed=True)
    await until(everyone_is_counted)
    assert await shown() == {}
    await fox.do("configure", listed=True)
    quick = await elk.do("quick")
    assert await shown() == {room["code"]: 2, quick["code"]: 1}
    await fox.do("configure", listed=False)
    await elk.do("leave")
    assert await shown() == {}


async def test_an_operator_can_switch_public_play_off(start_server, connect):
    fox = await connect(await start_server(public_play=False), "Fox")
    assert "quick" not in fox.log[0]["features"]
    for t, fields in [("quick", {}), ("rooms", {}), ("create", {"listed": True})]:
        assert await fox.refusal(t, **fields) == "forbidden"
