"""Founding clubs and playing their events, as classic races of seed 1."""

from tests.support.nights import LINE, MOVES_FOR_SCORE

DAY = 86_400


async def club_of(organiser, *others):
    club = await organiser.do("new_club", name="Tuesdays")
    for member in others:
        await member.do("join_club", invite=club["invite"])
    return club


async def start_contest(organiser, club, request="new_league", **fields):
    fields = {"name": "Winter", "format": "classic"} | fields
    return await organiser.do(request, club=club["id"], **fields)


async def play(player, event, score):
    """Returns the attempt's room."""
    room = await player.do("attempt", event=event)
    player.seq = 0
    await player.play(*LINE[: MOVES_FOR_SCORE[score]])
    await player.do("resign")
    return room
