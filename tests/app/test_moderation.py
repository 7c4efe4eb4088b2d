import json
from datetime import date

import pytest

from milligan_protocol.text import display_code
from milligan_protocol.vocabulary import Period, Variant
from milligan_server.app.admin import moderation
from milligan_server.app.admin.words import say
from milligan_server.app.errors import OperatorError
from milligan_server.live.greeting import player_id
from tests.app.history import (
    FIRST_DAY,
    FIRST_NOON,
    NAMES,
    SECOND_DAY,
    play_daily,
    token_of,
)
from tests.app.running import fails, succeeds
from tests.support.data import winning_line
from tests.support.wire import gather_in_room, start_race

FOX, OWL, ELK = (player_id(token_of(name)) for name in NAMES)


async def table(wire, day, period="day", variant="miss-milligan"):
    answer = await wire.do("leaderboard", date=day, period=period, variant=variant)
    return {entry["id"]: (entry["place"], entry["score"]) for entry in answer["entries"]}


async def test_rooms_are_listed_with_who_is_in_them(server, connect, settings, capsys):
    await moderation.show_rooms(settings)
    assert capsys.readouterr().out.startswith("There are no rooms in Redis at unix://")
    fox, owl, elk = [await connect(server, name) for name in ("Fox", "Owl", "Elk")]
    racing = await start_race(fox, owl, seed="secret words")
    waiting = await gather_in_room(elk, seed="1", variant="millie", kind="practice")
    await owl.close()
    await fox.sees(owl, "room", online=False)

    said = await succeeds("rooms", "--redis", settings.redis)
    rows = {line.split()[0]: line.split()[1:] for line in said.splitlines()[1:]}
    assert {code: row[:4] + row[5:] for code, row in rows.items()} == {
        display_code(racing["code"]): ["race", "miss-milligan", "racing", "1/2", "Fox,", "Owl"],
        display_code(waiting["code"]): ["practice", "millie", "lobby", "1/1", "Elk"],
    }


async def test_closing_a_room_gives_its_race_a_result_and_then_sends_everyone_away(
    server, connect, settings
):
    fox, owl, watcher = [await connect(server, name) for name in ("Fox", "Owl", "Elk")]
    room = await start_race(fox, owl, seed="1")
    await watcher.do("watch", code=room["code"])
    score = (await owl.play(*winning_line()[:90]))[-1]["foundation"]

    code = display_code(room["code"])
    said = await succeeds("close-room", code.lower(), "--redis", settings.redis)
    assert said == f"Ended the race and closed room {code}.\n"
    for member in (fox, owl, watcher):
        await member.expect("left", reason="closed")
        (result,) = member.received("result")
        assert [(row["name"], row["score"]) for row in result["standings"]] == [
            ("Owl", score),
            ("Fox", 0),
        ]
    assert await fox.refusal("join", code=code) == "no_such_room"
    assert len(json.loads((await fox.do("record", race=room["race"]))["json"])["players"]) == 2


async def test_a_lobby_closes_by_its_link_and_only_once(server, connect, settings):
    fox = await connect(server, "Fox")
    code = (await fox.do("create", seed="1"))["code"]
    await moderation.close_room(settings, f"https://example.org/r/{code}")
    await fox.expect("left", reason="closed")
    assert await server.store.rooms.codes() == []
    with pytest.raises(OperatorError, match="There is no room"):
        await moderation.close_room(settings, code)
    with pytest.raises(OperatorError, match="six letters and digits"):
        await moderation.close_room(settings, "*")


async def test_a_race_closes_with_no_server_to_work_out_its_bots(server, connect, settings, capsys):
    server.kernel.rooms.after_commit.clear()
    fox = await connect(server, "Fox")
    room = await gather_in_room(fox, seed="1")
    await fox.do("add_bot", strength="expert")
    await fox.do("start")
    await server.stop()
    await moderation.close_room(settings, room["code"])
    assert capsys.readouterr().out.startswith("Ended the race and closed")


async def test_closing_a_daily_gives_no_second_attempt(server, connect, settings):
    await server.stock("1")
    fox = await connect(server, "Fox")
    room = await fox.do("daily")
    await moderation.close_room(settings, room["code"])
    await fox.expect("left", reason="closed")
    answer = await fox.ask("daily")
    today = (await fox.do("daily_info"))["date"]
    assert answer.get("code") == "already_played" or today != room["date"]


async def test_the_latest_tables_are_shown_with_ids(filled, capsys):
    await moderation.show_tables(filled, list(Variant), None, Period.DAY, 50)
    lines = capsys.readouterr().out.splitlines()
    assert [lines[0], lines[5]] == [
        f"miss-milligan, {SECOND_DAY}: 2 players",
        f"millie, {SECOND_DAY}: 1 player",
    ]
    assert [line.split(maxsplit=4)[3:] for line in lines[2:4]] == [[FOX, "Fox"], [ELK, NAMES[2]]]
    week = ("--date", FIRST_DAY, "--period", "week", "--limit", 1, "--variant", "miss-milligan")
    lines = (await succeeds("leaderboard", *week, "--redis", filled.redis)).splitlines()
    assert lines[0] == "miss-milligan, 2026-03-30 to 2026-04-05: 3 players"
    assert [line.split()[3] for line in lines[2:]] == [OWL]


async def test_a_removed_entry_leaves_its_day_week_and_month(filled, start_server, connect):
    elk = await connect(await start_server(), "Elk")
    second_day = await table(elk, SECOND_DAY)
    said = await succeeds("remove-entry", FOX, "--date", FIRST_DAY, "--redis", filled.redis)
    assert said.startswith(f"Removed from miss-milligan, {FIRST_DAY}: score ")
    assert await table(elk, FIRST_DAY) == await table(elk, FIRST_DAY, "month") == {OWL: (1, 104)}
    assert (await table(elk, FIRST_DAY, "week"))[FOX] == (2, second_day[FOX][1])
    assert await table(elk, SECOND_DAY) == second_day


async def test_all_of_a_players_entries_go_at_once(filled, start_server, connect):
    elk = await connect(await start_server(), "Elk")
    await moderation.remove_entries(filled, OWL.upper(), list(Variant), None)
    assert (await table(elk, FIRST_DAY, "week")).keys() == {FOX, ELK}
    assert (await table(elk, FIRST_DAY))[FOX][0] == 1
    assert await table(elk, SECOND_DAY, "month", "millie") == {}
    with pytest.raises(OperatorError, match="has no entry"):
        await moderation.remove_entries(filled, OWL, list(Variant), None)


async def test_a_removed_entry_leaves_its_week_and_earns_no_second_attempt(
    server, connect, settings
):
    await server.travel_to(FIRST_NOON)
    await server.stock("1")
    await play_daily(await connect(server, "Fox", token=token_of("Fox")), ["d"])
    await server.advance(24 * 3600)
    await server.stock("2")
    rude = await connect(server, "Something rude", token=token_of("Fox"))
    await play_daily(rude, ["d"])

    await moderation.remove_entries(settings, FOX, list(Variant), date.fromisoformat(SECOND_DAY))
    week = await rude.do("leaderboard", period="week")
    assert ((await rude.do("leaderboard"))["total"], week["total"]) == (0, 1)
    assert await rude.refusal("daily") == "already_played"


async def test_a_removal_has_to_say_whose_and_which(filled):
    assert "either --date" in await fails("remove-entry", FOX, "--redis", filled.redis)
    with pytest.raises(OperatorError, match="No player has that name"):
        await moderation.remove_entries(filled, "Nobody", list(Variant), None)
    with pytest.raises(OperatorError, match="no dailies in the year 9999"):
        await moderation.remove_entries(filled, FOX, list(Variant), date.max)


def test_stored_text_cannot_steer_the_operators_terminal(capsys):
    say("Fox\x1b[2J\n")
    assert capsys.readouterr().out == "Fox\ufffd[2J\ufffd\n"
