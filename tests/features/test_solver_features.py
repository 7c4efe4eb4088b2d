"""Proven deals, dead ends, bots, hints and analysis, through real worker processes."""

import json

import pytest

from milligan_protocol.racefile import read_race_file
from milligan_protocol.vocabulary import Grade, SeedSource, Variant
from milligan_seeds import practice_deals
from milligan_server.features.deals import dealer
from milligan_server.gateway import limits
from milligan_server.live.peer import Budget
from milligan_server.room import files
from milligan_server.room.formats import COURSES, Course
from milligan_server.room.model import Deal
from milligan_server.room.runs import record
from milligan_server.solver import DEEP_CAP, Verdict
from milligan_server.tasks import Tasks
from milligan_server.workers.pool import Worker
from tests.support.data import ENDINGS, new_game, winning_line
from tests.support.waiting import until
from tests.support.wire import gather_in_room, start, start_race

DEAD = next(ending for ending in ENDINGS if ending["dead"])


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


async def test_a_dead_position_is_stuck_until_an_undo_revives_it(server, connect):
    fox = await connect(server, "Fox")
    await start_race(fox, variant=DEAD["variant"], seed=DEAD["seed"])
    await fox.play(*DEAD["moves"])
    await fox.sees(fox, status="stuck", ended=False)
    fox.forget_unread()
    await fox.play("u")
    await fox.sees(fox, status="playing")


async def test_every_recorded_ending_is_judged_rightly_and_ends_a_run_without_undo(server, connect):
    players = []
    for ending in sorted(ENDINGS, key=lambda ending: ending["dead"]):
        player = await connect(server, "Fox")
        await start_race(player, variant=ending["variant"], seed=ending["seed"], undo=False)
        await player.play(*ending["moves"])
        players.append((player, ending["dead"]))
    # The living were queued first, so they have been judged once the dead have.
    for player, dead in reversed(players):
        if dead:
            assert (await player.expect("result"))["standings"][0]["status"] == "stuck"
        else:
            await player.do("resign")
            assert (await player.expect("result"))["standings"][0]["status"] == "resigned"


async def test_joining_again_and_again_takes_one_place_in_the_queue_for_a_search(
    start_server, connect, monkeypatch
):
    searches = []

    async def search(_, job, positions, cap):
        searches.append((cap, len(positions)))
        return [Verdict()] * len(positions)

    monkeypatch.setattr(Worker, "run", search)
    monkeypatch.setattr(Tasks, "repeat", lambda *_, **__: None)  # The test does the duties.
    server = await start_server()
    fox = await connect(server, "Fox")
    room = await start_race(fox, variant=DEAD["variant"], seed=DEAD["seed"])
    await fox.play(*DEAD["moves"])
    for _ in range(5):
        await fox.do("join", code=room["code"])
        await fox.expect("board", seq=fox.seq)
        await server.duty("look_quickly")()
    await server.duty("look_deeply")()
    assert [positions for cap, positions in searches if cap == DEEP_CAP] == [1]
    assert len(searches) == 6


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


async def test_hints_in_practice_lead_on_without_going_in_circles(server, connect):
    fox = await connect(server, "Fox")
    await start_race(fox, kind="practice", seed="1")
    game = new_game(Variant.MISS_MILLIGAN, "1")
    seen = {game.position}
    while game.position.rows_left > 8:
        hint = await fox.do("hint")
        assert hint["seq"] == fox.seq
        (ack,) = await fox.play(hint["move"], auto=True)
        game.replay(" ".join(ack["moves"]))
        assert game.position not in seen
        seen.add(game.position)


async def test_analysis_finds_a_win_from_the_last_good_position(server, connect):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    room = await start_race(fox, seed="1")
    await fox.play(*winning_line()[:-10])
    await fox.do("resign")
    analysis = await fox.do("analyse", race=room["race"])
    assert analysis["played"] == winning_line()[:-10]
    game = new_game(Variant.MISS_MILLIGAN, "1")
    record(game, [(0, move) for move in analysis["played"] + analysis["line"]])
    assert game.won
    assert await owl.refusal("analyse", race=room["race"]) == "no_such_player"


@pytest.mark.parametrize("kind", ["race", "daily"])
async def test_there_are_no_hints_in_a_contest(server, connect, kind):
    fox = await connect(server, "Fox")
    await server.stock("1")
    await (fox.do("daily") if kind == "daily" else start_race(fox))
    assert await fox.refusal("hint") == "forbidden"
