import json

import pytest

from milligan_server.app.admin import backups, membership
from milligan_server.app.errors import OperatorError
from milligan_server.app.settings import Settings
from tests.app.running import succeeds
from tests.app.stores import save
from tests.support.data import winning_line
from tests.support.servers import STOCKED
from tests.support.wire import all_resign, gather_in_room, start_race

LINE = winning_line()


async def rated_race(server, winner, loser):
    await server.stock("1")
    room = await start_race(winner, loser, **STOCKED)
    await winner.play(*LINE[:40])
    await all_resign(winner, loser)
    await loser.expect("result", race=room["race"])
    return room["race"]


async def regulars(server, connect):
    """Two players who are on the daily's table and on the ratings'."""
    fox, owl = await connect(server, "Fox"), await connect(server, "Rude")
    for _ in range(5):
        race = await rated_race(server, owl, fox)
    await server.stock("1")
    for player in (fox, owl):
        await player.do("daily")
        await player.do("resign")
    return fox, owl, race


async def names_on_tables(player):
    tables = [await player.do("leaderboard", period=period) for period in ("day", "month")]
    tables.append(await player.do("ratings"))
    return [sorted(entry["name"] for entry in table["entries"]) for table in tables]


async def test_an_invitation_is_a_link_and_its_user_is_listed(start_server, connect, settings):
    server = await start_server(members_only=True)
    flags = ("--redis", settings.redis)
    link = await succeeds("invite", "--public-url", "https://example.org/club/", *flags)
    base, _, code = link.strip().rpartition("/")
    assert base == "https://example.org/club/i"
    fox = await connect(server, "Fox", invite=code)
    [member] = json.loads(await succeeds("members", "--json", *flags))
    assert (member["id"], member["name"], member["banned"]) == (fox.id, "Fox", False)


async def test_a_ban_reaches_every_process_and_an_unban_costs_nothing(
    start_server, connect, settings
):
    first, second = await start_server(), await start_server()
    fox, owl, _ = await regulars(first, connect)
    before = await owl.do("ratings")
    await first.stock("2", variant="millie")
    await owl.do("daily", variant="millie")
    elsewhere = await connect(second, "Rude", token=owl.token)
    lobby = await gather_in_room(fox, elsewhere, seed="1")
    await fox.sees(elsewhere, "room")
    fox.forget_unread()

    await membership.set_banned(settings, owl.id, True)
    for device in (owl, elsewhere):
        await device.expect("error", reason="banned")
        assert await device.closed() == 1008
    await fox.expect("room", lambda room: len(room["players"]) == 1, race=lobby["race"])
    assert await names_on_tables(fox) == [["Fox"]] * 3
    assert (await fox.do("leaderboard", variant="millie"))["total"] == 0
    assert (await fox.do("rating_history"))["rivals"] == []
    knock = await connect(await start_server())
    assert (await knock.ask("hello", v=1, name="Owl", token=owl.token))["reason"] == "banned"

    await membership.set_banned(settings, owl.id, False)
    owl = await connect(second, "Rude", token=owl.token)
    assert await names_on_tables(fox) == [["Fox", "Rude"]] * 3
    assert (await owl.do("ratings"))["me"] == before["me"]
    assert (await owl.do("leaderboard", variant="millie"))["total"] == 1
    await membership.set_banned(settings, owl.id, True)  # For the check of backups.


async def test_a_rude_name_is_fixed_everywhere_and_stays_fixed(server, connect, settings):
    fox, owl, race = await regulars(server, connect)
    await start_race(fox, owl, seed="1")
    await membership.rename(settings, owl.id, " Owl ")
    await fox.sees(owl, "room", name="Owl")
    await fox.do("end")
    owl = await connect(server, "Rude", token=owl.token)
    await owl.do("ping")
    assert owl.log[0]["name"] == "Owl"
    assert await names_on_tables(fox) == [["Fox", "Owl"]] * 3
    for each in (race, (await fox.do("stats"))["recent"][0]["race"]):
        assert "Rude" not in (await fox.do("record", race=each))["json"]


async def test_the_operator_links_a_player_who_has_lost_everything(
    server, connect, settings, capsys
):
    fox = await connect(server, "Fox")
    for unknown, words in [(fox.id, "no record"), ("Fox", "No player")]:
        with pytest.raises(OperatorError, match=words):
            await membership.link_code(Settings(store=settings), unknown)
    await start_race(fox, seed="1")
    await fox.do("resign")
    await membership.link_code(Settings(store=settings), fox.id.upper())
    code = capsys.readouterr().out.strip().partition("#link=")[2]
    assert (await connect(server, "Fox", link=code)).id == fox.id


async def test_a_restored_server_is_known_by_its_id_and_knows_its_members(
    start_server, connect, settings, tmp_path, capsys
):
    server = await start_server(members_only=True)
    await membership.invite(Settings(store=settings), uses=2, days=1, room="k7m-q4x")
    path, _, code = capsys.readouterr().out.strip().partition("#invite=")
    assert path.endswith("/r/K7MQ4X")
    fox = await connect(server, "Fox", invite=code)
    phone = await connect(server, "Fox", link=(await fox.do("link"))["code"])
    await phone.do("sign_out")
    await save(settings, tmp_path / "backup")
    await server.stop()
    await backups.load(settings, tmp_path / "backup", replace=True)

    server = await start_server(members_only=True)
    back = await connect(server, "Fox", token=phone.token)
    ids = {wire.socket.response.headers["Milligan-Server"] for wire in (fox, back)}
    assert (back.id, list(map(len, ids))) == (fox.id, [32])
    assert await (await connect(server)).refusal("hello", v=1, name="F", token=fox.token)
    await connect(server, "Owl", invite=code)
    assert await (await connect(server)).refusal("hello", v=1, name="Elk", invite=code)
