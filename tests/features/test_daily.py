import asyncio
import json
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from milligan_protocol.vocabulary import Variant
from milligan_server.features.daily import Tables
from milligan_server.room.formats import Course
from milligan_server.store.database import Unavailable
from milligan_server.store.jobs import JobStore
from milligan_server.store.rooms import RoomStore
from tests.support.data import winning_line
from tests.support.wire import start_race

LINE = winning_line()
DAY = 86_400
MONDAY_NOON = datetime(2031, 3, 3, 12, tzinfo=UTC)


@pytest.fixture
async def server(start_server):
    server = await start_server()
    await server.travel_to(MONDAY_NOON)
    await server.stock(*["1"] * 8)
    return server


async def attempt(player, moves=0):
    """Play the day's first moves and resign. Returns the player's standing."""
    room = await player.do("daily")
    player.seq = 0
    await player.play(*LINE[:moves])
    if moves < len(LINE):
        await player.do("resign")
    return (await player.expect("result", race=room["race"]))["standings"][0]


def rows(table):
    return [(entry["place"], entry["name"], entry["score"]) for entry in table["entries"]]


def ms(moment):
    return int(moment.timestamp() * 1000)


async def test_there_is_one_attempt_which_resumes_until_it_ends(server, connect):
    fox = await connect(server, "Fox")
    assert (await fox.do("daily_info"))["attempt"] == "open"
    room = await fox.do("daily")
    expected = {
        "kind": "daily",
        "phase": "racing",
        "time_limit": 1800,
        "proven": True,
        "seed": None,
    }
    assert expected.items() <= room.items()
    await fox.expect("board", seq=0)
    await fox.play(*LINE[:20])

    back = await connect(server, "Fox", token=fox.token)
    assert (await back.do("daily_info"))["attempt"] == "running"
    assert (await back.do("daily"))["race"] == room["race"]
    await back.expect("board", seq=20)
    await back.do("leave")
    assert await back.refusal("daily") == "already_played"
    await server.advance(3 * 3600)
    assert await back.refusal("daily") == "already_played"


async def test_nobody_can_join_watch_or_rematch_an_attempt(server, connect):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    code = (await fox.do("daily"))["code"]
    for request in ("join", "watch"):
        assert await owl.refusal(request, code=code) == "forbidden"
    await fox.do("resign")
    for request in ("rematch", "start", "add_bot", "configure"):
        assert await fox.refusal(request) == "forbidden"


async def test_two_processes_racing_to_create_the_day_agree(start_server, connect):
    servers = [await start_server(), await start_server()]
    await servers[0].stock(*"123456")
    players = [await connect(servers[n % 2], f"Player {n}") for n in range(4)]
    players.append(await connect(servers[1], "Player 0", token=players[0].token))
    rooms = await asyncio.gather(*(player.do("daily") for player in players))
    assert len({room["commitment"] for room in rooms}) == 1
    assert len({room["race"] for room in rooms}) == 4


async def test_a_day_is_proved_on_demand_when_there_is_no_pool(start_server, connect):
    fox = await connect(await start_server(daily_variant=Variant.IMPERIAL_GUARDS), "Fox")
    while (room := await fox.ask("daily"))["t"] == "error":
        assert room["code"] == "unavailable"
    assert (room["variant"], room["proven"]) == ("imperial-guards", True)


async def test_an_attempt_belongs_to_the_day_on_which_it_began(server, connect):
    await server.travel_to(datetime(2031, 3, 3, 23, 50, tzinfo=UTC))
    fox = await connect(server, "Fox")
    race = (await fox.do("daily"))["race"]
    await server.advance(15 * 60)
    assert (await fox.do("daily"))["race"] == race
    score = (await fox.play(*LINE[:20]))[-1]["foundation"]
    await fox.close()

    await server.advance(16 * 60)
    back = await connect(server, "Fox", token=fox.token)
    assert rows(await back.do("leaderboard", date="2031-03-03")) == [(1, "Fox", score)]
    assert (await back.do("leaderboard"))["total"] == 0
    assert (await back.do("daily"))["date"] == "2031-03-04"


async def test_no_path_gives_away_a_running_days_cards(start_server, connect):
    server = await start_server()
    await server.travel_to(MONDAY_NOON)
    seed = "5ec2e7" * 5
    await server.stock(seed)
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    room = await fox.do("daily")
    await fox.play(*["d"] * 12)
    await fox.do("resign")
    assert (await fox.expect("result"))["seed"] is None

    (ghost,) = [p for p in (await owl.do("daily"))["players"] if p["kind"] == "ghost"]
    await owl.do("resign")
    assert await owl.refusal("spectate", player=ghost["id"]) == "forbidden"
    for moment in (MONDAY_NOON.replace(minute=5), datetime(2031, 3, 4, 0, 29, tzinfo=UTC)):
        assert await owl.refusal("watch", code=room["code"]) in ("forbidden", "no_such_room")
        await server.travel_to(moment)
        for spy in (fox, owl):
            assert await spy.refusal("record", race=room["race"]) == "not_revealed"
            assert await spy.refusal("analyse", race=room["race"]) == "not_revealed"
            assert await spy.refusal("create", challenge=room["race"]) == "not_revealed"
            assert await spy.refusal("hint") in ("forbidden", "wrong_phase", "no_such_room")
            await spy.do("daily_info", date="2031-03-03")
            await spy.do("leaderboard", date="2031-03-03")
            await spy.do("stats")
    assert not any(seed.encode() in frame for frame in fox.frames + owl.frames)
    assert all(sum(map(len, m["columns"])) == 8 for m in owl.log if "columns" in m)

    await server.advance(60)
    assert (await owl.do("daily_info", date="2031-03-03"))["seed"] == seed
    assert json.loads((await owl.do("record", race=room["race"]))["json"])["seed"] == seed


@pytest.mark.parametrize(
    ("zone", "now", "today", "tomorrow_in_utc"),
    [
        ("Asia/Kolkata", datetime(2031, 3, 3, 18, 29, tzinfo=UTC), "2031-03-03", (3, 3, 18, 30)),
        ("Asia/Kolkata", datetime(2031, 3, 3, 18, 31, tzinfo=UTC), "2031-03-04", (3, 4, 18, 30)),
        # Clocks go forward, so this day has 23 hours; then back, so that one has 25.
        ("Europe/London", datetime(2031, 3, 30, 0, 1, tzinfo=UTC), "2031-03-30", (3, 30, 23, 0)),
        ("Europe/London", datetime(2031, 10, 25, 23, 1, tzinfo=UTC), "2031-10-26", (10, 27, 0, 0)),
        # Here the change skips midnight itself.
        ("America/Havana", datetime(2031, 3, 8, 12, tzinfo=UTC), "2031-03-08", (3, 9, 5, 0)),
    ],
)
async def test_the_day_follows_the_operators_zone(
    start_server, connect, zone, now, today, tomorrow_in_utc
):
    server = await start_server(time_zone=zone)
    await server.stock("1", "2")
    await server.travel_to(now)
    fox = await connect(server, "Fox")
    await attempt(fox)
    info = await fox.do("daily_info")
    midnight = datetime(2031, *tomorrow_in_utc, tzinfo=UTC)
    assert (info["date"], info["next_at"]) == (today, ms(midnight))
    assert info["reveals_at"] == ms(midnight) + 1_800_000

    await server.travel_to(midnight)
    await server.advance(1)
    assert (
        (await fox.do("daily"))["date"] == str(midnight.astimezone(ZoneInfo(zone)).date()) != today
    )


async def test_a_streak_is_kept_through_today_and_broken_by_a_missed_day(server, connect):
    fox = await connect(server, "Fox")

    async def streaks():
        info = await fox.do("daily_info")
        return info["streak"], info["best_streak"]

    for _ in range(2):
        await attempt(fox)
        await server.advance(DAY)
    assert await streaks() == (2, 2)
    await server.advance(DAY)
    assert await streaks() == (0, 2)
    await attempt(fox)
    assert await streaks() == (1, 2)


async def test_tables_share_places_page_and_sum_over_weeks_and_months(server, connect):
    fox, owl, elk = [await connect(server, name) for name in ("Fox", "Owl", "Elk")]
    await attempt(await connect(server, "Program", bot=True), 50)
    await attempt(owl)
    await attempt(elk)
    monday = await attempt(fox, len(LINE))
    assert rows(await fox.do("leaderboard"))[0] == (1, "Fox", 104)
    page = await fox.do("leaderboard", offset=2, limit=1)
    assert (page["total"], page["entries"][0]["place"], page["me"]["place"]) == (3, 2, 1)

    await server.advance(6 * DAY)
    sunday = await attempt(fox, 20)
    await server.advance(DAY)
    next_monday = await attempt(fox, 20)
    week = await fox.do("leaderboard", period="week", date="2031-03-05")
    assert (week["first_date"], week["last_date"]) == ("2031-03-03", "2031-03-09")
    assert (week["me"]["score"], week["me"]["ms"]) == (
        104 + sunday["score"],
        monday["ms"] + sunday["ms"],
    )
    month = await fox.do("leaderboard", period="month")
    assert month["me"]["score"] == 104 + sunday["score"] + next_monday["score"]
    assert (await owl.do("leaderboard"))["me"] is None


async def test_pages_cut_through_ties_without_losing_or_repeating_a_row(server, connect):
    fox = await connect(server, "Fox")
    results = [(104, 1_799_999), *[(30, 500)] * 250, (30, 501), (1, 0), (0, 0)]
    players = [*(f"{number:024x}" for number in range(len(results) - 1)), fox.id]
    for player, (score, time) in zip(players, results, strict=True):
        await server.tables.enter(
            Course(Variant.MISS_MILLIGAN),
            MONDAY_NOON.date(),
            player,
            race="0" * 34,
            score=score,
            ms=time,
        )
    assert len((await fox.do("leaderboard"))["entries"]) == 50
    pages = [await fox.do("leaderboard", offset=offset, limit=200) for offset in (0, 200, 400)]
    entries = [entry for page in pages for entry in page["entries"]]
    assert [(entry["score"], entry["ms"]) for entry in entries] == results
    assert [entry["place"] for entry in entries] == [1, *[2] * 250, 252, 253, 254]
    assert {entry["id"] for entry in entries} == set(players)
    assert [(page["total"], page["me"]) for page in pages] == [(254, entries[-1])] * 3


@pytest.mark.parametrize("bot_first", [True, False])
async def test_an_attempt_that_a_program_had_a_hand_in_stays_off_the_table(
    server, connect, bot_first
):
    first = await connect(server, "Fox", bot=bot_first)
    await first.do("daily")
    second = await connect(server, "Fox", token=first.token, bot=not bot_first)
    assert (await attempt(second, 20))["kind"] == "bot"
    assert (await second.do("leaderboard"))["total"] == 0


async def test_the_days_best_runs_race_along_as_ghosts_and_are_not_ranked(server, connect):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    await fox.do("daily")
    await server.advance(300)
    await fox.play(*LINE)
    await fox.expect("result")

    (ghost,) = [p for p in (await owl.do("daily"))["players"] if p["kind"] == "ghost"]
    assert (ghost["name"], ghost["foundation"], ghost["rows_left"]) == ("Fox", 0, 12)
    await server.advance(400)
    await owl.sees(ghost["id"], foundation=104, status="won")
    await owl.do("resign")
    assert [s["name"] for s in (await owl.expect("result"))["standings"]] == ["Owl"]


@pytest.mark.parametrize("step", [(RoomStore, "commit"), (Tables, "enter"), (JobStore, "remove")])
async def test_a_crash_on_either_side_of_the_leaderboard_entry_counts_it_once(
    start_server, server, connect, monkeypatch, step
):
    fox = await connect(server, "Fox")
    await fox.do("daily")
    crashed = asyncio.Event()

    async def crash(*_, **__):
        crashed.set()
        raise Unavailable

    with monkeypatch.context() as patch:
        patch.setattr(*step, crash)
        await fox.play(*LINE)
        await crashed.wait()
        await server.stop()
    assert not fox.received("result")

    successor = await start_server()
    await successor.advance(10)
    back = await connect(successor, "Fox", token=fox.token)
    assert await back.refusal("daily") == "already_played"
    for period in ("day", "week", "month"):
        assert rows(await back.do("leaderboard", period=period)) == [(1, "Fox", 104)]
    assert (await back.do("stats"))["variants"][0]["games"] == 1


async def test_a_forgotten_player_leaves_every_table_but_gets_no_second_attempt(server, connect):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    await attempt(fox, 20)
    await attempt(owl)
    await start_race(fox)
    await fox.do("forget")
    for period in ("day", "week", "month"):
        assert rows(await owl.do("leaderboard", period=period)) == [(1, "Owl", 0)]
    assert await fox.refusal("daily") == "already_played"
    assert not await server.tables.days_played(Course(Variant.MISS_MILLIGAN), fox.id)


async def test_a_date_outside_the_calendar_is_a_clean_error(server, connect):
    fox = await connect(server, "Fox")
    for day in (date.min, date.max):
        for request in ("leaderboard", "daily_info"):
            assert await fox.refusal(request, date=str(day), period="week") == "bad_message"
