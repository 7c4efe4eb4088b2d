import pytest

from milligan_protocol.deals import deck_for
from milligan_protocol.notation import parse_move
from milligan_protocol.vocabulary import Variant
from milligan_server.engine import RULES, Game
from milligan_server.solver import plan
from tests.support.data import ENDINGS, winning_line


def game_after(variant, seed, moves):
    game = Game(RULES[variant], deck_for(seed))
    for move in moves:
        game.replay(move)
    return game


@pytest.mark.parametrize("variant", Variant)
@pytest.mark.parametrize("auto", [False, True], ids=["by hand", "automatic"])
@pytest.mark.parametrize("seed", ["1", "2", "3"])
def test_following_hints_never_meets_a_position_twice(variant, auto, seed):
    game = Game(RULES[variant], deck_for(seed))
    met = {game.position}
    while moves := plan(variant, game.position):
        assert moves[-1] == "d" or moves[-1].endswith("f")
        for move in moves:
            play = game.play(parse_move(move), auto=auto)
            assert game.position not in met
            met.add(game.position)
            if play.moves != [move]:
                break
    assert game.position.rows_left == 0


@pytest.mark.parametrize("ending", ENDINGS, ids=lambda e: f"{e['variant']}-{e['seed']}")
def test_there_is_a_hint_exactly_when_another_card_can_go_up(ending):
    game = game_after(ending["variant"], ending["seed"], ending["moves"])
    before = game.position.foundation_count
    moves = plan(Variant(ending["variant"]), game.position)
    for move in moves:
        game.replay(move)
    assert bool(moves) is (game.position.foundation_count > before) is (not ending["dead"])


def test_a_win_in_sight_is_planned_to_its_end_and_then_there_is_nothing_to_suggest():
    game = game_after(Variant.MISS_MILLIGAN, "1", winning_line()[:-40])
    for move in plan(Variant.MISS_MILLIGAN, game.position):
        game.replay(move)
    assert game.won
    assert plan(Variant.MISS_MILLIGAN, game.position) == []
