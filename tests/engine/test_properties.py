import random
from collections import Counter
from itertools import product

import pytest
from msgspec.structs import astuple

from milligan_protocol.deals import deck_for
from milligan_protocol.notation import Action, Shorthand, Transfer, parse_move
from milligan_protocol.vocabulary import Variant
from milligan_server.engine import RULES, Game, IllegalMove, safe_move

games = pytest.mark.parametrize(("variant", "seed"), list(product(Variant, range(3))))


def random_game(variant, seed, turns=200):
    """Yields the game before each turn, and the turn that is about to be played."""
    rng = random.Random(f"{variant} {seed}")
    game = Game(RULES[variant], deck_for(f"property {seed}"))
    for _ in range(turns):
        if not (legal := game.legal_moves()):
            return
        upward = [move for move in legal if move.endswith("f")]
        move = rng.choice(upward if upward and rng.random() < 0.5 else legal)
        auto = rng.random() < 0.5
        yield game, parse_move(move), auto
        game.play(parse_move(move), auto=auto)


@games
def test_there_are_always_two_of_each_card(variant, seed):
    for game, _, _ in random_game(variant, seed):
        position = game.position
        stock = game.deck[104 - 8 * position.rows_left :]
        built = [
            pile // 2 * 13 + rank
            for pile, height in enumerate(position.foundations)
            for rank in range(height)
        ]
        assert Counter([*b"".join(position.piles), *stock, *built]) == Counter([*range(52)] * 2)


@games
def test_exactly_the_listed_moves_are_accepted_and_a_refusal_changes_nothing(variant, seed):
    every_move = [
        Action.DEAL,
        *(Transfer(*move) for move in product(range(9), range(10), range(1, 15))),
    ]
    for turn, (game, _, _) in enumerate(random_game(variant, seed)):
        if turn % 5:
            continue
        accepted = set()
        for move in every_move:
            trial = Game(game.rules, game.deck, position=game.position)
            try:
                trial.play(move)
            except IllegalMove:
                assert trial.position is game.position
            else:
                accepted.add(str(move))
        assert sorted(accepted) == sorted(game.legal_moves())


@games
def test_the_best_and_the_safe_moves_are_those_that_would_be_played(variant, seed):
    for game, _, _ in random_game(variant, seed):
        legal, best, safe = astuple(game.choices())
        assert safe == (str(move) if (move := safe_move(game.position)) else None)
        assert best == [
            Game(game.rules, game.deck, position=game.position).play(parse_move(short)).moves[0]
            for short in sorted({f"{move[0]}*" for move in legal if move != "d"})
        ]


@games
def test_a_shorthand_works_exactly_when_some_move_fits_it(variant, seed):
    for game, _, _ in random_game(variant, seed, turns=120):
        legal = game.legal_moves()
        for source, target in product(range(9), [None, 0, 7, 8, 9]):
            shorthand = Shorthand(source, target)
            fitting = [move for move in legal if move.startswith(str(shorthand)[:-1])]
            trial = Game(game.rules, game.deck, position=game.position)
            if fitting:
                assert trial.play(shorthand).moves[0] in fitting
            else:
                with pytest.raises(IllegalMove, match=r"\w\.$"):
                    trial.play(shorthand)


@games
def test_undo_restores_every_position_back_to_the_latest_deal(variant, seed):
    since_deal = []
    for game, move, auto in random_game(variant, seed):
        if move is Action.DEAL:
            since_deal = []
            continue
        since_deal.append(game.position)
        game.play(move, auto=auto)
        game.play(Action.UNDO)
        assert game.position == since_deal[-1]
    assert since_deal
    for position in reversed(since_deal):
        game.play(Action.UNDO)
        assert game.position == position
    with pytest.raises(IllegalMove):
        game.play(Action.UNDO)
