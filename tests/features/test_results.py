"""Results that stand: what `counting` decides reaches records, ratings and screens."""

from datetime import UTC, datetime

import pytest

from tests.support.data import sprint_of, winning_line
from tests.support.nights import LINE, MOVES_FOR_SCORE
from tests.support.servers import STOCKED
from tests.support.wire import all_resign, gather_in_room, start, start_race

ONE_UP = LINE[: MOVES_FOR_SCORE[1]]


@pytest.fixture
async def pair(server, connect):
    await server.stock(*"111")
    return await connect(server, "Fox"), await connect(server, "Owl")


async def ratings(*players):
    return [(await player.do("ratings"))["me"]["rating"] for player in players]


async def totals(player, kind="variants"):
    return (await player.do("stats"))[kind][0]


@pytest.mark.parametrize("stop", ["end", "end_night", "remove"])
async def test_a_host_who_stops_the_race_while_ahead_gains_nothing(pair, stop):
    fox, owl = pair
    await start_race(fox, owl, rounds=2, **STOCKED)
    await fox.play(*ONE_UP)
    assert "you gain nothing" in (await fox.do("cost", of=stop, player=owl.id))["text"]
    await fox.do(stop, player=owl.id)
    await fox.ask("resign")
    standings = (await fox.expect("result"))["standings"]
    assert [(row["points"], row.get("note")) for row in standings] == [(1, None), (1, "cut short")]
    assert await ratings(fox, owl) == [1500, 1500]
    assert ((await totals(fox))["races_won"], (await totals(owl))["games"]) == (0, 0)


async def test_a_host_who_stops_the_race_while_behind_loses_and_was_told_so(pair):
    fox, owl = pair
    await start_race(fox, owl, **STOCKED)
    await owl.play(*ONE_UP)
    assert "a rated loss for you" in (await fox.do("cost", of="end"))["text"]
    assert await owl.refusal("cost", of="end") == "not_host"
    await fox.do("end")
    assert await ratings(fox, owl) == [1395, 1605]


async def test_becoming_a_bot_escapes_no_loss(server, connect, pair):
    fox, owl = pair
    room = await start_race(fox, owl, **STOCKED)
    await fox.play(*ONE_UP)
    program = await connect(server, "Owl", token=owl.token, bot=True)
    await program.do("join", code=room["code"])
    await all_resign(program, fox)
    assert await ratings(fox, owl) == [1605, 1395]


@pytest.mark.parametrize("way_out", ["end", "leave", "resign"])
async def test_stopping_in_the_countdown_records_nothing(pair, way_out):
    fox, _ = pair
    room = await gather_in_room(fox, countdown=30, seed="1")
    await fox.do("start")
    await fox.do(way_out)
    await fox.do("join", code=room["code"])
    assert (await fox.expect("result"))["called_off"]
    assert ((await totals(fox))["games"], (await fox.do("stats"))["recent"]) == (0, [])
    assert await fox.refusal("record", race=room["race"]) == "no_such_race"


async def test_only_a_first_unaided_run_from_a_fair_start_sets_a_best_time(start_server, connect):
    fox = await connect(await start_server(rate_limit=False), "Fox")

    async def clear(line, *, hint=False, **settings):
        room = await start_race(fox, kind="practice", **settings)
        if hint:
            await fox.do("hint")
        await fox.play(*line)
        return (await fox.expect("result", race=room["race"]))["standings"][0]["ms"]

    await clear(LINE[-1:], format="sprint", seed="1", opening=" ".join(LINE[:-1]))
    sprints = await totals(fox, "sprints")
    assert (sprints["wins"], sprints["best_ms"], sprints["streak"]) == (1, None, 0)
    await clear(LINE, seed="1")
    await clear(winning_line(seed="2"), seed="2", hint=True)
    assert (await totals(fox))["best_ms"] is None
    ms = await clear(winning_line(seed="3"), seed="3")
    classic = await totals(fox)
    assert (classic["wins"], classic["best_ms"], classic["streak"]) == (3, ms, 1)


async def test_the_room_says_beforehand_whether_it_is_rated(pair):
    fox, owl = pair
    room = await gather_in_room(fox, **STOCKED)
    assert room["stakes"] == {"rated": False, "text": "Not rated: it takes two people."}
    assert (await owl.do("join", code=room["code"]))["stakes"]["rated"]
    await fox.do("configure", seed="1")
    await owl.expect("room", stakes={"rated": False, "text": "Not rated: the deal is a known one."})


async def test_places_count_ghosts_while_racing_and_in_the_result(pair):
    fox, owl = pair
    race = (await start_race(fox, seed="1"))["race"]
    await fox.play(*LINE[: MOVES_FOR_SCORE[2]])
    await fox.do("resign")
    await start_race(owl, challenge=race)
    await owl.play(*ONE_UP)
    await owl.sees(owl, place=2)
    await owl.do("resign")
    result = await owl.expect("result")
    assert [(row["label"], row["place"]) for row in result["with_ghosts"]] == [
        ("Fox", 1),
        ("Owl", 2),
    ]
    assert (await owl.do("stats"))["recent"][0]["place"] == 2


async def test_a_series_lists_whoever_sat_a_race_out(pair):
    fox, owl = pair
    await start_race(fox, owl, **STOCKED)
    await owl.play(*ONE_UP)
    await owl.do("leave")
    await fox.do("resign")
    await fox.do("rematch")
    await start(fox)
    await fox.do("resign")
    series = (await fox.expect("result", lambda result: "series" in result))["series"]
    assert [(row["label"], row["points"], row["firsts"]) for row in series] == [
        ("Fox", 2, 1),
        ("Owl", 2, 1),
    ]
    await fox.do("rematch")
    await fox.do("configure", rounds=2)
    assert "dropped" in (await fox.do("cost", of="start"))["text"]


async def test_an_outage_in_the_grace_is_given_back_once(start_server, server, connect, pair):
    fox, owl = pair
    await start_server()
    await server.stock_sprints("1")
    code, rest = (await start_race(fox, owl, format="sprint", grace=30))["code"], sprint_of()[1]
    await fox.play(*rest)
    ends_at = (await owl.expect("room", lambda r: 0 < (r["ends_at"] or 0) - server.now() < 31_000))[
        "ends_at"
    ]
    await server.outage(32)
    await owl.play(*rest[:-1])
    await owl.expect("room", ends_at=ends_at + 32_000)
    await server.advance(1)
    assert (await fox.do("join", code=code))["ends_at"] == ends_at + 32_000
    await owl.play(rest[-1])
    second = (await owl.expect("result"))["standings"][1]
    assert (second["status"], second["ms"] < 32_000) == ("won", True)


async def test_a_race_that_lost_over_ten_minutes_ends_as_it_stood_unrated(server, pair):
    fox, owl = pair
    await start_race(fox, owl, **STOCKED)
    await fox.play(*ONE_UP)
    await server.outage(601)
    assert await fox.refusal("move", seq=fox.seq + 1, move=LINE[fox.seq]) == "wrong_phase"
    assert [row["score"] for row in (await owl.expect("result"))["standings"]] == [1, 0]
    assert (await ratings(fox, owl), (await totals(owl))["games"]) == ([1500, 1500], 0)


async def test_a_daily_stays_sealed_while_an_attempt_runs_on_after_an_outage(server, pair):
    fox, owl = pair
    await server.travel_to(datetime(2031, 5, 5, 23, 59, tzinfo=UTC))
    early = await fox.do("daily")
    await fox.do("resign")
    await owl.do("daily")
    await server.advance(25 * 60)
    await server.outage(300)
    await server.advance(120)
    await owl.play("d")
    assert (await fox.do("daily_info", date="2031-05-05"))["seed"] is None
    assert (await fox.do("join", code=early["code"]))["seed"] is None
    assert await fox.refusal("record", race=early["race"]) == "not_revealed"
    await server.advance(600)
    assert (await fox.do("daily_info", date="2031-05-05"))["seed"] == "1"


async def test_an_outage_that_began_with_the_race_does_not_take_the_start_back(server, pair):
    fox, _ = pair
    await start_race(fox, seed="1")
    await server.outage(30)
    await server.advance(-5)  # An outage is counted from the pulse before it.
    await fox.play("d")


async def test_a_deal_that_is_open_in_another_room_sets_no_best_time(server, connect):
    fox = await connect(server, "Fox")
    await start_race(fox, seed="1", kind="practice")
    fox.forget_unread()
    await start_race(fox, seed="1", kind="practice")
    await fox.play(*LINE)
    await fox.expect("result")
    figures = (await fox.do("stats"))["variants"][0]
    assert (figures["wins"], figures.get("best_ms"), figures["streak"]) == (1, None, 0)


async def test_a_racing_host_cannot_hand_the_room_to_a_friend_who_would_end_it(server, connect):
    fox, owl = [await connect(server, name) for name in ("Fox", "Owl")]
    await start_race(fox, owl, seed="1")
    assert await fox.refusal("hand_over", player=owl.id) == "wrong_phase"
    await fox.do("resign")
    await fox.do("hand_over", player=owl.id)
