"""The screen says the truth beforehand, and a host can keep order."""

from msgspec.structs import replace

from milligan_client import Invitation
from milligan_client.ui import activities
from milligan_protocol.messages import Left
from tests.client.test_rooms import AT_ONCE, LINE, hosted
from tests.support.servers import STOCKED
from tests.support.waiting import until


async def test_the_stakes_and_the_cost_of_ending_are_told_first(server, terminal, player):
    await server.stock("1")
    fox, link = await hosted(terminal, server, {"countdown": 0, **STOCKED})
    await fox.sees("Not rated: it takes two people.")
    owl = await player(server, "Owl")
    await owl.join(link.code)
    await until(lambda: "Not rated" not in fox.text)
    fox.type("s")
    await owl.wait_for_board()
    for move in LINE[:12]:
        await owl.move(move)
    await fox.sees("1 Owl")
    fox.type("e")
    await fox.sees("End the race for everyone?", "it is a rated loss for you")


async def test_a_newcomer_is_not_counted_down_and_a_race_is_called_off(server, terminal):
    fox, link = await hosted(terminal, server, {"seed": "1", "countdown": 60})
    fox.type("s")
    await fox.sees("The race starts in", "e call off")
    owl = await terminal(None, "Owl", activities.join, link)
    await owl.sees("without you. You are in the next.")
    await until(lambda: len(fox.client.room.players) == 2)
    await fox.settle()
    assert "Owl" not in fox.text
    fox.type("e")
    await fox.sees("it costs nothing")
    fox.type("y")
    await owl.sees("The race was called off")
    await fox.sees("The race was called off", "n rematch")
    assert "replay" not in fox.text


async def test_a_series_keeps_who_sat_out_and_a_night_asks_to_drop_it(server, terminal, player):
    await server.stock("1", "2", "3")
    fox, link = await hosted(terminal, server, {"countdown": 0, **STOCKED})
    owl = await player(server, "Owl")
    await owl.join(link.code)
    for seen in ("Checked", "Owl sat out 1"):
        fox.type("s")
        await fox.sees("New to the game?")
        fox.type("q", "y")
        if owl.room:
            await owl.wait_for_board()
            await owl.leave()
        await fox.sees(seen, "n rematch")
        fox.type("n")
        await fox.sees("s start")
    fox.type("e", "s")
    await fox.sees("the points of the series so far are dropped. Start?")
    assert fox.client.room.phase == "lobby"


async def test_a_watcher_is_listed_and_removed(server, terminal):
    fox, link = await hosted(terminal, server)
    bat = await terminal(None, "Bat", activities.watch, link)
    await fox.sees("Bat watching")
    fox.type("down", "x")
    await fox.sees("Remove Bat from the room?")
    fox.type("y")
    await bat.sees("The host removed you.")


async def test_time_given_back_and_a_ban_are_told_as_the_server_says(server, terminal, player):
    owl = await player(server, "Owl")
    link = Invitation(owl.address, (await owl.create(**AT_ONCE)).code)
    fox = await terminal(None, "Fox", activities.join, link)
    await fox.sees("2 players")
    await owl.start()
    await fox.sees("New to the game?")
    session, room = fox.client._session, fox.client.room
    session._clock_offset += 600
    await fox.sees("19:")
    kept_until = fox.app.user.unfinished_seat().until

    later = {"starts_at": room.starts_at + 300_000, "ends_at": room.ends_at + 300_000}
    session._receive(replace(room, **later))
    await fox.sees("24:")
    assert fox.app.user.unfinished_seat().until != kept_until
    session._receive(Left("banned"))
    await fox.sees("You have been banned from this server.")
