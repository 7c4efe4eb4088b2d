from random import Random

import pytest

from milligan_protocol.deals import deck_for
from milligan_protocol.notation import FOUNDATION
from milligan_protocol.vocabulary import Strength, Variant
from milligan_server.engine import RULES, Game, Position, legal_transfers
from milligan_server.solver import bot_run, is_dead
from tests.support.data import ENDINGS, winning_line


def position_after(variant, seed, moves):
    game = Game(RULES[variant], deck_for(seed))
    for move in moves:
        game.replay(move)
    return game.position


def dead_by_brute_force(variant, start, cap):
    seen, queue = {start}, [start]
    for position in queue:
        for move in legal_transfers(RULES[variant], position):
            if move.target == FOUNDATION:
                return False
            if (after := position.after(move)) not in seen:
                seen.add(after)
                queue.append(after)
        if len(seen) > cap:
            return None
    return any(start.piles)


@pytest.mark.parametrize("ending", ENDINGS, ids=lambda e: f"{e['variant']}-{e['seed']}")
def test_recorded_endings_are_judged_rightly_or_not_at_all(ending):
    variant = Variant(ending["variant"])
    position = position_after(variant, ending["seed"], ending["moves"])
    assert is_dead(variant, position, cap=60_000) is ending["dead"]
    for cap in (0, 1, 2, 5, 20, 200):
        assert is_dead(variant, position, cap=cap) in (ending["dead"], None)


def test_a_search_that_is_cut_short_says_nothing():
    ending = max(ENDINGS, key=lambda ending: ending.get("reachable", 0))
    position = position_after(ending["variant"], ending["seed"], ending["moves"])
    assert is_dead(Variant(ending["variant"]), position, cap=2) is None


def test_no_game_is_dead_while_stock_remains():
    ending = next(ending for ending in ENDINGS if ending["dead"])
    dead = position_after(ending["variant"], ending["seed"], ending["moves"])
    with_stock = Position(dead.piles, dead.foundations, rows_left=1)
    assert is_dead(Variant(ending["variant"]), with_stock, cap=0) is False


def test_a_won_game_is_not_dead():
    won = position_after(Variant.MISS_MILLIGAN, "1", winning_line())
    assert is_dead(Variant.MISS_MILLIGAN, won, cap=0) is False


@pytest.mark.parametrize("variant", Variant)
def test_verdicts_agree_with_trying_every_legal_move(variant):
    rng, verdicts = Random(1), []
    for seed in map(str, range(40)):
        run = bot_run(variant, deck_for(seed), Strength.BEGINNER, rng_seed=1)
        moves = [move for _, move in run]
        last_deal = len(moves) - moves[::-1].index("d")
        position = position_after(variant, seed, moves[: rng.randint(last_deal, len(moves))])
        for _ in range(3):
            expected = dead_by_brute_force(variant, position, cap=60)
            if expected is not None:
                assert is_dead(variant, position, cap=60_000) is expected
                verdicts.append(expected)
            if transfers := legal_transfers(RULES[variant], position):
                position = position.after(rng.choice(transfers))
    assert min(verdicts.count(True), verdicts.count(False)) >= 5
