"""A simple bot. Invite it like a friend: python docs/examples/bot.py LINK"""

import asyncio
import sys

from milligan_client import Client, Invitation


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


async def main(link: str) -> None:
    invitation = Invitation.parse(link)
    async with Client(invitation.server or "localhost", "Robot", bot=True, legal=True) as client:
        await client.join(invitation.code or sys.exit("That link names no room."))
        await client.ready()
        await client.wait_for_board()
        await play(client)
        for standing in (await client.wait_for_result()).standings:
            print(standing.place, standing.label, standing.score)


asyncio.run(main(sys.argv[1]))
