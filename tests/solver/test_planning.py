import pytest

from milligan_protocol.deals import deck_for
from milligan_protocol.notation import parse_move
from milligan_protocol.vocabulary import Grade, Length, Variant
from milligan_seeds import practice_sprints
from milligan_server.engine import RULES, Game
from milligan_server.solver import advise, planning
from tests.solver.exhaustive import started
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
    while moves := advise(variant, game.position).moves:
        assert moves[-1] == "d" or moves[-1].endswith("f")
        for move in moves:
            play = game.play(parse_move(move), auto=auto)
            assert game.position not in met
            met.add(game.position)
            if play.moves != [move]:
                break
    assert game.position.rows_left == 0


@pytest.mark.parametrize("variant", Variant)
@pytest.mark.parametrize("length", Length)
def test_following_hints_wins_even_a_hard_sprint(variant, length):
    for sprint in practice_sprints(variant, length, Grade.HARD):
        game = started(sprint)
        for move in advise(variant, game.position).moves:
            game.replay(move)
        assert game.won
        assert advise(variant, game.position) == ([], False)


def test_in_a_lost_position_the_advice_is_that_it_is_lost():
    ending = next(ending for ending in ENDINGS if ending["dead"])
    game = game_after(ending["variant"], ending["seed"], ending["moves"])
    assert advise(Variant(ending["variant"]), game.position) == ([], True)


def test_with_no_verdict_only_a_safe_card_is_hinted(monkeypatch):
    monkeypatch.setattr(planning, "DEEP_CAP", 0)
    sprint = practice_sprints(Variant.MILLIE, Length.SHORT)[0]
    assert advise(sprint.variant, started(sprint).position) == ([], False)
    game = game_after(Variant.MISS_MILLIGAN, "1", winning_line()[:-1])
    assert advise(Variant.MISS_MILLIGAN, game.position) == (winning_line()[-1:], False)
