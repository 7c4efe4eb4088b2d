"""A name is one name, wherever it shows; and a host can keep order."""

import csv
import io
import json

import pytest
import redis

from milligan_protocol.text import clock
from tests.support.nights import LINE, play_round, wait_out_pause
from tests.support.servers import STOCKED
from tests.support.wire import all_resign, gather_in_room, start_race


def labels(message, rows="standings"):
    return {row["id"]: row["label"] for row in message[rows]}


async def play_daily(*players):
    for player in players:
        await player.do("daily")
        await player.do("resign")


async def test_a_name_is_stored_once(server, connect, redis_url):
    await server.stock("1", "1")
    fox, owl = await connect(server, "Vulpes"), await connect(server, "Owl")
    await play_daily(fox, owl)
    await start_race(fox, owl, **STOCKED)
    await fox.do("say", text="hello")
    await all_resign(fox, owl)
    await fox.do("link")
    with redis.Redis.from_url(redis_url) as client:
        client.config_set("rdbcompression", "no")
        holders = [key for key in client.scan_iter() if b"Vulpes" in (client.dump(key) or b"")]
    # A room's log holds its last messages, for a minute.
    assert [key.split(b":")[2] for key in holders if b":log:" not in key] == [b"profile"]


async def test_a_rename_and_a_forget_reach_ghosts_talk_and_files(start_server, connect):
    first, second = await start_server(), await start_server()
    fox, owl = await connect(first, "Fox"), await connect(second, "Owl")
    race = (await start_race(fox, seed="1"))["race"]
    await fox.do("resign")
    room = await gather_in_room(owl, fox, challenge=race)
    await fox.do("say", text="beat that")
    await fox.close()

    fox = await connect(first, "Vixen", token=fox.token)
    await owl.sees("ghost-1", "room", name="Vixen")
    assert json.loads((await owl.do("record", race=race))["json"])["players"][0]["name"] == "Vixen"

    await fox.do("forget")
    await owl.sees("ghost-1", "room", name="(removed)")
    await (await connect(first, "Vixen", token=fox.token)).do("create", seed="1")
    late = await connect(second, "Elk")
    await late.do("join", code=room["code"])
    await late.do("ping")
    assert not any(word in repr(late.log) for word in ("Fox", "Vixen", "beat that"))


async def test_a_label_lasts_as_long_as_the_room(server, connect):
    await server.stock(*"111")
    host, first, second = [await connect(server, name) for name in ("Fox", "Sam", "Sam")]
    expected = {host.id: "Fox", first.id: "Sam", second.id: "Sam #2"}
    code = (await gather_in_room(host, first, second, rounds=2, **STOCKED))["code"]
    await host.do("start")
    await play_round(1, {host: 0, first: 1, second: 2})
    await first.do("leave")
    await second.do("say", text="hi")
    await second.do("react", reaction="wave")
    assert labels(await first.do("join", code=code), "players") == expected
    await wait_out_pause(server, code)
    assert labels(await play_round(2, {host: 0, first: 1, second: 2})) == expected
    assert labels(await host.expect("final")) == expected
    assert [(await host.expect(t))["label"] for t in ("said", "reacted")] == ["Sam #2"] * 2


async def test_on_a_table_whoever_had_the_name_first_keeps_it(server, connect):
    await server.stock("1")
    older, newer = await connect(server, "Sam"), await connect(server, "Sam")
    await play_daily(older)
    await server.advance(1)
    await newer.do("daily")
    await newer.play(*LINE[:40])
    await newer.do("resign")
    assert [*labels(await older.do("leaderboard"), "entries").items()] == [
        (newer.id, "Sam #2"),
        (older.id, "Sam"),
    ]
    info = await newer.do("daily_info")
    assert info["share"].splitlines() == [
        f"Miss Milligan daily {info['date']}",
        f"■□□□□□□□□□□□□ {info['me']['score']}/104 in {clock(info['me']['ms'])}",
        "1st of 2, streak 1",
    ]


@pytest.mark.parametrize("name", ["=1+1", "x;=1+1;", 'x;"=1+1', "x; @A1", "\uff1d1", "-1"])
async def test_no_name_becomes_a_formula_with_either_separator(server, connect, name):
    await server.stock("1")
    await play_daily(player := await connect(server, name))
    text = (await player.do("sheet", table="leaderboard"))["csv"]
    assert text.startswith('\ufeff"Place","Player","Cards","Milliseconds"\r\n1,')
    for separator in ",;":
        cells = [c for row in csv.reader(io.StringIO(text), delimiter=separator) for c in row]
        assert not [cell for cell in cells if cell.strip().startswith(tuple("=+-@\uff1d"))]


async def test_a_removed_watcher_can_neither_watch_nor_talk(server, connect):
    fox, troll = await connect(server, "Fox"), await connect(server, "Troll")
    code = (await gather_in_room(fox, seed="1"))["code"]
    await troll.do("watch", code=code)
    await fox.expect("room", watchers=[{"id": troll.id, "name": "Troll", "label": "Troll"}])
    await fox.do("remove", player=troll.id)
    await troll.expect("left", reason="removed")
    assert [await troll.refusal(way_in, code=code) for way_in in ("watch", "join")] == [
        "forbidden"
    ] * 2
    assert await troll.refusal("say", text="boo") == "wrong_phase"
    await fox.do("readmit", player=troll.id)
    await troll.do("watch", code=code)


async def test_a_device_that_comes_back_leaves_a_seat_that_is_in_use(server, connect):
    phone = await connect(server, "Fox", instance="phone")
    code = (await gather_in_room(phone, seed="1"))["code"]
    laptop = await connect(server, "Fox", token=phone.token, instance="laptop")
    assert await laptop.refusal("join", code=code, resume=True) == "replaced"
    again = await connect(server, "Fox", token=phone.token, instance="phone")
    await again.do("join", code=code, resume=True)
