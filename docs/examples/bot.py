"""A simple bot. Invite it like a friend: python docs/examples/bot.py LINK"""

import argparse
import asyncio
import os
import sys

from milligan_client import Client, Invitation, MilliganError
from milligan_protocol.text import printable


async def play(client: Client) -> None:
    """Play every card that can go up, try each other move once a row, and then deal."""
    tried: set[tuple[str, int]] = set()
    while client.playing:
        board = await client.wait_for_board()
        fresh = [move for move in board.legal or () if (move, board.rows_left) not in tried]
        if not fresh:
            await client.resign()
            return
        move = min(fresh, key=lambda move: (not move.endswith("f"), move == "d"))
        if not move.endswith("f"):
            tried.add((move, board.rows_left))
        await client.move(move, auto=True)


async def race(client: Client) -> None:
    """Play the room's next race, which for a late arrival is the rematch."""
    await client.ready()
    await client.wait_for_board()
    await play(client)
    result = await client.wait_for_result()
    for standing in result.standings:
        print(standing.place, printable(standing.label), standing.score, flush=True)


async def main(link: str, password: str | None, stay: bool) -> None:
    invitation = Invitation.parse(link)
    if invitation.code is None:
        raise MilliganError("That link is not a room's, which the bot needs.")
    server = invitation.server or "localhost"
    async with Client(
        server, "Robot", password=password, invite=invitation.invite, bot=True, legal=True
    ) as client:
        await client.join(invitation.code)
        await race(client)
        while stay:
            await client.wait_until(lambda: client.result is None)  # A rematch clears it.
            if client.room is None:
                return
            await race(client)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("link")
parser.add_argument("--password", default=os.environ.get("MILLIGAN_PASSWORD"))
parser.add_argument("--stay", action="store_true", help="play every rematch too")
try:
    asyncio.run(main(**vars(parser.parse_args())))
except MilliganError as error:
    advice = " Give it with --password or MILLIGAN_PASSWORD." if "password" in str(error) else ""
    sys.exit(f"{error}{advice}")
except KeyboardInterrupt:
    pass
