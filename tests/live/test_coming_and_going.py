"""Players whose phones leave the page, who leave for good, and who change their names."""

from datetime import date, timedelta

from tests.support.data import winning_line
from tests.support.wire import gather_in_room, start, start_race

LINE = winning_line()


async def drop(player, witness):
    witness.forget_unread()
    await player.close()
    await witness.sees(player, "room", online=False)


async def test_an_absent_host_lends_the_role_and_gets_it_back(server, connect):
    fox, owl, elk = [await connect(server, name) for name in ("Fox", "Owl", "Elk")]
    room = await gather_in_room(fox, owl, elk, seed="1")
    await drop(fox, owl)
    await server.advance(30)
    await elk.expect("room", host=owl.id, lent_by=fox.id)
    assert await owl.refusal("remove", player=fox.id) == "forbidden"
    await owl.do("leave")
    await elk.expect("room", host=elk.id, lent_by=fox.id)

    fox = await connect(server, "Fox", token=fox.token)
    back = await fox.do("join", code=room["code"])
    assert (back["host"], back.get("lent_by")) == (fox.id, None)
    assert await elk.refusal("start") == "not_host"


async def test_a_role_that_is_handed_over_stays_there(server, connect):
    fox, owl, elk = [await connect(server, name) for name in ("Fox", "Owl", "Elk")]
    room = await gather_in_room(fox, owl, elk, seed="1")
    await fox.do("add_bot")
    bot = (await fox.do("join", code=room["code"]))["players"][-1]["id"]
    await drop(elk, fox)
    for player, code in [(bot, "forbidden"), (elk.id, "forbidden"), ("x", "no_such_player")]:
        assert await fox.refusal("hand_over", player=player) == code
    assert await owl.refusal("hand_over", player=owl.id) == "not_host"
    await fox.do("hand_over", player=owl.id)
    assert (await fox.do("join", code=room["code"]))["host"] == owl.id


async def test_a_friend_who_is_back_during_the_countdown_races(server, connect):
    fox, owl, elk = [await connect(server, name) for name in ("Fox", "Owl", "Elk")]
    room = await gather_in_room(fox, owl, elk, seed="1", countdown=60)
    await drop(owl, fox)
    await drop(elk, fox)
    await fox.do("start")
    owl, newcomer = await connect(server, "Owl", token=owl.token), await connect(server, "Yak")
    for player in (owl, newcomer, newcomer):
        await player.do("join", code=room["code"])
    await server.advance(60)
    await owl.expect("board", seq=0)
    await owl.play(LINE[0])
    elk = await connect(server, "Elk", token=elk.token)
    seats = (await elk.do("join", code=room["code"]))["players"]
    assert [seat["status"] for seat in seats] == ["playing", "playing", "waiting", "waiting"]


async def test_a_leaver_stays_in_the_race_and_keeps_the_series_total(server, connect):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    await start_race(fox, owl, seed="1")
    await owl.play(*LINE[:40])
    await fox.do("end")
    assert [row["stopped"] for row in (await fox.expect("result"))["standings"]] == [True, True]
    await fox.do("rematch")
    await fox.do("configure", seed="1")
    await start(fox, owl)
    score = (await owl.play(*LINE[:40]))[-1]["foundation"]
    await owl.do("leave")
    room = await fox.expect("room", where=lambda room: "leavers" in room)
    assert [(each["label"], each["score"]) for each in room["leavers"]] == [("Owl", score)]
    await fox.do("resign")
    first = (await fox.expect("result"))["standings"][0]
    assert (first["id"], first["points"], first["total"]) == (owl.id, 2, 4)
    assert "stopped" not in first


async def test_an_empty_seed_asks_for_the_servers_deal_again(server, connect):
    fox = await connect(server, "Fox")
    await fox.do("create", seed="friday")
    await fox.do("configure", seed="")
    await fox.expect("room", seed=None, seed_source="server")


async def test_labels_show_and_differ_to_the_eye_in_rooms_and_on_tables(server, connect):
    await server.stock("1")
    players = [await connect(server, name) for name in ("Ann", "An\u200bn", "\u3164")]
    expected = ["Ann", "An\u200bn #2", "Player"]
    room = await gather_in_room(*players, seed="1")
    seats = (await players[0].do("join", code=room["code"]))["players"]
    assert [seat["label"] for seat in seats] == expected
    for player, moves in zip(players, (len(LINE) - 1, 60, 0), strict=True):
        await player.do("daily")
        await player.play(*LINE[:moves])
        await player.do("resign")
    rows = (await player.do("leaderboard"))["entries"]
    assert [row.get("label", row["name"]) for row in rows] == expected


async def test_a_new_name_reaches_todays_table_even_from_the_middle_of_a_run(server, connect):
    await server.stock("1")
    player = await connect(server, "Fox")
    await player.do("daily")
    player = await connect(server, "Vixen", token=player.token)
    await player.do("daily")
    await player.do("resign")
    assert (await player.do("leaderboard"))["me"]["name"] == "Vixen"
    for name in ("Reynard", "Vixen"):
        player = await connect(server, name, token=player.token)
        assert (await player.do("leaderboard"))["me"]["name"] == name


async def test_a_forgotten_name_leaves_an_open_rooms_result(server, connect):
    fox, owl, elk = [await connect(server, name) for name in ("Fox", "Owl", "Elk")]
    await start_race(fox, owl, elk, seed="1")
    await elk.do("forget")
    await fox.do("end")

    async def shown():
        rows = (await fox.expect("result"))["standings"]
        return [(row["name"], row["label"]) for row in rows]

    removed = ("(removed)", "(removed)")
    assert await shown() == [("Fox", "Fox"), ("Owl", "Owl"), removed]
    await owl.do("forget")
    assert await shown() == [("Fox", "Fox"), removed, removed]


async def test_a_day_to_come_is_not_missed(server, connect):
    fox = await connect(server, "Fox")
    today = date.fromisoformat((await fox.do("daily_info"))["date"])
    for days, attempt in [(-1, "missed"), (0, "open"), (1, "upcoming")]:
        info = await fox.do("daily_info", date=str(today + timedelta(days)))
        assert info["attempt"] == attempt


async def test_the_server_names_each_piles_best_move_and_the_next_safe_one(server, connect):
    fox = await connect(server, "Fox", legal=True)
    await start_race(fox, seed="1")
    view, checked = fox.board, set()
    for move in LINE[:60]:
        assert {each[0] for each in view["best"]} == {each[0] for each in view["legal"]} - {"d"}
        for best in view["best"]:
            ack, _ = await fox.play(f"{best[0]}*", "u")
            assert ack["moves"] == [best]
            checked.add("best")
        if move != "d":
            followed, _ = await fox.play(move, "u", auto=True)
        [view] = await fox.play(move)
        if move != "d" and "safe" in view:
            assert view["safe"] == followed["moves"][1]
            checked.add("safe")
    assert checked == {"best", "safe"}


async def test_a_board_is_not_rebuilt_from_turns_that_the_next_race_has_deleted(
    server, start_server, connect, monkeypatch
):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    first = await start_race(fox, owl, seed="1")
    await owl.play(*LINE[:3])
    await fox.do("end")
    await fox.expect("result")
    other = await start_server()
    read_turns = other.store.rooms.turns

    async def read_turns_after_a_rematch(*arguments):
        monkeypatch.undo()
        await fox.do("rematch")
        return await read_turns(*arguments)

    monkeypatch.setattr(other.store.rooms, "turns", read_turns_after_a_rematch)
    owl = await connect(other, "Owl", token=owl.token)
    await owl.do("join", code=first["code"])
    await owl.expect("room", phase="lobby")
    await owl.do("ping")
    assert owl.received("board") == []
