"""Proven deals and bots, through real worker processes."""

import json
from random import Random
from statistics import fmean

import pytest

from milligan_protocol.racefile import read_race_file
from milligan_protocol.vocabulary import Grade, Length, SeedSource, Variant
from milligan_seeds import practice_deals, practice_sprints
from milligan_server.features.deals import dealer
from milligan_server.features.deals.fitting import GRADES, grade_after
from milligan_server.features.records.stats import RECENT_RACES
from milligan_server.gateway import limits
from milligan_server.live.peer import Budget
from milligan_server.room import files
from milligan_server.room.deals import as_sprint
from milligan_server.room.formats import COURSES, Course
from milligan_server.room.model import Deal
from tests.support.data import sprint_of
from tests.support.waiting import until
from tests.support.wire import gather_in_room, start, start_race


async def test_the_first_room_of_a_new_server_is_proven_and_its_proof_wins(
    start_server, connect, monkeypatch
):
    monkeypatch.setattr(dealer, "_FIRST_PATIENCE_SECONDS", 29)  # The worker yields to other tests.
    fox = await connect(await start_server(deal_pool=1), "Fox")
    room = await start_race(fox, variant="imperial-guards")
    assert (room["proven"], room["seed"], room["seed_source"]) == (True, None, "server")
    assert room["grade"] in set(Grade)
    await fox.do("resign")
    file = json.loads((await fox.do("record", race=room["race"]))["json"])
    await start_race(fox, variant="imperial-guards", seed=file["seed"])
    assert (await fox.play(*file["proof"].split()))[-1]["foundation"] == 104


async def test_a_grade_is_honoured_and_an_empty_pool_gives_an_unproven_deal(
    start_server, connect, monkeypatch
):
    async def idle(_):
        pass

    monkeypatch.setattr(dealer.Dealer, "restock", idle)
    monkeypatch.setattr(dealer, "_PATIENCE_SECONDS", 0.2)
    server = await start_server(deal_pool=1)
    for grade in (Grade.EASY, Grade.HARD):
        deal = Deal(Variant.MILLIE, grade, SeedSource.SERVER, grade, "d")
        await server.pool.stock(deal, grade, most=1)
    fox = await connect(server, "Fox")
    rooms = [await fox.do("create", variant="millie", grade="hard") for _ in range(3)]
    assert [(room["grade"], room["proven"]) for room in rooms] == [
        ("hard", True),
        ("easy", True),
        (None, False),
    ]


async def test_a_hosted_room_gets_a_hard_deal_only_by_asking(start_server, connect, monkeypatch):
    async def idle(_):
        pass

    monkeypatch.setattr(dealer.Dealer, "restock", idle)
    monkeypatch.setattr(dealer, "_PATIENCE_SECONDS", 0)
    monkeypatch.setattr(dealer, "_FIRST_PATIENCE_SECONDS", 0)
    server = await start_server(deal_pool=1)
    fox = await connect(server, "Fox")
    for race_format in ("classic", "sprint"):
        await stock(server, Grade.HARD, race_format)
        for asked in (None, "easy"):
            assert (await fox.do("create", format=race_format, grade=asked))["grade"] != "hard"
        room = await fox.do("create", format=race_format, grade="hard")
        assert (room["grade"], room["seed"]) == ("hard", None)


async def stock(server, grade, race_format="sprint"):
    deal = Deal(Variant.MISS_MILLIGAN, "1", SeedSource.SERVER, grade, "d")
    if race_format == "sprint":
        deal = as_sprint(deal, Length.STANDARD, sprint_of()[0])
    await server.pool.stock(deal, grade, most=100)


async def clear_tables(player, number):
    sprint = practice_sprints("millie", "short")[0]
    for _ in range(number):
        settings = {"variant": "millie", "format": "sprint", "length": "short"}
        await start_race(player, kind="practice", seed=sprint.seed, **settings)
        await player.play(*sprint.line)
        await player.expect("result")


async def test_practice_is_easy_until_three_tables_are_cleared_and_then_follows(server, connect):
    async def dealt(race_format="sprint"):
        room = await fox.do("create", kind="practice", format=race_format)
        return room["grade"], (await fox.do("stats"))["newcomer"]

    fox = await connect(server, "Fox")
    await stock(server, Grade.HARD)
    await clear_tables(fox, 2)
    assert await dealt() == ("easy", True)
    await clear_tables(fox, 1)
    assert await dealt() == ("medium", False)
    assert await dealt("classic") == ("easy", False)


@pytest.mark.parametrize("chances", [(0.97, 0.4, 0.2), (0.99, 0.85, 0.5), (0.95, 0.75, 0.6)])
def test_grades_settle_where_a_player_wins_about_three_games_in_four(chances):
    rng, results = Random(1), []
    for _ in range(2000):
        grade = grade_after(results[-RECENT_RACES:])
        results.append(rng.random() < chances[GRADES.index(grade)])
    assert 0.7 < fmean(results) < 0.83


async def test_a_quick_match_suits_a_newcomer_who_arrives_last(server, connect):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    await clear_tables(fox, 3)
    for grade in Grade:
        await stock(server, grade)
    first = await fox.do("quick", format="sprint")
    room = await owl.do("quick", format="sprint")
    assert (first["grade"], room["grade"], room["code"]) == ("medium", "easy", first["code"])
    await server.advance(10)
    begun = await fox.expect("room", race=room["race"], where=lambda r: r["phase"] != "lobby")
    assert [each["strength"] for each in begun["players"] if each["kind"] == "bot"] == ["beginner"]


async def test_the_worker_rests_when_the_pool_is_full(start_server, server):
    for variant, *sprint in COURSES:
        for grade in Grade:
            deal = Deal(variant, "x", SeedSource.SERVER, grade, "d", *sprint)
            await server.pool.stock(deal, grade, most=1)
    stocked = await start_server(deal_pool=1)
    neediest_shelf = stocked.duty("restock").__self__._neediest_shelf
    assert await neediest_shelf() is None
    await server.pool.take(Course(Variant.MILLIE), [Grade.HARD])
    assert await neediest_shelf() == (Course(Variant.MILLIE), Grade.HARD)


async def test_practice_takes_a_known_deal_rather_than_wait(server, connect):
    fox = await connect(server, "Fox")
    room = await fox.do("create", kind="practice", variant="millie", grade="hard")
    assert (room["proven"], room["grade"], room["seed_source"]) == (True, "hard", "host")
    assert room["seed"] in {deal.seed for deal in practice_deals("millie", "hard")}


async def test_bots_are_paid_for_again_with_each_new_deal(server, connect, monkeypatch):
    monkeypatch.setitem(limits.RATES, Budget.BOT_RUNS, limits.Rate(3, 0.001, "Too much"))
    fox = await connect(server, "Fox")
    await gather_in_room(fox, seed="1")
    await fox.do("add_bot", strength="beginner")
    await fox.do("configure", seed="2")
    await start(fox)
    await fox.do("resign")
    await fox.expect("result")
    await fox.do("rematch")
    assert await fox.refusal("configure", seed="3") == "rate_limited"
    await fox.do("configure", time_limit=600)


async def bots_are_recorded(server, code):
    async def recorded():
        return (await server.store.rooms.load(code)).state.room.race.playbacks

    return await until(recorded, timeout=60)


async def test_a_bot_shows_only_its_past_and_counts_in_full_once_people_finish(server, connect):
    fox, late = await connect(server, "Fox"), await connect(server, "Owl")
    room = await gather_in_room(fox, seed="1")
    await fox.do("add_bot", strength="beginner")
    ((bot, run),) = (await bots_are_recorded(server, room["code"])).items()
    await start(fox)
    await fox.sees(bot, "room", kind="bot", strength="beginner", status="playing", rows_left=12)

    await server.advance(run[len(run) // 2].ms / 1000)
    await late.do("join", code=room["code"])
    board = await late.do("spectate", player=bot)
    assert len(run) // 2 <= board["seq"] < len(run)
    assert (
        run[board["seq"] - 1].ms
        <= server.now() - (await fox.expect("room", phase="racing"))["starts_at"]
    )
    await fox.sees(bot, rows_left=board["rows_left"])

    await fox.do("resign")
    best = (await fox.expect("result"))["standings"][0]
    assert (best["id"], best["score"], best["ms"]) == (bot, run[-1].score, run[-1].score_ms)
    files.verify(read_race_file((await fox.do("record", race=room["race"]))["json"].encode()))


async def test_a_result_waits_for_a_bot_whose_run_is_not_worked_out_yet(server, connect):
    fox = await connect(server, "Fox")
    await gather_in_room(fox, seed="1")
    for request in ("add_bot", "start", "resign"):
        await fox.send(request)
    best = (await fox.expect("result"))["standings"][0]
    assert (best["kind"], best["score"] > 0) == ("bot", True)


async def test_a_bot_with_no_move_left_takes_a_while_to_give_up(server, connect):
    fox = await connect(server, "Fox")
    room = await gather_in_room(fox, seed="1")
    await fox.do("add_bot", strength="beginner")
    (bot,) = await bots_are_recorded(server, room["code"])
    await server.kernel.rooms.change(room["code"], lambda s: s.room.with_race(playbacks={bot: ()}))
    await start(fox)
    await fox.sees(bot, "room", status="playing")
    await server.advance(21)
    await fox.sees(bot, status="resigned")
