import asyncio

import pytest
import redis

from tests.support.data import winning_line
from tests.support.waiting import until
from tests.support.wire import gather_in_room, start, start_race

LINE = winning_line()


@pytest.fixture
async def friends(server, connect):
    return [await connect(server, name) for name in ("Fox", "Owl", "Elk")]


def names(room):
    return [player["name"] for player in room["players"]]


async def test_a_new_room_has_the_documented_defaults(friends):
    room = await friends[0].do("create")
    expected = {"kind": "race", "phase": "lobby", "variant": "miss-milligan", "undo": True}
    expected |= {"time_limit": 1800, "countdown": 5, "seed": None, "starts_at": None}
    assert expected.items() <= room.items()
    assert room["host"] == friends[0].id


async def test_a_hosts_seed_is_shown_at_once_in_its_normal_form(friends):
    assert (await friends[0].do("create", seed=" Friday "))["seed"] == "friday"
    assert await friends[0].refusal("create", seed="pysol:x") == "bad_message"


@pytest.mark.parametrize("code", ["K7MQ4X", "nonsense", "", "{1}*\x00"])
async def test_an_unknown_room_is_refused_and_the_player_stays_where_they_were(friends, code):
    fox = friends[0]
    await start_race(fox)
    assert await fox.refusal("join", code=code) == "no_such_room"
    await fox.play("d")


async def test_only_the_host_may_run_the_room(friends):
    fox, owl, _ = friends
    await gather_in_room(fox, owl)
    for request in ("start", "rematch", "configure", "add_bot", "end"):
        assert await owl.refusal(request) == "not_host"
    assert await owl.refusal("remove", player=fox.id) == "not_host"
    assert await fox.refusal("rematch") == "wrong_phase"


async def test_being_ready_informs_and_starts_nothing(friends):
    fox, owl, _ = friends
    await gather_in_room(fox, owl)
    await fox.do("ready", ready=True)
    await owl.do("ready", ready=True)
    room = await fox.expect("room", lambda room: all(p["ready"] for p in room["players"]))
    assert room["phase"] == "lobby"


async def test_the_host_changes_settings_and_only_a_new_variant_deals_again(friends):
    fox, owl, _ = friends
    first = await gather_in_room(fox, owl)
    await fox.do("configure", time_limit=600, undo=False)
    same = await owl.expect("room", time_limit=600, undo=False)
    assert (same["race"], same["commitment"]) == (first["race"], first["commitment"])
    await fox.do("configure", variant="millie")
    other = await owl.expect("room", variant="millie", time_limit=600)
    assert other["race"] != first["race"]
    await start(fox, owl)
    assert await fox.refusal("configure", undo=True) == "wrong_phase"


async def test_a_series_keeps_points_and_seats_late_arrivals_for_the_next_race(friends):
    fox, owl, elk = friends
    first = await start_race(fox, owl, seed="1")
    await elk.do("join", code=first["code"])
    await fox.sees(elk, "room", status="waiting")
    await owl.play(*LINE[:20])
    await fox.do("end")
    assert len((await elk.expect("result"))["standings"]) == 2
    assert not elk.received("board")

    await fox.do("rematch")
    lobby = await elk.expect("room", phase="lobby")
    assert (lobby["code"], lobby["number"], lobby["seed"]) == (first["code"], 2, None)
    assert [player["points"] for player in lobby["players"]] == [1, 2, 0]
    await start(fox, owl, elk)
    await fox.do("end")
    final = await elk.expect("room", phase="finished", number=2)
    assert [player["points"] for player in final["players"]] == [2, 3, 1]


async def test_only_those_online_at_the_start_race(friends):
    fox, owl, _ = friends
    await gather_in_room(fox, owl)
    await owl.close()
    await fox.sees(owl, "room", online=False)
    await start(fox)
    await fox.do("resign")
    assert [s["name"] for s in (await fox.expect("result"))["standings"]] == ["Fox"]


async def test_a_leaver_stays_in_the_standings_and_the_host_passes_on(friends):
    fox, owl, _ = friends
    await start_race(fox, owl, seed="1")
    score = (await fox.play(*LINE[:20]))[-1]["foundation"]
    assert (await fox.do("leave"))["reason"] == "left"
    assert names(await owl.expect("room", host=owl.id)) == ["Owl"]
    await owl.do("resign")
    winner = (await owl.expect("result"))["standings"][0]
    assert (winner["name"], winner["score"], winner["status"]) == ("Fox", score, "resigned")


async def test_entering_another_room_is_a_disconnect_not_a_forfeit(friends):
    fox, owl, _ = friends
    room = await start_race(fox, owl)
    await fox.do("create")
    await owl.sees(fox, "room", online=False, status="playing")
    await fox.do("join", code=room["code"])
    await fox.play("d")


async def test_a_removed_player_is_told_and_cannot_come_back(friends):
    fox, owl, _ = friends
    room = await start_race(fox, owl)
    await fox.do("remove", player=owl.id)
    await owl.expect("left", reason="removed")
    await fox.sees(owl, status="resigned")
    assert await owl.refusal("join", code=room["code"]) == "forbidden"
    assert await fox.refusal("remove", player=owl.id) == "no_such_player"


async def test_the_role_passes_only_when_the_host_stays_offline(server, friends):
    fox, owl, _ = friends
    room = await gather_in_room(fox, owl)
    await fox.close()
    await owl.sees(fox, "room", online=False)
    await server.advance(15)
    assert (await owl.do("join", code=room["code"]))["host"] == fox.id
    await server.advance(15)
    await owl.expect("room", host=owl.id)


async def test_joining_a_finished_race_brings_the_room_then_the_result(friends):
    fox, owl, _ = friends
    room = await start_race(fox)
    await fox.do("resign")
    await owl.do("join", code=room["code"])
    assert await owl.expect("result") == await fox.expect("result")
    assert [message["t"] for message in owl.log[1:3]] == ["room", "result"]


async def test_equal_names_get_distinct_labels(server, connect):
    twins = [await connect(server, name) for name in ("Fox", "Fox #2", "fox")]
    await start_race(*twins)
    await twins[0].do("end")
    standings = (await twins[0].expect("result"))["standings"]
    assert [s["label"] for s in standings] == ["Fox", "Fox #2", "fox #3"]


async def test_a_practice_room_seats_nobody_else(friends):
    room = await friends[0].do("create", kind="practice")
    assert await friends[1].refusal("join", code=room["code"]) == "room_full"


async def test_simultaneous_joins_over_three_processes_and_a_rematch_lose_nobody(
    start_server, connect
):
    servers = [await start_server() for _ in range(3)]
    host = await connect(servers[0], "Host")
    room = await start_race(host)
    await host.do("resign")
    guests = [await connect(servers[n % 3], f"Guest {n}") for n in range(66)]
    *answers, _ = await asyncio.gather(
        *(guest.ask("join", code=room["code"]) for guest in guests), host.do("rematch")
    )
    assert sorted(answer["t"] for answer in answers) == ["error"] * 3 + ["room"] * 63
    assert {answer["code"] for answer in answers} == {room["code"], "room_full"}
    seated = [guest for guest, answer in zip(guests, answers, strict=True) if answer["t"] == "room"]
    await start(host, *seated)
    assert len((await host.expect("room", phase="racing", number=2))["players"]) == 64


async def test_a_room_takes_256_watchers_and_frees_their_places(server, connect):
    fox = await connect(server, "Fox")
    code = (await start_race(fox))["code"]
    watchers = [await connect(server, "Watcher") for _ in range(257)]

    async def watch(watcher):
        await watcher.do("watch", code=code)
        watcher.deaf = True

    await asyncio.gather(*map(watch, watchers[:256]))
    last = watchers[256]
    assert await last.refusal("watch", code=code) == "room_full"
    await watchers[0].close()

    async def admitted():
        return (await last.ask("watch", code=code))["t"] == "room"

    await until(admitted)
    await fox.play("d")
    await last.sees(fox, rows_left=11)
    assert await last.refusal("resign") == "wrong_phase"
    assert (await last.do("leave"))["t"] == "left"


async def test_an_idle_racer_is_warned_then_retired_only_while_somebody_waits(server, friends):
    fox, owl, elk = friends
    room = await start_race(fox, owl, elk, seed="1")
    score = (await owl.play(*LINE[:20]))[-1]["foundation"]
    await owl.close()
    await server.advance(600)
    players = (await fox.do("join", code=room["code"]))["players"]
    assert [(p["status"], p.get("retire_at")) for p in players] == [("playing", None)] * 3

    await fox.do("resign")
    warned = await elk.expect("progress", lambda m: any("retire_at" in p for p in m["players"]))
    assert {p["id"] for p in warned["players"] if "retire_at" in p} == {owl.id, elk.id}
    await elk.play("65")
    await server.advance(30)
    await fox.sees(owl, status="timed_out", score=score)
    await elk.play("d")
    await server.advance(180)
    await server.advance(30)
    assert len((await fox.expect("result"))["standings"]) == 3


async def test_an_idle_room_expires_and_leaves_only_what_lasts(server, friends, redis_url):
    fox, owl, _ = friends
    room = await start_race(fox)
    await fox.play("d")
    await fox.do("leave")
    await server.advance(3601)
    assert await owl.refusal("join", code=room["code"]) == "no_such_room"
    with redis.Redis.from_url(redis_url, decode_responses=True) as client:
        kinds = {key.split(":")[2] for key in client.scan_iter()}
    assert kinds == {
        "format",
        "id",
        "processes",
        "ages",
        "sizes",
        "file",
        "player",
        "profile",
        "pulse",
        "playing",  # Redis expires it, by a clock that tests do not move.
    }


async def test_somebody_left_in_a_long_idle_room_is_told_that_it_closed(server, friends):
    await gather_in_room(friends[0])
    await server.advance(3601)
    await friends[0].do("ready", ready=True)
    await server.advance(12 * 3600 + 1)
    await friends[0].expect("left", reason="closed")


async def test_a_finished_player_follows_a_rivals_board_on_another_process(start_server, connect):
    fox = await connect(await start_server(), "Fox")
    owl = await connect(await start_server(), "Owl")
    room = await start_race(fox, owl, seed="1")
    await owl.do("resign")
    assert (await owl.do("spectate", player=fox.id))["columns"] == fox.board["columns"]
    await fox.play("65")
    await owl.expect("rival", seq=1)
    await fox.play(*LINE[1:40])
    await fox.do("join", code=room["code"])
    own, seen = await fox.expect("board", seq=40), await owl.expect("rival", seq=40)
    assert seen == own | {"t": "rival", "player": fox.id}

    await fox.do("resign")
    await fox.do("rematch")
    await start(fox, owl)
    await fox.play("d")
    await owl.sees(fox, rows_left=11)
    assert {message["race"] for message in owl.received("rival")} == {room["race"]}


async def test_boards_can_be_kept_private(friends):
    fox, owl, _ = friends
    await start_race(fox, owl, spectate=False)
    await owl.do("resign")
    assert await owl.refusal("spectate", player=fox.id) == "forbidden"


async def test_races_run_faster_than_broadcasts_each_get_their_result(server, connect):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    room = await gather_in_room(fox)
    await owl.do("watch", code=room["code"])
    for _ in range(3):
        for request in ("start", "resign", "rematch"):
            await fox.do(request)
    await owl.expect("room", number=4)
    assert len({message["race"] for message in owl.log if message["t"] == "result"}) == 3
