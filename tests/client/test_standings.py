"""The panel, the result and the record tell one story."""

import asyncio

from milligan_client import Invitation
from milligan_client.ui import activities
from tests.client.test_rooms import AT_ONCE, LINE, hosted


async def test_the_result_says_that_bots_played_on(server, terminal):
    fox = await terminal(server, "Fox", activities.play, {"seed": "1"}, ["expert"])
    await fox.sees("New to the game?")
    fox.type("q")
    await fox.sees("The bots will play on.")
    fox.type("y")
    await fox.sees("After you had finished, the bots played on: Expert bot from")


async def test_a_leader_who_leaves_stays_in_the_standings(server, terminal, player):
    fox, link = await hosted(terminal, server)
    owl = await player(server, "Owl")
    await owl.join(link.code)
    fox.type("s")
    await owl.wait_for_board()
    lead = (await asyncio.gather(*map(owl.move, LINE[:60])))[-1].foundation
    await fox.sees(f"1 Owl {lead}")
    await owl.leave()
    await fox.play_by_keys(LINE[:40])
    await fox.sees(f"1 Owl left {lead}", "2 Fox you")
    fox.type("e", "y")
    await fox.sees("Owl takes the race", "resigned +2 2", "stopped +1 1")


async def test_a_ghost_takes_a_place_on_every_screen(server, terminal, player):
    owl = await player(server, "Owl")
    await owl.create(**AT_ONCE)
    await owl.start()
    await owl.wait_for_board()
    await asyncio.gather(*map(owl.move, LINE[:60]))
    await owl.resign()
    link = Invitation(owl.address, race=(await owl.wait_for_result()).race)

    fox = await terminal(None, "Fox", activities.join, link, auto=False)
    await fox.sees("To beat: Owl")
    fox.type("enter")
    await fox.sees("The race starts in")
    await server.advance(60)
    await fox.sees("New to the game?")
    await fox.play_by_keys(LINE[:12])
    await fox.sees("1 Owl ghost", "2 Fox you")
    fox.type("q", "y")
    await fox.sees("You are 2nd of 2", "1st Owl", "2nd Fox")
    await (await terminal(server, "Fox", activities.stats)).sees("2 of 2")
