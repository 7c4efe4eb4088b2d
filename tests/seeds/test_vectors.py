import json
from hashlib import sha256
from importlib.resources import files

import pytest

from milligan_protocol.cards import card_names
from milligan_protocol.deals import commitment_for, deck_for
from milligan_protocol.notation import parse_move
from milligan_protocol.text import normalise_seed
from milligan_server.engine import RULES, Game, IllegalMove, position_after

VECTORS = json.loads(files("milligan_seeds").joinpath("vectors.json").read_bytes())


def board_of(game):
    return {
        "columns": [card_names(column) for column in game.position.columns],
        "foundations": list(game.position.foundations),
        "reserve": card_names(game.position.reserve),
        "rows_left": game.position.rows_left,
    }


def digest(value):
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def test_regenerating_has_not_changed_a_published_vector():
    classic = {section: entries for section, entries in VECTORS.items() if section != "sprints"}
    assert digest(classic) == "6ece4e06b875587aed5f892a0526cb1689ea32663df8a0909c3bde8f0b2578a1"
    sprints = VECTORS["sprints"]
    assert digest(sprints) == "3ef43479cdc3854030391caf3b68482715fd5449cf245f57610cc7cc5e919fa4"


@pytest.mark.parametrize("vector", VECTORS["seeds"], ids=lambda vector: ascii(vector["typed"][:20]))
def test_seeds_are_normalised_or_refused(vector):
    if vector["seed"] is None:
        with pytest.raises(ValueError, match="seed"):
            normalise_seed(vector["typed"])
    else:
        assert normalise_seed(vector["typed"]) == vector["seed"]


def test_seeds_deal_their_decks():
    for vector in VECTORS["decks"]:
        assert card_names(deck_for(vector["seed"])) == vector["cards"]


def test_commitments_match():
    for vector in VECTORS["commitments"]:
        assert commitment_for(vector["variant"], vector["seed"]) == vector["commitment"]


@pytest.mark.parametrize("vector", VECTORS["games"] + VECTORS["sprints"])
def test_a_game_gets_its_answers_and_boards(vector):
    rules, deck = RULES[vector["variant"]], deck_for(vector["seed"])
    start = position_after(rules, deck, vector["opening"]) if "opening" in vector else None
    game = Game(rules, deck, position=start)
    assert board_of(game) == vector["board"]
    for step in vector["steps"]:
        move, auto, answer = parse_move(step["send"]["move"]), step["send"]["auto"], step["answer"]
        if answer["t"] == "error":
            with pytest.raises(IllegalMove):
                game.play(move, auto=auto)
        else:
            play = game.play(move, auto=auto)
            assert play.moves == answer["moves"]
            assert card_names(play.dealt or b"") == answer.get("dealt", [])
            assert game.position.foundation_count == answer["foundation"]
        assert board_of(game) == step["board"]
