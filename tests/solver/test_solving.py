import math
import pickle

import pytest

from milligan_protocol.deals import deck_for
from milligan_protocol.vocabulary import Grade, Variant
from milligan_seeds import practice_deals
from milligan_server.engine import RULES, Game, IllegalMove
from milligan_server.solver import prove, solve
from milligan_server.solver.search import Node
from tests.support.data import ENDINGS

DEAD_ENDING = next(ending for ending in ENDINGS if ending["dead"] and ending["variant"] == "millie")


def played(variant, seed, turns):
    game = Game(RULES[variant], deck_for(seed))
    for turn in turns:
        game.replay(turn)
    return game


def easy_deal(variant=Variant.MILLIE):
    return practice_deals(variant, Grade.EASY)[0]


@pytest.mark.parametrize("variant", Variant)
@pytest.mark.parametrize("moves_left", [1000, 150, 30])
def test_it_wins_from_the_start_the_middle_and_the_endgame(variant, moves_left):
    deal = easy_deal(variant)
    before = deal.line[:-moves_left]
    game = played(variant, deal.seed, before)
    line = solve(variant, game.deck, seconds=60, position=game.position)
    assert played(variant, deal.seed, before + line).won


def test_a_won_game_needs_no_more_moves():
    deal = easy_deal()
    game = played(deal.variant, deal.seed, deal.line)
    assert solve(deal.variant, game.deck, seconds=60, position=game.position) == []


def test_it_finds_nothing_without_time():
    deal = easy_deal()
    assert solve(deal.variant, deck_for(deal.seed), seconds=0) is None
    assert prove(deal.variant, deal.seed, seconds=0) is None


def test_it_stops_by_itself_when_there_is_nothing_left_to_try():
    game = played(Variant.MILLIE, DEAD_ENDING["seed"], DEAD_ENDING["moves"])
    assert solve(Variant.MILLIE, game.deck, seconds=math.inf, position=game.position) is None


@pytest.mark.parametrize(
    ("line", "error"),
    [(["1f", "1f"], IllegalMove), (["d"], RuntimeError)],
    ids=["illegal", "short"],
)
def test_a_line_that_the_engine_does_not_confirm_is_never_returned(monkeypatch, line, error):
    monkeypatch.setattr(Node, "moves", lambda _: line)
    deal = easy_deal()
    with pytest.raises(error):
        solve(deal.variant, deck_for(deal.seed), seconds=60)


def test_a_proof_can_cross_between_processes():
    deal = easy_deal()
    proof = prove(deal.variant, deal.seed, seconds=60)
    assert pickle.loads(pickle.dumps(proof)) == proof
