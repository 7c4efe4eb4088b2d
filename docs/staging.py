"""The game that the README's pictures show: part of the way through a race with bots."""

from milligan_client import Client
from milligan_protocol.messages import Room
from milligan_seeds import practice_sprints
from milligan_server.app.server import Server

MS_A_MOVE = 3600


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
