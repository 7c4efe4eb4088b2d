"""Dead ends, hints, verdicts, slips and retries, through real worker processes."""

import pytest

from milligan_protocol.cards import card_numbers
from milligan_protocol.racefile import read_race_file
from milligan_protocol.vocabulary import Variant
from milligan_server.engine import Position
from milligan_server.room import files
from milligan_server.room.runs import record
from milligan_server.solver import DEEP_CAP, Verdict
from milligan_server.tasks import Tasks
from milligan_server.workers.pool import Worker
from tests.solver.exhaustive import positions_of
from tests.support.data import ENDINGS, new_game, winning_line
from tests.support.slips import KNOWN, SPRINT, novices_slip
from tests.support.wire import start_race

DEAD = next(ending for ending in ENDINGS if ending["dead"])


@pytest.fixture(scope="module")
def slip():
    return novices_slip()


async def finished(player, moves, **settings):
    room = await start_race(player, **settings)
    await player.play(*moves)
    await player.do("resign")
    await player.expect("result")
    return room["race"]


async def retried(player, race, at):
    """The new room, and its first board."""
    player.forget_unread()
    room = await player.do("create", kind="practice", retry=race, at=at, countdown=0)
    await player.do("start")
    player.seq = 0
    return room, await player.expect("board", race=room["race"])


def shows(board, position):
    columns = [card_numbers(column) for column in (*board["columns"], board["reserve"])]
    return Position(tuple(columns), bytes(board["foundations"]), board["rows_left"]) == position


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
    assert analysis["slip"] is None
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
    assert await fox.refusal("coach", on=True) == "forbidden"


async def test_analysis_names_the_slip_and_a_retry_from_before_it_can_be_won(slip, server, connect):
    fox, (good, bad) = await connect(server, "Fox"), slip
    race = await finished(fox, good + bad, **KNOWN)
    analysis = await fox.do("analyse", race=race)
    found, before = analysis["slip"], positions_of(SPRINT, good)[-1]
    assert (found["seq"], found["move"], found["proved"]) == (len(good) + 1, bad[0], True)
    assert (analysis["played"], analysis["line"][0]) == (good, found["instead"])
    assert shows(found["board"], before)
    assert not fox.received("verdict")

    stats = await fox.do("stats")
    room, board = await retried(fox, race, found["seq"] - 1)
    assert (room["format"], room["retry"], room["proven"]) == ("sprint", True, True)
    assert shows(board, before)
    await fox.play(*analysis["line"])
    assert (await fox.expect("result"))["standings"][0]["status"] == "won"
    assert await fox.do("stats") | {"ref": 0} == stats | {"ref": 0}
    files.verify(read_race_file((await fox.do("record", race=room["race"]))["json"].encode()))


async def test_a_classic_game_is_retried_with_stock_left_and_its_retry_too(server, connect):
    fox, line, game = await connect(server, "Fox"), winning_line(), new_game("miss-milligan", "1")
    race = await finished(fox, [line[0], "u", *line[:40]], seed="1")
    for kept, at in ((line[:20], 22), (line[20:25], 5)):
        room, board = await retried(fox, race, at)
        record(game, [(0, move) for move in kept])
        assert (room["format"], shows(board, game.position)) == ("classic", True)
        assert await fox.refusal("move", seq=1, move="u") == "illegal_move"
        await fox.play(*line[len(room["opening"].split()) :][:10])
        await fox.do("resign")
        race = room["race"]
        files.verify(read_race_file((await fox.do("record", race=race))["json"].encode()))


async def test_a_retry_that_cannot_be_had_is_refused_and_costs_no_game(server, connect):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    won = (await start_race(fox, **KNOWN))["race"]
    await fox.play(*SPRINT.line)
    await fox.expect("result")
    race = (await start_race(fox, kind="practice", **KNOWN))["race"]
    for bad in (
        {"retry": won, "at": len(SPRINT.line)},
        {"retry": race, "at": 1},
        {"retry": race, "at": -1},
        {"retry": race, "kind": "race"},
        {"retry": race, "seed": "1"},
        {"at": 1},
    ):
        assert await fox.refusal("create", **bad) == "bad_message"
    assert await fox.refusal("create", retry="nonsense") == "no_such_race"
    assert await owl.refusal("create", retry=won) == "no_such_player"
    assert await owl.refusal("create", retry=race) == "wrong_phase"
    await fox.play(SPRINT.line[0])


@pytest.mark.parametrize("kind", ["race", "daily"])
async def test_a_sealed_deal_cannot_be_retried(server, connect, kind):
    fox = await connect(server, "Fox")
    await server.stock("1")
    room = await (fox.do("daily") if kind == "daily" else start_race(fox))
    assert await fox.refusal("create", retry=room["race"]) == "not_revealed"
    if kind == "daily":
        await fox.do("resign")
        assert await fox.refusal("create", retry=room["race"]) == "not_revealed"


async def test_practice_says_when_the_game_is_lost_and_how_to_go_back(slip, server, connect):
    fox, (good, bad) = await connect(server, "Fox"), slip
    assert (await start_race(fox, kind="practice", **KNOWN))["coach"]
    await fox.play(*good, bad[0])
    verdict = await fox.expect("verdict")
    assert (verdict["seq"], verdict["lost"]) == (fox.seq, True)
    assert (verdict["back_to"], verdict["undos"]) == (len(good), 1)
    await fox.play(*bad[1:])
    await fox.expect("verdict", seq=fox.seq, back_to=len(good), undos=3)
    hint = await fox.do("hint")
    assert (hint["move"], hint["lost"], hint["back_to"]) == (None, True, len(good))

    await fox.play("u", "u", "u", bad[0])
    await fox.expect("verdict", seq=fox.seq, back_to=fox.seq - 1, undos=1)
    await fox.play("u")
    up = 0
    while up < 104:
        (ack,) = await fox.play((await fox.do("hint"))["move"], auto=True)
        up = ack["foundation"]


async def test_where_undo_does_not_reach_a_retry_of_the_game_in_progress_does(server, connect):
    fox, good = await connect(server, "Fox"), winning_line()[:20]
    await server.stock("1")
    race = (await start_race(fox, kind="practice"))["race"]
    await fox.play(*good, *["d"] * (12 - good.count("d")))
    verdict = await fox.expect("verdict")
    assert (verdict["back_to"] >= len(good), verdict["undos"]) == (True, None)
    _, board = await retried(fox, race, verdict["back_to"])
    assert board["rows_left"] > 0
    (left,) = (await fox.do("stats"))["recent"]
    assert (left["race"], left["status"]) == (race, "resigned")


async def test_with_the_coach_off_there_is_only_the_dead_end_until_it_is_on(server, connect):
    fox = await connect(server, "Fox")
    settings = {"variant": DEAD["variant"], "seed": DEAD["seed"], "coach": False}
    assert not (await start_race(fox, kind="practice", **settings))["coach"]
    await fox.play(*DEAD["moves"])
    await fox.sees(fox, status="stuck")
    await server.duty("tell_losses")()
    await fox.do("ping")
    assert not fox.received("verdict")
    await fox.do("coach", on=True)
    await fox.expect("room", coach=True)
    await fox.expect("verdict", seq=fox.seq)
