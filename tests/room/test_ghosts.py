from hypothesis import given
from hypothesis import strategies as st

from milligan_protocol.notation import parse_move
from milligan_protocol.vocabulary import Variant
from milligan_server.room.ghosts import ghost_of
from milligan_server.room.model import UNMOVED
from milligan_server.room.runs import record
from tests.support.data import new_game, winning_line

LINE = winning_line()


@given(st.dictionaries(st.integers(0, len(LINE) - 2), st.booleans(), min_size=20))
def test_a_ghost_has_the_counts_that_the_engine_reaches_and_no_moves(slips):
    game, played = new_game(Variant.MISS_MILLIGAN, "1"), []
    for index, move in enumerate(LINE):
        if index in slips and move != "d":
            played.append(game.play(parse_move(move), auto=slips[index]))
            if game.won:
                break
            played.append(game.play(parse_move("u")))
        played.append(game.play(parse_move(move)))
    turns = [(100 * number, " ".join(play.moves)) for number, play in enumerate(played)]

    first_reached = {(0, 12): None}
    for beat in record(new_game(Variant.MISS_MILLIGAN, "1"), turns):
        first_reached.setdefault((beat.score, beat.rows_left), (beat.ms, beat.score_ms))
    ghost = ghost_of(turns, UNMOVED)
    shown = [((beat.score, beat.rows_left), (beat.ms, beat.score_ms)) for beat in ghost]
    assert shown == list(first_reached.items())[1:]
    assert not any(beat.played for beat in ghost)
