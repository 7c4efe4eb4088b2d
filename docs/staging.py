"""What the pictures show: part of the way through a race with bots, and through a league."""

import random
from contextlib import AsyncExitStack

from milligan_client import Client
from milligan_protocol.messages import Room
from milligan_protocol.vocabulary import Grade, Length, SeedSource, Variant
from milligan_seeds import practice_sprints
from milligan_server.app.server import Server
from milligan_server.features.deals import DealPool
from milligan_server.room.deals import as_sprint
from milligan_server.room.model import Deal

MS_A_MOVE = 3600
WEEK = 7 * 86_400
ANIMALS = ("Fox", "Owl", "Badger", "Hare", "Otter")
ROUNDS, ROUNDS_PLAYED = 8, 6


async def sprint_the_bots(server: Server, client: Client, *, moves: int) -> tuple[Room, str]:
    """Play the first moves of a sprint's win. Returns the room, and the pile to pick next."""
    sprint = practice_sprints("miss-milligan", "standard")[0]
    opening = " ".join(sprint.opening)
    room = await client.create(format="sprint", seed=sprint.seed, opening=opening, countdown=0)
    for strength in ("beginner", "regular", "expert"):
        await client.add_bot(strength)
    await client.start()
    await client.wait_for_board()
    for move in sprint.line[:moves]:
        server.kernel.store.clock.skew_ms += MS_A_MOVE
        await client.move(move)
    return room, sprint.line[moves][0]


async def play_a_league(server: Server) -> tuple[str, str]:
    """Everybody plays some of a sprint's win, week by week. Returns the league and Fox's token."""
    sprint, luck = practice_sprints("miss-milligan", "standard")[0], random.Random(1)
    whole = Deal(
        Variant.MISS_MILLIGAN, sprint.seed, SeedSource.SERVER, Grade.EASY, " ".join(sprint.line)
    )
    deal = as_sprint(whole, Length.STANDARD, " ".join(sprint.opening))
    store = server.kernel.store
    for _ in range(ROUNDS):
        await DealPool(store.database).stock(deal, Grade.EASY, most=ROUNDS)
    async with AsyncExitStack() as stack:
        address = f"127.0.0.1:{server.port}"
        players = [await stack.enter_async_context(Client(address, name)) for name in ANIMALS]
        fox = players[0]
        club = await fox.new_club("The Hedgerow")
        for player in players:
            await player.join_club(club.invite or "")
        league = await fox.new_league(club.id, "Winter league", ROUNDS, WEEK)
        for event in league.events[:ROUNDS_PLAYED]:
            for player in players:
                await player.attempt(event.id)
                await player.wait_for_board()
                for move in sprint.line[: luck.randrange(1, len(sprint.line))]:
                    await player.move(move)
                await player.resign()
                await player.wait_for_result()
            store.clock.skew_ms += 1000 * WEEK
        return league.id, fox.welcome.token
