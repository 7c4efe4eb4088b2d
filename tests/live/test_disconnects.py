"""Connections that drop in a crowd, whose rooms are told a few at a time."""

import asyncio

import pytest

from tests.support.waiting import until
from tests.support.wire import gather_in_room


@pytest.fixture
async def backlog(server, connect, monkeypatch):
    """Keeps every later disconnect waiting behind those of other rooms, until it is called."""
    hosts = [await connect(server, "Elk") for _ in range(8)]
    codes = [(await gather_in_room(host, seed="1"))["code"] for host in hosts]
    rooms, release = server.kernel.rooms, asyncio.Event()
    change = rooms.change

    async def slow_change(code, *arguments, **options):
        if code in codes:
            await release.wait()
        return await change(code, *arguments, **options)

    monkeypatch.setattr(rooms, "change", slow_change)
    await hang_up(server, *hosts)

    async def work_off():
        release.set()
        for code in codes:
            await until(lambda code=code: is_deserted(server, code))

    return work_off


async def hang_up(server, *players):
    left = len(server.gateway.connections) - len(players)
    await asyncio.gather(*(player.close() for player in players))
    await until(lambda: len(server.gateway.connections) == left)


async def is_deserted(server, code):
    return not (await server.kernel.rooms.load(code)).room.processes()


async def test_whoever_is_back_by_their_turn_was_never_offline(server, connect, backlog):
    fox, owl, yak, hare = [await connect(server, name) for name in ("Fox", "Owl", "Yak", "Hare")]
    code = (await gather_in_room(fox, owl, yak, hare, seed="1"))["code"]
    await hang_up(server, owl, yak, hare)
    await (await connect(server, "Owl", token=owl.token)).do("join", code=code)
    await backlog()

    await fox.sees(yak, "room", online=False)
    offline = [
        [seat["name"] for seat in room["players"] if not seat["online"]]
        for room in fox.received("room")
    ]
    assert [names for names in offline if names] == [["Yak", "Hare"]]


async def test_a_watcher_who_has_since_taken_a_seat_stops_watching(server, connect, backlog):
    fox, watcher = await connect(server, "Fox"), await connect(server, "Owl")
    code = (await gather_in_room(fox, seed="1"))["code"]
    await watcher.do("watch", code=code)
    await hang_up(server, watcher)
    await (await connect(server, "Owl", token=watcher.token)).do("join", code=code)
    await backlog()

    async def nobody_watches():
        return not (await server.kernel.rooms.load(code)).room.watchers

    await until(nobody_watches)
    assert len((await server.kernel.rooms.load(code)).room.present()) == 2
