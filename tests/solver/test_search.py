"""The search has its own move generator and running costs, which must match the slow ways."""

from itertools import islice

import pytest

from milligan_protocol.deals import deck_for
from milligan_protocol.vocabulary import Variant
from milligan_server.engine import RULES, Game, legal_transfers, safe_move
from milligan_server.solver.search import Stage
from milligan_server.solver.weights import weights_for
from tests.support.data import ENDINGS, WINS


def settled(position):
    while move := safe_move(position):
        position = position.after(move)
    return position


def unordered(position):
    return tuple(sorted(position.columns)), position.reserve


@pytest.mark.parametrize("win", WINS, ids=lambda win: f"{win['variant']}-{win['seed']}")
def test_every_node_is_what_the_engine_reaches_and_costs_what_a_fresh_look_would(win):
    variant, deck = Variant(win["variant"]), deck_for(win["seed"])
    game = Game(RULES[variant], deck)
    for number, move in enumerate(win["moves"]):
        game.replay(move)
        if number % 25:
            continue
        rows = game.position.rows_left
        weights = weights_for(variant, rows)._replace(move=0)
        stage = Stage(game.rules, weights, rows, deck[104 - 8 * rows :])
        for node in islice(stage.explore([(game.position, None)]), 25):
            copy = Game(game.rules, deck, position=game.position)
            for step in node.moves():
                copy.replay(step)
            fresh = next(stage.explore([(copy.position, None)]))
            assert node.position(rows) == copy.position
            assert (node.cost, node.key) == (fresh.cost, fresh.key)


@pytest.mark.parametrize(
    "ending", [e for e in ENDINGS if e["dead"]], ids=lambda e: f"{e['variant']}-{e['seed']}"
)
def test_it_reaches_every_position_that_the_rules_allow_once(ending):
    variant = Variant(ending["variant"])
    game = Game(RULES[variant], deck_for(ending["seed"]))
    for move in ending["moves"]:
        game.replay(move)
    expected, queue = {unordered(game.position)}, [game.position]
    for position in queue:
        for move in legal_transfers(game.rules, position):
            after = settled(position.after(move))
            if unordered(after) not in expected:
                expected.add(unordered(after))
                queue.append(after)

    nodes = Stage(game.rules, weights_for(variant, 0), 0).explore([(game.position, None)])
    assert sorted(unordered(node.position(0)) for node in nodes) == sorted(expected)
