"""The game that the README's pictures show: part of the way through a race with bots."""

from milligan_client import Client
from milligan_protocol.messages import Room
from milligan_seeds import practice_deals
from milligan_server.app.server import Server

MS_A_MOVE = 3600


async def race_the_bots(server: Server, client: Client, *, rows_left: int) -> tuple[Room, str]:
    """Play a winning line until `rows_left`. Returns the room, and the pile to pick next."""
    deal = practice_deals("miss-milligan", "easy")[0]
    room = await client.create(seed=deal.seed, countdown=0)
    for strength in ("beginner", "regular", "expert"):
        await client.add_bot(strength)
    await client.start()
    line = iter(deal.line)
    while (await client.wait_for_board()).rows_left > rows_left:
        server.services.store.clock.skew_ms += MS_A_MOVE
        await client.move(next(line))
    return room, next(move for move in line if move != "d")[0]
