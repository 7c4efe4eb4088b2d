import json

import pytest

from tests.support.nights import play_round, wait_out_pause
from tests.support.servers import STOCKED
from tests.support.wire import gather_in_room


@pytest.fixture
async def server(start_server):
    server = await start_server()
    await server.stock(*"111111")
    return server


def rows(table):
    return [(row["name"], row["place"], row["points"], row["rounds"]) for row in table["standings"]]


async def test_rounds_follow_by_themselves_and_the_final_lists_everyone_who_raced(server, connect):
    fox, owl, elk, yak = [await connect(server, name) for name in ("Fox", "Owl", "Elk", "Yak")]
    program = await connect(server, "Tin", bot=True)
    room = await gather_in_room(fox, owl, elk, program, rounds=3, **STOCKED)
    assert (room["rounds"], room["pause"]) == (3, 20)
    await fox.do("start")
    result = await play_round(1, {program: 9, fox: 3, owl: 2, elk: 1})
    assert [row["points"] for row in result["standings"]] == [0, 3, 2, 1]
    assert (await owl.expect("night_table"))["rounds"] == 1
    assert await fox.refusal("rematch") == "wrong_phase"

    await fox.close()
    await owl.sees(fox, "room", online=False)
    await program.do("leave")
    await yak.do("join", code=room["code"])
    await wait_out_pause(server, room["code"])
    await play_round(2, {owl: 1, elk: 2, yak: 3})
    await elk.do("leave")
    await wait_out_pause(server, room["code"])
    result = await play_round(3, {owl: 1, yak: 0})

    final = await owl.expect("final", rounds=3)
    assert rows(final) == [
        ("Owl", 1, 5, [2, 1, 2]),
        ("Yak", 2, 4, [None, 3, 1]),
        ("Fox", 3, 3, [3, None, None]),
        ("Elk", 4, 3, [1, 2, None]),
        ("Tin", 5, 0, [0, None, None]),
    ]
    assert [m["t"] for m in owl.log if m["t"] in ("result", "night_table", "final")][-2:] == [
        "result",
        "final",
    ]
    late = await connect(server, "Hare")
    await late.do("watch", code=room["code"])
    assert await late.expect("final") == final
    file = json.loads((await late.do("record", race=result["race"]))["json"])
    assert (file.get("room"), file["round"]) == (None, 3)
    await server.advance(60)
    assert (await late.do("join", code=room["code"]))["race"] == result["race"]


async def test_the_host_holds_hurries_and_ends_a_night_and_can_begin_another(server, connect):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    code = (await gather_in_room(fox, owl, rounds=5, **STOCKED))["code"]
    assert await fox.refusal("hold") == "wrong_phase"
    await fox.do("start")
    assert await owl.refusal("hold") == await owl.refusal("end_night") == "not_host"
    await fox.do("hold")
    await play_round(1, {fox: 2, owl: 1})
    await wait_out_pause(server, code)
    held = await owl.do("join", code=code)
    assert (held["number"], held["night"], held.get("next_at")) == (1, "held", None)
    await fox.do("hold", held=False)
    assert (await owl.do("join", code=code))["next_at"] > server.now() + 15_000
    await fox.do("start")
    await play_round(2, {fox: 1, owl: 2})
    await fox.do("end_night")
    assert rows(await owl.expect("final")) == [("Fox", 1, 3, [2, 1]), ("Owl", 1, 3, [1, 2])]

    await fox.do("rematch")
    await fox.do("start")
    fox.forget_unread()
    await fox.do("end_night")
    assert rows(await owl.expect("final")) == [("Fox", 1, 1, [1]), ("Owl", 1, 1, [1])]


async def test_a_round_that_is_ended_in_its_countdown_does_not_count(server, connect):
    fox = await connect(server, "Fox")
    await gather_in_room(fox, rounds=2, countdown=30)
    await fox.do("start")
    await fox.do("end_night")
    assert (await fox.expect("result"))["standings"] == []
    assert await fox.expect("final", rounds=0, standings=[])


@pytest.mark.parametrize("wrong", [{"rounds": 0}, {"rounds": 21}, {"pause": 2}, {"pause": 601}])
async def test_rounds_and_pause_have_limits(server, connect, wrong):
    assert await (await connect(server, "Fox")).refusal("create", **wrong) == "bad_message"


@pytest.mark.parametrize("late", ["resign", "end"])
async def test_a_request_that_was_meant_for_the_last_round_leaves_this_one_alone(
    server, connect, late
):
    fox = await connect(server, "Fox")
    code = (await gather_in_room(fox, rounds=2, **STOCKED))["code"]
    await fox.do("start")
    last = (await play_round(1, {fox: 1}))["race"]
    await wait_out_pause(server, code)
    this = (await fox.expect("room", phase="racing", number=2))["race"]
    assert await fox.refusal(late, race=last) == "wrong_phase"
    assert (await fox.do("join", code=code))["players"][0]["status"] == "playing"
    await fox.do(late, race=this)
    await fox.expect("result", race=this)
