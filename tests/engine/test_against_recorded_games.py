import pytest

from milligan_protocol.cards import card_names
from milligan_protocol.deals import deck_for
from milligan_protocol.notation import parse_move
from milligan_server.engine import RULES, Game
from tests.support.data import WINS, pysolfc_data


def test_legal_moves_equal_pysolfcs_in_every_position():
    games = pysolfc_data("pysolfc-games.jsonl")
    assert len(games) == 60
    for recorded in games:
        game = Game(RULES[recorded["variant"]], deck_for(f"pysol:{recorded['pysol_deal']}"))
        assert card_names(game.deck) == recorded["deck"]
        for step in recorded["steps"]:
            assert sorted(game.legal_moves()) == sorted(step["legal"])
            if step.get("play"):
                game.play(parse_move(step["play"]))
        assert game.position.foundation_count == recorded["final_foundation_count"]


def test_pysolfc_deal_numbers_give_pysolfcs_decks():
    for deal in pysolfc_data("pysolfc-deals.jsonl"):
        assert card_names(deck_for(f"pysol:{deal['pysol_deal']}")) == deal["deck"]


@pytest.mark.parametrize("win", WINS, ids=lambda win: f"{win['variant']}-{win['seed']}")
def test_a_recorded_line_wins_its_deal(win):
    game = Game(RULES[win["variant"]], deck_for(win["seed"]))
    assert card_names(game.deck) == win["deck"]
    for move in win["moves"]:
        assert not game.won
        game.play(parse_move(move))
    assert game.won
