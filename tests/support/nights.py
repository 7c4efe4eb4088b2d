"""Playing the rounds of a night on seed 1."""

from tests.support.data import winning_line
from tests.support.waiting import until

LINE = winning_line()
MOVES_FOR_SCORE = [0, *(n for n, move in enumerate(LINE, start=1) if move.endswith("f"))]


async def play_round(number, scores):
    """Each player reaches a score and resigns. Returns the result."""
    for player, score in scores.items():
        room = await player.expect("room", phase="racing", number=number)
        await player.expect("board", race=room["race"])
        player.seq = 0
        await player.play(*LINE[: MOVES_FOR_SCORE[score]])
    for player in scores:
        await player.do("resign")
    return await player.expect("result", race=room["race"])


async def wait_out_pause(server, code):
    async def next_round_is_dealt():
        return (await server.kernel.rooms.load(code)).room.series.next_race

    await until(next_round_is_dealt)
    await server.advance(20)
