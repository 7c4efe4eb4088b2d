"""A request that carries `once` takes effect once, however it comes to be sent again."""

import asyncio

import pytest

from milligan_server.store.database import Unavailable
from milligan_server.store.receipts import Receipts
from milligan_server.store.rooms import RoomStore
from tests.support.wire import gather_in_room, start_race


async def bots_in(room, player):
    players = (await player.do("join", code=room["code"]))["players"]
    return sum(seated["kind"] == "bot" for seated in players)


@pytest.fixture
def lose_next_commits_reply(monkeypatch):
    def lose():
        commit = RoomStore.commit

        async def commit_and_fail(*arguments):
            monkeypatch.setattr(RoomStore, "commit", commit)
            await commit(*arguments)
            raise Unavailable

        monkeypatch.setattr(RoomStore, "commit", commit_and_fail)

    return lose


async def test_a_bot_is_added_once_even_from_another_process(start_server, connect):
    fox = await connect(await start_server(), "Fox")
    room = await gather_in_room(fox, seed="1")
    for _ in range(2):
        assert (await fox.do("add_bot", strength="beginner", once="a"))["t"] == "ok"
    back = await connect(await start_server(), "Fox", token=fox.token)
    await back.do("join", code=room["code"])
    await back.do("add_bot", strength="beginner", once="a")
    assert await bots_in(room, back) == 1
    await back.do("add_bot", strength="beginner", once="b")
    assert await bots_in(room, back) == 2


async def test_a_change_whose_reply_was_lost_is_not_made_again(
    server, connect, lose_next_commits_reply
):
    fox = await connect(server, "Fox")
    room = await gather_in_room(fox, seed="1")
    server.kernel.rooms.after_commit.clear()  # So that no commit but the test's own is lost.
    lose_next_commits_reply()
    assert await fox.refusal("add_bot", once="a") == "unavailable"
    await fox.do("add_bot", once="a")
    assert await bots_in(room, fox) == 1


async def test_a_repeat_is_confirmed_where_a_new_request_would_be_refused(
    server, connect, lose_next_commits_reply
):
    fox = await connect(server, "Fox")
    room = await gather_in_room(fox, seed="1")
    for request in ("start", "resign", "rematch"):
        lose_next_commits_reply()
        assert await fox.refusal(request, once="a") == "unavailable"
        assert (await fox.do(request, once="a"))["t"] == "ok"
        assert await fox.refusal(request, once="b") == "wrong_phase"
    assert (await fox.do("join", code=room["code"]))["number"] == 2


async def test_a_repeat_of_create_enters_the_same_room(server, connect, lose_next_commits_reply):
    fox = await connect(server, "Fox")
    lose_next_commits_reply()
    assert await fox.refusal("create", once="a") == "unavailable"
    twins = [await connect(server, "Fox", token=fox.token) for _ in range(2)]
    rooms = await asyncio.gather(*(twin.do("create", once="a") for twin in twins))
    rooms.append(await fox.do("create", once="a"))
    assert [room["code"] for room in rooms] == await server.store.rooms.codes() * 3
    await fox.do("start")


async def test_a_late_repeat_does_not_undo_what_came_after(server, connect, monkeypatch):
    async def crash(*_, **__):
        raise Unavailable

    monkeypatch.setattr(Receipts, "close", crash)
    fox = await connect(server, "Fox")
    room = await gather_in_room(fox, seed="1")
    await fox.do("ready", ready=False, once="a")
    await fox.do("ready", ready=True, once="b")
    await fox.do("ready", ready=False, once="a")
    assert (await fox.do("join", code=room["code"]))["players"][0]["ready"]


async def test_leaving_and_forgetting_happen_once(server, connect):
    fox = await connect(server, "Fox")
    await fox.do("forget", once="a")
    await start_race(fox, seed="1")
    for _ in range(2):
        assert (await fox.do("leave", once="a"))["t"] == "left"
    await fox.do("forget", once="a")
    assert (await fox.do("stats"))["variants"][0]["games"] == 1


async def test_it_holds_for_one_player_and_for_ten_minutes(server, connect):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    first = await fox.do("create", once="a")
    assert (await owl.do("create", once="a"))["code"] != first["code"]
    await server.advance(590)
    assert (await fox.do("create", once="a"))["code"] == first["code"]
    await server.advance(11)
    assert (await fox.do("create", once="a"))["code"] != first["code"]


async def test_a_refused_request_can_be_tried_again(server, connect):
    fox = await connect(server, "Fox")
    assert await fox.refusal("start", once="a") == "wrong_phase"
    await gather_in_room(fox, seed="1")
    await fox.do("start", once="a")
    await fox.expect("board")


async def test_any_request_takes_any_text_of_up_to_64_characters(server, connect):
    fox = await connect(server, "Fox", once="greeting")
    await fox.do("create", once="{0}:*\0" + "\U0001f98a" * 58)
    assert (await fox.do("stats", once="a"))["t"] == (await fox.do("stats", once="a"))["t"]
    assert await fox.refusal("create", once="x" * 65) == "bad_message"
