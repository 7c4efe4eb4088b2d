"""Quick matches, open rooms and ratings."""

import json

import pytest

from milligan_client import Refused
from milligan_client.app import words
from milligan_client.app.table import clipped
from milligan_client.ui import activities
from milligan_client.ui.menu import menu
from milligan_protocol.vocabulary import Length
from tests.client.test_cli import milligan
from tests.client.test_rooms import LINE, hosted
from tests.support.proxy import TcpProxy
from tests.support.servers import STOCKED
from tests.support.waiting import until


async def test_a_quick_match_starts_by_itself_and_one_key_queues_again(server, terminal):
    await server.stock_sprints("1", "2")
    fox = await terminal(server, "Fox", menu)
    await fox.sees("m Quick match")
    fox.type("m")
    await fox.sees("Finding rivals", "Fox 1500?")
    first = fox.client.room.code
    await server.advance(9)
    await fox.sees("The race starts in", "bot")
    await server.advance(5)
    await fox.sees("New to the game?")
    fox.type("q", "y")
    await fox.sees("Press n for another race.")
    assert "Series" not in fox.text
    fox.type("n")
    await fox.sees("Finding rivals")
    assert fox.client.room.code != first


async def test_a_quick_match_is_of_the_kind_chosen_and_says_what_is_at_stake(server, terminal):
    await server.stock_sprints("1", variant="millie", length=Length.SHORT)
    fox = await terminal(server, "Fox", menu)
    for key, seen in (("f", "Quick match"), ("v", "now short sprint"), ("m", "now Millie")):
        await fox.sees(seen)
        fox.type(key)
    await fox.sees("Millie short sprint", "Not rated: it takes two people.")


async def test_a_player_who_was_cut_off_at_the_start_is_queued_again(server, terminal, player):
    await server.stock("1", "2")
    owl = await player(server, "Owl")
    async with TcpProxy(server.port) as proxy:
        fox = await terminal(proxy, "Fox", activities.quick, None, "classic")
        missed = (await owl.quick()).code
        await fox.sees("Finding rivals", "Owl")
        proxy.filter = lambda data, upstream: None
        proxy.cut()
        await owl.wait_until(lambda: not all(each.online for each in owl.room.players))
        await server.advance(9)
        await server.advance(5)
        await owl.wait_for_board()
        client, proxy.filter = fox.client, None
        await until(lambda: client.room and client.room.code != missed)
        await fox.sees("Finding rivals")


async def test_a_listed_room_is_found_and_its_race_moves_the_ratings(server, terminal):
    await server.stock("1")
    fox, _ = await hosted(terminal, server, {"countdown": 0, **STOCKED})
    fox.type("p")
    await fox.sees("Listed on", "Rated on")
    owl = await terminal(server, "Owl", activities.open_rooms, auto=False)
    await owl.sees("2 online", "Miss Milligan hosted 1 waiting")
    owl.type("enter")
    await fox.sees("Owl not ready 1500?")
    fox.type("s")
    await fox.sees("New to the game?")
    await fox.play_by_keys(LINE[:12])
    for racer in (fox, owl):
        racer.type("q", "y")
    await owl.sees("Rating")
    won, lost = [(await each.client.rating_history()).races[0] for each in (fox, owl)]
    await owl.sees(f"{won.rating}? +{won.change}", f"{lost.rating}? -{-lost.change}")

    record = await terminal(server, "Fox", activities.stats)
    await record.sees("r rating")
    record.type("r")
    await record.sees(f"{won.rating}┤", "Against Won Lost Tied Owl 1 0 0")
    table = json.loads((await milligan("ratings", "--json", "--profile", "Fox")).stdout)
    assert (table["me"]["rating"], table["entries"]) == (won.rating, [])


async def test_what_a_server_does_not_offer_is_not_offered(start_server, terminal):
    server = await start_server(public_play=False, talk=False)
    fox, _ = await hosted(terminal, server)
    fox.type("tab")
    await fox.sees("Rated")
    assert "Listed" not in fox.text
    assert "talk" not in fox.text
    with pytest.raises(Refused, check=lambda refusal: refusal.code == "forbidden"):
        await fox.client.configure(listed=True)
    again = await terminal(server, "Fox", menu)
    await again.sees("Join a race")
    assert "Quick match" not in again.text


def test_a_bot_is_shown_as_one_however_it_is_named():
    assert words.named("Abbot", "bot") == "Abbot bot"
    assert words.named("Expert bot", "bot") == "Expert bot"
    assert clipped(words.named("W" * 24, "bot"), 14) == "WWWWWWW... bot"
