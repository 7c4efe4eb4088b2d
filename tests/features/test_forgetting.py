"""`forget` against races that end around it, and players who stop coming."""

import asyncio

import pytest

from milligan_protocol.racefile import read_race_file
from milligan_server.features.daily import Tables
from milligan_server.features.records import Archive
from milligan_server.features.records.stats import Stats
from milligan_server.room.files import verify
from milligan_server.store.rooms import RoomStore
from tests.support.data import winning_line
from tests.support.wire import all_resign, start_race

LINE = winning_line()
DAY = 86_400


async def names_in(race, reader):
    file = read_race_file((await reader.do("record", race=race))["json"].encode())
    verify(file)
    return [run.name for run in file.players]


async def games_of(player):
    return sum(variant["games"] for variant in (await player.do("stats"))["variants"])


async def test_a_run_in_progress_is_forgotten_but_the_next_is_kept(server, connect):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    room = await start_race(fox, owl, seed="1")
    await fox.play(*LINE[:20])
    await (await connect(server, "Fox", token=fox.token)).do("forget")
    await all_resign(fox, owl)
    assert await names_in(room["race"], owl) == ["(removed)", "Owl"]
    assert (await games_of(fox), await games_of(owl)) == (0, 1)

    room = await start_race(fox, seed="1")
    await fox.do("resign")
    assert (await names_in(room["race"], owl), await games_of(fox)) == (["Fox"], 1)


@pytest.mark.parametrize("write", [(Archive, "keep"), (Stats, "count"), (Tables, "enter")])
async def test_forgetting_just_before_any_write_of_a_filing_leaves_nothing(
    server, connect, monkeypatch, write
):
    await server.stock("1")
    fox = await connect(server, "Fox")
    elsewhere = await connect(server, "Fox", token=fox.token)
    race, original = (await fox.do("daily"))["race"], getattr(*write)

    async def forget_first(*arguments, **options):
        monkeypatch.setattr(*write, original)
        await elsewhere.do("forget")
        await original(*arguments, **options)

    monkeypatch.setattr(*write, forget_first)
    await fox.do("resign")
    await fox.expect("result")
    assert (await games_of(fox), (await fox.do("leaderboard"))["total"]) == (0, 0)
    assert await fox.refusal("daily") == "already_played"
    await server.advance(2 * DAY)
    assert await names_in(race, fox) == ["(removed)"]


async def test_a_resignation_at_the_time_limit_is_filed_as_it_was_decided(
    start_server, connect, monkeypatch
):
    early, late = await start_server(), await start_server()
    fox = await connect(early, "Fox")
    room = await start_race(fox, seed="1", time_limit=60)
    commit, resigned = RoomStore.commit, asyncio.Event()

    async def resign_first(rooms, *arguments):
        if rooms is late.store.rooms and not resigned.is_set():
            resigned.set()
            await fox.do("resign")
        return await commit(rooms, *arguments)

    monkeypatch.setattr(RoomStore, "commit", resign_first)
    late.store.clock.skew_ms += 60_000  # It has seen the time run out, and the other has not.
    await late.kernel.rooms.tick(room["code"])
    (standing,) = (await fox.expect("result"))["standings"]
    file = read_race_file((await fox.do("record", race=room["race"]))["json"].encode())
    (recent,) = (await fox.do("stats"))["recent"]
    assert resigned.is_set()
    assert standing["status"] == file.players[0].status == recent["status"] == "resigned"


@pytest.mark.parametrize("days", [0, 30])
async def test_only_players_who_stay_away_are_forgotten_and_only_if_the_operator_says(
    start_server, connect, days
):
    server = await start_server(forget_after_days=days)
    gone, visitor, idler = [await connect(server, name) for name in ("Fox", "Owl", "Elk")]
    room = await start_race(gone, visitor, idler, seed="1")
    await gone.do("end")
    await asyncio.gather(gone.close(), visitor.close())
    await server.advance(20 * DAY)
    back = await connect(server, "Owl", token=visitor.token)
    await back.do("stats")
    await back.close()
    await server.advance(11 * DAY)

    await server.duty("forget_absent")()
    assert await names_in(room["race"], idler) == ["(removed)" if days else "Fox", "Owl", "Elk"]
    assert await games_of(await connect(server, "Fox", token=gone.token)) == (not days)
