import pytest

from tests.support.data import winning_line
from tests.support.wire import gather_in_room, start, start_race

LINE = winning_line()


@pytest.fixture
async def fox(server, connect):
    fox = await connect(server, "Fox")
    fox.room = await start_race(fox, seed="1")
    return fox


def without_ref(message):
    return {field: value for field, value in message.items() if field != "ref"}


async def test_a_refused_move_keeps_its_number_and_those_behind_it_are_out_of_order(fox):
    for seq, move in enumerate(["65", "1f", "d", "d"], start=1):
        await fox.send("move", seq=seq, move=move)
    await fox.do("ping")
    answers = [(m.get("code", "ack"), m["seq"]) for m in fox.log if m["t"] in ("ack", "error")]
    assert answers == [("ack", 1), ("illegal_move", 2), ("out_of_order", 3), ("out_of_order", 4)]
    assert (await fox.do("move", seq=2, move="d"))["seq"] == 2


@pytest.mark.parametrize("legal", [False, True])
async def test_a_repeat_gets_the_same_ack_even_after_the_race(server, connect, legal):
    fox = await connect(server, "Fox", legal=legal)
    await start_race(fox, seed="1")
    moves = ["6*", "u", *LINE[:8]]
    acks = await fox.play(*moves, auto=True)
    assert ("legal" in acks[0]) == legal
    await fox.do("resign")
    await fox.expect("result")
    for seq, move in enumerate(moves, start=1):
        assert without_ref(await fox.do("move", seq=seq, move=move)) == acks[seq - 1]
    assert await fox.refusal("move", seq=1, move="65") == "out_of_order"
    assert await fox.refusal("move", seq=11, move="d") == "wrong_phase"


async def test_a_move_sent_twice_at_once_is_played_once(fox):
    for _ in range(2):
        await fox.send("move", seq=1, move="d")
    assert await fox.expect("ack") == await fox.expect("ack")
    await fox.do("join", code=fox.room["code"])
    assert (await fox.expect("board", seq=1))["rows_left"] == 11


async def test_a_board_follows_the_ack_of_an_undo(fox):
    acks = await fox.play("65", "u", "d")
    assert acks[1]["moves"] == ["u"]
    assert ["dealt" in ack for ack in acks] == [False, False, True]
    assert fox.log[fox.log.index(acks[1]) + 1] == fox.board | {"seq": 2}


async def test_requests_take_effect_in_the_order_sent(fox):
    for seq, move in enumerate(LINE[:30], start=1):
        await fox.send("move", seq=seq, move=move)
    await fox.send("resign")
    assert await fox.refusal("move", seq=31, move=LINE[30]) == "wrong_phase"
    last = fox.received("ack")[-1]
    assert last["seq"] == 30
    assert (await fox.expect("result"))["standings"][0]["score"] == last["foundation"]


async def test_a_win_cannot_be_undone(server, connect):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    await start_race(fox, owl, seed="1")
    await fox.play(*LINE)
    assert await fox.refusal("move", seq=len(LINE) + 1, move="u") == "wrong_phase"


async def test_a_move_for_an_earlier_race_is_not_played_in_the_next(fox):
    await fox.do("resign")
    await fox.do("rematch")
    await start(fox)
    assert await fox.refusal("move", seq=1, move="d", race=fox.room["race"]) == "wrong_phase"
    await fox.play("d", race=fox.board["race"])


async def test_a_run_stops_at_five_thousand_moves(start_server, connect):
    fox = await connect(await start_server(rate_limit=False), "Fox")
    await start_race(fox, seed="1")
    for _ in range(50):
        await fox.play(*["65", "u"] * 50)
        fox.forget_unread()
    refused = await fox.ask("move", seq=5001, move="65")
    assert (refused["code"], refused["seq"]) == ("illegal_move", 5001)
    assert "5,000" in refused["message"]


async def test_moving_needs_a_room_and_a_run(server, connect):
    fox, late = await connect(server, "Fox"), await connect(server, "Owl")
    assert await fox.refusal("move", seq=1, move="d") == "wrong_phase"
    room = await gather_in_room(fox)
    assert await fox.refusal("move", seq=1, move="d") == "wrong_phase"
    await start(fox)
    await late.do("join", code=room["code"])
    assert await late.refusal("move", seq=1, move="d") == "wrong_phase"


@pytest.mark.parametrize("processes", [1, 2])
async def test_a_newer_connection_takes_the_seat(start_server, connect, processes):
    first = await start_server()
    second = await start_server() if processes == 2 else first
    old = await connect(first, "Fox")
    room = await start_race(old, seed="1")
    await old.play("65")
    new = await connect(second, "Fox", token=old.token)
    await new.do("join", code=room["code"])

    assert await old.refusal("move", seq=2, move="d") == "replaced"
    await old.expect("error", code="replaced")
    assert (await new.do("move", seq=2, move="u"))["moves"] == ["u"]
    await old.close()
    assert (await new.do("join", code=room["code"]))["players"][0]["online"]


async def test_progress_is_coalesced_but_the_latest_always_arrives(server, connect):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    await start_race(fox, owl, seed="1")
    began = server.now()
    for move in LINE:
        await fox.play(move)
    await owl.sees(fox, foundation=104)
    assert len(owl.received("progress")) <= 3 + (server.now() - began) / 100
