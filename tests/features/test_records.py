import asyncio
import json
import os
from collections import Counter

import pytest

from milligan_protocol.racefile import read_race_file
from milligan_server.features.records import KeptRace
from milligan_server.gateway import limits
from milligan_server.live.peer import Budget
from milligan_server.room.files import compress, verify
from milligan_server.store.rooms import RoomStore
from tests.app.released import RELEASES
from tests.support.data import winning_line
from tests.support.wire import start_race

LINE = winning_line()


async def finish(player, moves, seed="1", **settings):
    room = await start_race(player, seed=seed, **settings)
    line = winning_line(seed=seed)
    await player.play(*line[:moves])
    if moves is not None and moves < len(line):
        await player.do("resign")
    return (await player.expect("result", race=room["race"]))["standings"][0] | room


async def test_stats_count_games_wins_times_and_streaks(start_server, connect):
    fox = await connect(await start_server(rate_limit=False), "Fox")
    runs = [await finish(fox, None, "1"), await finish(fox, None, "2"), await finish(fox, 20)]
    await start_race(fox, seed="4")
    await fox.do("resign")
    runs += [(await fox.expect("result"))["standings"][0] | fox.board, await finish(fox, None, "3")]
    await finish(fox, 0, kind="practice")
    stats = await fox.do("stats")
    assert stats["variants"][0] == {
        "variant": "miss-milligan",
        "games": 5,
        "wins": 3,
        "races_won": 0,
        "best_ms": min(run["ms"] for run in runs if run["score"] == 104),
        "mean_loss_score": (runs[2]["score"] + runs[3]["score"]) / 2,
        "streak": 1,
        "best_streak": 2,
    }
    assert (stats["variants"][1]["games"], stats["variants"][1]["best_ms"]) == (0, None)
    assert [race["race"] for race in stats["recent"]] == [run["race"] for run in reversed(runs)]


async def test_a_record_needs_no_seat_and_verifies(server, connect):
    fox, owl, stranger = [await connect(server, name) for name in ("Fox", "狐", "Elk")]
    room = await start_race(fox, owl, seed="1")
    await fox.play("6*", "u", *LINE[:9], auto=True)
    assert await stranger.refusal("record", race=room["race"]) == "wrong_phase"
    await fox.do("end")
    file = read_race_file((await stranger.do("record", race=room["race"]))["json"].encode())
    verify(file)
    assert [played for _, played in file.players[0].moves[:2]] == ["65", "u"]
    for unknown in ("0" * 34, "zz", "{0}*"):
        assert await stranger.refusal("record", race=unknown) == "no_such_race"


async def test_a_challenge_is_a_known_deal_against_ghosts(server, connect):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    first = await start_race(fox, variant="millie", time_limit=900, undo=False)
    await server.advance(100)
    await fox.play("d", "d")
    await fox.do("resign")
    seed = (await fox.expect("result"))["seed"]

    room = await start_race(owl, challenge=first["race"])
    expected = {"seed": seed, "seed_source": "host", "time_limit": 900, "undo": False}
    assert expected.items() <= room.items()
    assert owl.board["columns"] == fox.board["columns"]
    ghost = room["players"][1]
    assert (ghost["name"], ghost["kind"], ghost["rows_left"]) == ("Fox", "ghost", 12)
    await server.advance(200)
    await owl.sees(ghost["id"], rows_left=10)
    await owl.do("resign")
    await owl.do("rematch")
    assert len((await owl.expect("room", number=2))["players"]) == 1


async def test_a_forgotten_player_is_gone_from_files_that_still_verify(server, connect):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    room = await start_race(fox, owl, seed="1")
    await fox.play(*LINE[:20])
    await fox.do("resign")
    await owl.do("resign")
    await fox.do("forget")

    text = (await owl.do("record", race=room["race"]))["json"]
    assert "Fox" not in text
    assert fox.id not in text
    assert [player["name"] for player in json.loads(text)["players"]] == ["(removed)", "Owl"]
    verify(read_race_file(text.encode()))
    stats = await fox.do("stats")
    assert (stats["recent"], stats["variants"][0]["games"]) == ([], 0)
    assert (await owl.do("stats"))["variants"][0]["games"] == 1


async def test_files_stay_for_years_and_forget_still_finds_them(server, connect):
    fox = await connect(server, "Fox")
    race = (await finish(fox, 20))["race"]
    await server.advance(1000 * 86_400)
    await server.duty("trim_archive")()
    await finish(fox, 20)
    assert fox.id.encode() in (await server.archive.get(race)).unpack()
    await fox.do("forget")
    assert fox.id.encode() not in (await server.archive.get(race)).unpack()


async def test_files_go_after_the_days_that_are_set_and_stats_stay(start_server, connect):
    server = await start_server(keep_races_days=90)
    fox = await connect(server, "Fox")
    race = (await finish(fox, 20))["race"]
    for days, answer in ((89, "record"), (2, "error")):
        await server.advance(days * 86_400)
        await server.duty("trim_archive")()
        assert (await fox.ask("record", race=race))["t"] == answer
    assert (await fox.do("stats"))["variants"][0]["games"] == 1


@pytest.mark.fakes_stored_data
async def test_the_oldest_files_go_first_when_they_take_too_much_room(start_server, caplog):
    server = await start_server(keep_races_mib=1)
    races = [f"{shard:02x}{'0' * 32}" for shard in range(5)]
    for age, race in enumerate(races):
        kept = KeptRace(os.urandom(300_000), 0)
        await server.archive.keep(race, kept, finished_at=server.now() - 1000 * age)
    await server.duty("trim_archive")()
    still_kept = [await server.archive.get(race) is not None for race in races]
    assert still_kept == [True, True, True, False, False]
    assert "--keep-races-mib asks. Deleted: the oldest 2," in caplog.text


async def test_a_race_that_ends_while_its_record_is_sought_is_never_unknown(
    server, connect, monkeypatch
):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    room = await start_race(fox)
    of_race = RoomStore.of_race

    async def end_first(rooms, race):
        await fox.do("end")
        return await of_race(rooms, race)

    monkeypatch.setattr(RoomStore, "of_race", end_first)
    await owl.do("record", race=room["race"])


@pytest.mark.fakes_stored_data
async def test_asking_for_a_large_file_on_many_connections_at_once_gets_one_copy(
    server, connect, monkeypatch
):
    monkeypatch.setitem(limits.RATES, Budget.WORK, limits.Rate(20, 0.001, "Too much"))
    race = "0" * 34
    file = (RELEASES[0] / "race.json").read_bytes() + b" " * 2**20
    await server.archive.keep(race, KeptRace(compress(file), 0), finished_at=server.now())
    crowd = [await connect(server, "Fox") for _ in range(8)]
    answers = await asyncio.gather(*(player.ask("record", race=race) for player in crowd))
    assert Counter(answer.get("code", "sent") for answer in answers) == {
        "sent": 1,
        "rate_limited": 7,
    }
