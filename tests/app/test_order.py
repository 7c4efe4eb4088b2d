"""Bans, invitations and lost devices: what the operator does stays done."""

import pytest

from milligan_server.app.admin import backups, membership
from milligan_server.app.errors import OperatorError
from milligan_server.app.settings import Settings
from milligan_server.features.players.links import LinkCodes
from milligan_server.features.ratings import Ratings
from milligan_server.features.records import Stats
from milligan_server.store.database import Unavailable
from tests.app.running import succeeds
from tests.app.stores import save
from tests.support.nights import play_round
from tests.support.servers import STOCKED
from tests.support.wire import gather_in_room, start_race


@pytest.fixture
def invite(settings, capsys):
    async def issue(uses):
        await membership.invite(Settings(store=settings), uses=uses, days=7, room=None)
        return capsys.readouterr().out.split()[-1]

    return issue


@pytest.fixture
def turned_away(connect):
    async def reason(server, **hello):
        return (await (await connect(server)).ask("hello", v=1, name="Any", **hello)).get("reason")

    return reason


def fail_once(monkeypatch, owner, name):
    """As if the process died there."""

    async def die(*_):
        monkeypatch.undo()
        raise Unavailable

    monkeypatch.setattr(owner, name, die)


def code_in(link):
    return link.rpartition("/")[2].removeprefix("#link=")


async def test_a_ban_takes_a_guest_off_the_night_and_gives_back_what_they_took(
    server, connect, settings, capsys
):
    await server.stock("1", "1")
    fox, zed = await connect(server, "Fox"), await connect(server, "Zed")
    code = (await gather_in_room(fox, zed, rounds=2, **STOCKED))["code"]
    await fox.do("start")
    await play_round(1, {zed: 2, fox: 1})
    await zed.do("say", text="rude words")
    assert (await fox.do("ratings"))["me"]["rating"] == 1395

    for _ in range(2):
        await membership.set_banned(settings, " zed ", True)
    assert "banned" in (await zed.expect("error", reason="banned"))["message"]
    assert [left["reason"] for left in zed.received("left")] in ([], ["banned"])
    table = await fox.expect("night_table", lambda table: len(table["standings"]) == 1)
    assert (table["standings"][0]["name"], table["standings"][0]["place"]) == ("Fox", 1)
    assert (await fox.do("ratings"))["me"]["rating"] == 1500
    late = await connect(server, "Elk")
    await late.do("watch", code=code)
    await late.do("ping")
    assert not any(word in repr(late.log) for word in ("Zed", "rude"))
    capsys.readouterr()
    await membership.show(settings, as_json=False)
    assert capsys.readouterr().out.split()[-2:] == ["yes", "Zed"]

    await membership.set_banned(settings, "Zed", False)
    assert (await fox.do("ratings"))["me"]["rating"] == 1395


async def test_a_ban_ends_the_invitation_that_let_them_in(
    start_server, connect, settings, invite, turned_away, capsys
):
    server = await start_server(members_only=True)
    code = code_in(await invite(10))
    fox, _ = await connect(server, "Fox", invite=code), await connect(server, "Zed", invite=code)
    await membership.set_banned(settings, "Zed", True)
    assert "Ended invitation" in capsys.readouterr().out
    assert await turned_away(server, invite=code) == "bad_invite"
    assert await turned_away(server, token=fox.token) is None


async def test_invitations_are_listed_and_revoked_by_id_or_link(
    start_server, connect, settings, invite, turned_away
):
    server = await start_server(members_only=True)
    links = [await invite(3), await invite(5)]
    await connect(server, "Fox", invite=code_in(links[0]))
    listed = (await succeeds("invites", "--redis", settings.redis)).splitlines()
    assert [line.split()[1:4] for line in listed[1:]] == [["1", "of", "3"], ["0", "of", "5"]]
    await succeeds("invites", "--revoke", listed[1].split()[0], "--redis", settings.redis)
    await membership.revoke(settings, f" {links[1]}\n")
    assert [await turned_away(server, invite=code_in(link)) for link in links] == ["bad_invite"] * 2
    with pytest.raises(OperatorError, match="No open invitation"):
        await membership.revoke(settings, links[0])


async def test_a_forgotten_member_is_out_and_their_invitation_stays_spent(
    start_server, connect, invite, turned_away
):
    server = await start_server(members_only=True)
    code = code_in(await invite(1))
    fox = await connect(server, "Fox", invite=code)
    elsewhere = await connect(server, "Fox", token=fox.token)
    await fox.do("forget")
    for connection in (fox, elsewhere):
        await connection.expect("error", reason="members_only")
        assert await connection.closed() == 1008
    assert await turned_away(server, token=fox.token, invite=code) == "bad_invite"


async def test_players_are_found_by_part_of_a_name_and_twins_need_an_id(server, connect, settings):
    twins = [await connect(server, name) for name in ("Sam", "SAM")]
    await gather_in_room(*twins, await connect(server, "Fox"), seed="1")
    found = await succeeds("players", "--find", "sa", "--redis", settings.redis)
    assert {line.split()[0] for line in found.splitlines()[1:]} == {twin.id for twin in twins}
    with pytest.raises(OperatorError, match="2 players have that name"):
        await membership.set_banned(settings, "sam", True)


async def test_the_operators_code_lasts_a_day_and_shuts_out_the_lost_phone(
    server, connect, settings, turned_away, capsys
):
    lost = await connect(server, "Fox")
    thiefs_code = (await lost.do("link"))["code"]
    await membership.link_code(Settings(store=settings), "Fox")
    code = code_in(capsys.readouterr().out.strip())
    assert (await connect(server, "Fox", link=code)).id == lost.id
    await lost.expect("error", reason="signed_out")
    assert await turned_away(server, token=lost.token) == "signed_out"
    assert await turned_away(server, link=thiefs_code) == "bad_link"
    for hours, reason in ((23, None), (25, "bad_link")):
        await membership.link_code(Settings(store=settings), "Fox")
        await server.advance(hours * 3600)
        assert await turned_away(server, link=code_in(capsys.readouterr().out.strip())) == reason
        await server.advance(-hours * 3600)


async def test_a_retried_link_gets_its_answer_and_nobody_else_does(
    server, connect, turned_away, monkeypatch
):
    fox = await connect(server, "Fox")
    code = (await fox.do("link"))["code"]
    unheard = await connect(server, "Fox", link=code, once="mine")
    assert (await connect(server, "Fox", link=code, once="mine")).id == fox.id
    assert await turned_away(server, token=unheard.token) == "signed_out"
    assert await turned_away(server, link=code, once="other") == "bad_link"

    code = (await fox.do("link"))["code"]
    fail_once(monkeypatch, LinkCodes, "close")
    assert (
        await (await connect(server)).refusal("hello", v=1, name="Fox", link=code) == "unavailable"
    )
    await server.advance(3)
    assert (await connect(server, "Fox", link=code)).id == fox.id
    assert await turned_away(server, link=code) == "bad_link"


async def test_an_interrupted_forget_finishes_by_itself(server, connect, monkeypatch):
    fox = await connect(server, "Fox")
    await start_race(fox, seed="1")
    await fox.do("resign")
    fail_once(monkeypatch, Stats, "races")
    assert await fox.refusal("forget") == "unavailable"
    assert (await fox.do("stats"))["recent"]
    await server.advance(6)
    assert not (await fox.do("stats"))["recent"]


async def test_an_interrupted_ban_finishes_by_itself(server, connect, settings, monkeypatch):
    await server.stock("1")
    fox, zed = await connect(server, "Fox"), await connect(server, "Zed")
    await gather_in_room(fox, zed, **STOCKED)
    await fox.do("start")
    await play_round(1, {zed: 2, fox: 1})
    fail_once(monkeypatch, Ratings, "refund")
    with pytest.raises(OperatorError):
        await membership.set_banned(settings, "Zed", True)
    await server.advance(6)
    assert (await fox.do("ratings"))["me"]["rating"] == 1500


async def test_restoring_an_older_backup_undoes_no_ban_sign_out_or_forget(
    start_server, connect, settings, turned_away, tmp_path
):
    server = await start_server()
    fox, owl, zed = [await connect(server, name) for name in ("Fox", "Owl", "Zed")]
    race = (await start_race(fox, owl, zed, seed="1"))["race"]
    await fox.do("end")
    old_phone = await connect(server, "Fox", link=(await fox.do("link"))["code"])
    await save(settings, tmp_path / "backup")
    new_phone = await connect(server, "Fox", link=(await fox.do("link"))["code"])
    await new_phone.do("sign_out")
    await owl.do("forget")
    await membership.set_banned(settings, "Zed", True)
    await server.stop()

    await backups.load(settings, tmp_path / "backup", replace=True)
    server = await start_server()
    reasons = [await turned_away(server, token=each.token) for each in (fox, old_phone, zed)]
    assert reasons == ["signed_out", "signed_out", "banned"]
    fox = await connect(server, "Fox", token=new_phone.token)
    file = (await fox.do("record", race=race))["json"]
    assert (fox.id in file, owl.id in file, "Owl" in file) == (True, False, False)
