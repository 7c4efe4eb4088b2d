import asyncio
import logging

import pytest
import redis

from milligan_server.app.features import assemble
from milligan_server.app.settings import Settings
from milligan_server.store.database import Database, Unavailable
from tests.support.data import winning_line
from tests.support.wire import start_race


def admin_of(server):
    return assemble(server.store, Settings()).admin


@pytest.fixture
def barrier(connect):
    """Why a `hello` is forbidden, or `None` if it is let in."""

    async def knock(server, **hello):
        answer = await (await connect(server)).ask("hello", v=1, name="Fox", **hello)
        assert answer["t"] == "welcome" or answer["code"] == "forbidden"
        return answer.get("reason")

    return knock


@pytest.fixture
def another_device(connect):
    async def link(player, server, name="Phone"):
        return await connect(server, name, link=(await player.do("link"))["code"])

    return link


def everything_in(url):
    with redis.Redis.from_url(url) as client:
        names = (key for key in client.scan_iter() if not key.endswith(b":pulse"))
        found = {key: client.dump(key) for key in names if b"{meta}" not in key}
        strings = [client.get(key) for key in found if client.type(key) == b"string"]
    return found, b" ".join(strings)


async def test_a_linked_device_is_the_same_player_with_one_name_and_one_daily(
    server, connect, redis_url, caplog
):
    caplog.set_level(logging.DEBUG, "milligan_server")
    await server.stock("1")
    laptop = await connect(server, "Fox")
    issued = await laptop.do("link")
    assert 590_000 < issued["expires_at"] - server.now() <= 600_000
    pending = everything_in(redis_url)
    typed = f" {issued['code'][:4].lower()}-{issued['code'][4:]}\n"
    phone = await connect(server, "Phone", link=typed, token="a" * 64)
    assert (phone.id, phone.log[0]["name"]) == (laptop.id, "Fox")
    assert phone.token not in (laptop.token, "a" * 64)

    room = await laptop.do("daily")
    await laptop.play(*winning_line()[:9])
    phone = await connect(server, "Phone", token=phone.token)
    assert (await phone.do("daily"))["race"] == room["race"]
    await phone.expect("board", seq=9)
    await phone.do("resign")
    assert await laptop.refusal("daily") == "already_played"
    assert (await phone.do("leaderboard"))["me"]["name"] == "Fox"
    for secret in (issued["code"], laptop.token, phone.token):
        assert secret not in f"{pending} {everything_in(redis_url)} {caplog.text}"


async def test_only_a_name_that_is_new_to_a_device_renames(server, connect, another_device):
    laptop = await connect(server, "Fox")
    phone = await another_device(laptop, server)

    async def called(device, name, **hello):
        return (await connect(server, name, token=device.token, **hello)).log[0]["name"]

    assert await called(laptop, "Vixen") == "Vixen"
    assert await called(phone, "Phone") == "Vixen"
    assert await called(laptop, "Reynard") == "Reynard"
    assert await called(phone, "Vixen") == "Reynard"
    assert await called(phone, "Root", rename=False) == "Reynard"
    assert await called(phone, "Root", rename=True) == "Root"


async def test_a_guessed_name_renames_no_guest(server, connect):
    await server.stock("1")
    fox = await connect(server, "Fox")
    await fox.do("daily")
    await fox.do("resign")
    elsewhere = await connect(server, "Root", token=fox.token, rename=False)
    assert (await elsewhere.do("leaderboard"))["me"]["name"] == "Fox"


async def test_a_link_code_is_good_once_and_not_for_long(start_server, connect, barrier):
    first, second = await start_server(), await start_server()
    fox = await connect(first, "Fox")
    for _ in range(5):
        code = (await fox.do("link"))["code"]
        rivals = await asyncio.gather(barrier(first, link=code), barrier(second, link=code))
        assert set(rivals) == {None, "bad_link"}
    code = (await fox.do("link"))["code"]
    await first.advance(600)
    for wrong in (code, "", "K7MQ4X2B", "{0}*"):
        assert await barrier(second, link=wrong) == "bad_link"


async def test_guesses_are_rationed(server, connect):
    guesser = await connect(server)
    codes = [await guesser.refusal("hello", v=1, name="Fox", link=str(n)) for n in range(105)]
    assert (codes[0], codes[-1]) == ("forbidden", "rate_limited")


async def test_signing_out_ends_the_other_tokens_everywhere_and_for_good(
    start_server, connect, barrier, another_device
):
    first, second = await start_server(), await start_server()
    laptop = await connect(first, "Fox")
    phone, tablet = await another_device(laptop, second), await another_device(laptop, second)
    unused = (await laptop.do("link"))["code"]
    await phone.do("sign_out")
    for device in (laptop, tablet):
        await device.expect("error", code="forbidden", reason="signed_out")
        assert await device.closed() == 1008
    assert await barrier(first, link=unused) == "bad_link"

    await phone.do("forget")
    await first.stop()
    restarted = await start_server()
    for device in (laptop, tablet):
        assert await barrier(restarted, token=device.token) == "signed_out"
    assert (await connect(restarted, "Fox", token=phone.token)).id == laptop.id


async def test_a_guests_hello_writes_nothing(server, connect, redis_url):
    before = everything_in(redis_url)
    guest = await connect(server, "Fox")
    await (await connect(server, "Fox", token=guest.token)).do("ping")
    assert everything_in(redis_url) == before


async def test_a_token_is_not_let_in_unchecked_while_redis_is_away(server, connect, monkeypatch):
    fox = await connect(server, "Fox")

    async def away(*_):
        raise Unavailable

    with monkeypatch.context() as patch:
        patch.setattr(Database, "call", away)
        wire = await connect(server)
        assert await wire.refusal("hello", v=1, name="Fox", token=fox.token) == "unavailable"
    await wire.hello("Fox", token=fox.token)


async def test_only_members_get_in_and_one_guest_wins_an_invitations_last_use(
    start_server, connect, barrier, another_device
):
    first, second = [await start_server(members_only=True, contact="the club") for _ in range(2)]
    error = await (await connect(first)).ask("hello", v=1, name="Fox")
    assert (error["reason"], "Ask the club" in error["message"]) == ("members_only", True)
    code = await admin_of(first).invitations.issue(uses=2, life_ms=60_000)
    fox = await connect(first, "Fox", invite=code.lower())
    assert (await connect(second, "Fox", token=fox.token, invite=code)).id == fox.id
    rivals = await asyncio.gather(barrier(first, invite=code), barrier(second, invite=code))
    assert set(rivals) == {None, "bad_invite"}
    assert (await another_device(fox, second)).id == fox.id

    code = await admin_of(first).invitations.issue(uses=9, life_ms=60_000)
    await first.advance(60)
    assert await barrier(first, invite=code) == "bad_invite"
    await fox.do("forget")
    assert await barrier(first, token=fox.token) == "members_only"


async def test_a_removed_player_can_be_let_back_with_their_points(server, connect):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    room = await start_race(fox, owl, seed="1")
    await owl.play(*winning_line()[:40])
    await fox.do("end")
    assert await fox.refusal("readmit", player=owl.id) == "no_such_player"
    await fox.do("remove", player=owl.id)
    await fox.expect("room", removed=[{"id": owl.id, "name": "Owl", "label": "Owl"}])
    assert await owl.refusal("join", code=room["code"]) == "forbidden"
    await fox.do("readmit", player=owl.id)
    back = await owl.do("join", code=room["code"])
    assert ([seat["points"] for seat in back["players"]], back.get("removed")) == ([1, 2], None)


async def test_a_guessed_name_does_not_become_a_recovered_players_own(server, connect):
    fox = await connect(server, "Fox")
    code = (await admin_of(server).link_code(fox.id)).code
    found = await connect(server, "Guest", link=code, rename=False)
    assert (await connect(server, "Fox", token=found.token)).log[0]["name"] == "Fox"
