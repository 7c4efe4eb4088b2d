"""The cards that are dealt are the ones that the player meant."""

import pytest

from milligan_client import Invitation, Refused
from milligan_client.ui import activities
from tests.support.waiting import until


@pytest.mark.parametrize(("key", "seed"), [("enter", "friday"), ("k", "friday\u00a0")])
async def test_a_doubtful_flag_is_asked_about(server, terminal, key, seed):
    fox = await terminal(server, "Fox", activities.play, {"seed": "friday\u00a0"})
    await fox.sees("Tidied 'friday'", "As typed 'friday<U+00A0>'")
    fox.type(key)
    await fox.sees("New to the game?")
    assert fox.client.room.seed == seed


async def test_the_lobby_keeps_a_seed_until_it_is_given_up(server, terminal):
    fox = await terminal(server, "Fox", activities.host, {"seed": "1"})
    await fox.sees("Seed 1")
    fox.type("v")
    await fox.sees("Game Millie", "Seed 1")
    fox.type("k")
    await fox.sees("Which seed?")
    fox.type("enter")
    await fox.sees("Seed secret", "Grade any")

    fox.type("k")
    await fox.sees("Which seed?")
    fox.type(*"pysol 617", "enter")
    await fox.sees("Which seed do you mean?")
    fox.type("y")
    await fox.sees("Seed pysol:617")
    fox.type("g")
    await fox.sees("Give up the seed?", "Seed pysol:617")
    fox.type("y")
    await fox.sees("Seed secret", "Grade easy")


async def test_a_start_typed_behind_a_refused_change_does_not_happen(server, terminal):
    fox = await terminal(server, "Fox", activities.host, {"seed": "1"})
    await fox.sees("Seed 1")
    verdict = []

    async def refuse(**_):
        await until(lambda: verdict)
        raise Refused("rate_limited", "Too many deals.")

    fox.client.configure = refuse
    fox.type("v", "s")
    await fox.sees("Starting…")
    verdict.append("no")
    await fox.sees("Too many deals. The race has not started.")
    assert fox.client.room.phase == "lobby"


async def test_a_challenge_s_ghosts_are_not_dropped_unasked(server, terminal, player):
    owl = await player(server, "Owl")
    await owl.create(seed="1", countdown=0)
    await owl.start()
    await owl.wait_for_board()
    await owl.resign()
    link = Invitation(owl.address, race=(await owl.wait_for_result()).race)

    fox = await terminal(None, "Fox", activities.join, link)
    await fox.sees("To beat: Owl")
    fox.type("h")
    await fox.sees("Owl ghost")
    fox.type("v")
    await fox.sees("its ghosts leave", "Owl ghost")
    fox.type("y")
    await fox.sees("Game Millie", "1 player")
