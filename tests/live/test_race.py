import json

from milligan_protocol.cards import card_names
from milligan_protocol.deals import commitment_for, deck_for
from milligan_server.store.rooms import Change
from tests.support.data import winning_line
from tests.support.wire import gather_in_room, start_race


async def test_one_player_wins_while_the_other_watches_the_count_climb(server, connect):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    room = await start_race(fox, owl, seed="1")
    assert fox.board == owl.board

    line = winning_line()
    halfway = (await fox.play(*line[:100]))[-1]["foundation"]
    assert 0 < halfway < 104
    await owl.sees(fox, foundation=halfway, status="playing")
    owls_score = (await owl.play(*line[:20]))[-1]["foundation"]
    await fox.play(*line[100:])
    await owl.sees(fox, foundation=104, status="won", ended=True)
    await owl.do("resign")

    result = await fox.expect("result")
    assert result == await owl.expect("result")
    assert [(s["name"], s["place"], s["score"]) for s in result["standings"]] == [
        ("Fox", 1, 104),
        ("Owl", 2, owls_score),
    ]
    file = json.loads((await owl.do("record", race=room["race"]))["json"])
    assert [played for _, played in file["players"][0]["moves"]] == line


async def test_every_phase_is_announced_in_order_even_with_no_countdown(server, connect):
    fox = await connect(server, "Fox")
    await gather_in_room(fox)
    for request in ("start", "resign", "rematch", "start", "resign"):
        await fox.send(request)
    await fox.expect("room", number=2, phase="finished")
    await fox.do("ping")
    story = [m.get("phase", "result") for m in fox.log if m["t"] in ("room", "result")]
    distinct = [step for step, before in zip(story, [None, *story], strict=False) if step != before]
    assert distinct == ["lobby", "countdown", "racing", "finished", "result"] * 2


async def test_no_card_is_sent_until_the_countdown_ends(server, connect):
    fox = await connect(server, "Fox")
    room = await gather_in_room(fox, countdown=60, seed="1")
    await fox.do("start")
    counting = await fox.expect("room", phase="countdown")
    assert counting["ends_at"] - counting["starts_at"] == 1_800_000
    await fox.do("join", code=room["code"])
    assert await fox.refusal("move", seq=1, move="d") == "wrong_phase"
    assert not fox.received("board")

    await server.advance(60)
    board = await fox.expect("board")
    assert board["columns"] == [[card] for card in card_names(deck_for("1")[:8])]


async def test_the_time_limit_ends_every_run_at_its_score(server, connect):
    fox, owl, elk = [await connect(server, name) for name in ("Fox", "Owl", "Elk")]
    await start_race(fox, owl, elk, seed="1", time_limit=600)
    await elk.play(*winning_line()[:20])
    await server.advance(600)

    standings = (await fox.expect("result"))["standings"]
    assert [(s["name"], s["place"], s["status"]) for s in standings] == [
        ("Elk", 1, "timed_out"),
        ("Fox", 2, "timed_out"),
        ("Owl", 2, "timed_out"),
    ]
    assert [s["ms"] for s in standings[1:]] == [0, 0]
    assert await fox.refusal("move", seq=1, move="d") == "wrong_phase"


async def test_a_score_is_the_highest_count_reached_and_its_time_the_first(server, connect):
    fox = await connect(server, "Fox")
    await start_race(fox, seed="1")
    line = winning_line()
    first_up = next(index for index, move in enumerate(line) if move.endswith("f"))
    await fox.play(*line[: first_up + 1])
    reached = await fox.sees(fox, score=1)
    await server.advance(100)
    await fox.play("u", line[first_up], "u")
    await fox.sees(fox, foundation=0, score=1)
    await fox.do("resign")
    (standing,) = (await fox.expect("result"))["standings"]
    assert (standing["score"], standing["ms"]) == (1, reached["ms"])


def cards_in(value):
    if isinstance(value, dict):
        return cards_in(list(value.values()))
    if isinstance(value, list):
        return [card for item in value for card in cards_in(item)]
    return [value] if value in card_names(range(52)) else []


async def test_no_frame_gives_away_the_seed_or_an_undealt_card(server, connect):
    fox, owl = await connect(server, "Fox", legal=True), await connect(server, "Owl")
    watcher = await connect(server, "Elk")
    room = await start_race(fox, owl)
    await watcher.do("watch", code=room["code"])
    await owl.play(*["d"] * 12)
    await fox.play("d", "d")
    await fox.do("join", code=room["code"])
    await fox.sees(owl, rows_left=0)
    for spy in (fox, watcher):
        assert await spy.refusal("record", race=room["race"]) == "not_revealed"
        assert await spy.refusal("analyse", race=room["race"]) == "not_revealed"
        assert await spy.refusal("create", challenge=room["race"]) == "not_revealed"
        assert await spy.refusal("spectate", player=owl.id) == "wrong_phase"
        assert await spy.refusal("hint") == "forbidden"
    await fox.ask("move", seq=3, move="12x9")
    frames = [*fox.frames, *owl.frames, *watcher.frames]
    seen_by_fox = list(fox.log)

    await fox.do("end")
    seed = (await fox.expect("result"))["seed"]
    assert commitment_for("miss-milligan", seed) == room["commitment"]
    assert len(bytes.fromhex(seed)) == 16
    assert not any(seed.encode() in frame for frame in frames)
    assert set(cards_in(seen_by_fox)) == set(card_names(deck_for(seed)[:24]))
    assert cards_in(watcher.log) == []


async def test_a_token_resumes_a_run_on_another_process(start_server, connect):
    first, second = await start_server(), await start_server()
    fox, owl = await connect(first, "Fox"), await connect(first, "Owl")
    room = await start_race(fox, owl, seed="1")
    line = winning_line()
    await fox.play(*line[:60])
    await fox.close()
    await owl.sees(fox, "room", online=False, status="playing")

    back = await connect(second, "Fox", token=fox.token)
    assert back.id == fox.id
    await back.do("join", code=room["code"].lower()[:3] + " - " + room["code"][3:])
    back.seq = (await back.expect("board"))["seq"]
    assert back.seq == 60
    await back.play(*line[60:])
    await owl.sees(fox, status="won")


async def test_a_change_decided_before_a_win_was_stored_is_not_committed(server, connect):
    """A win can decide the race, so whatever was worked out without it is worked out again."""
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    code = (await start_race(fox, owl, seed="1"))["code"]
    rooms, line = server.store.rooms, winning_line()
    await server.kernel.tasks.stop()  # Nothing else is to touch the room.
    for moves, commits in ((line[:-1], True), (line[-1:], False)):
        before = await rooms.load(code)
        await fox.play(*moves)
        committed = await rooms.commit(before, Change(before.state.room, server.now()))
        assert (committed is not None) == commits
