from itertools import islice
from random import Random

import pytest

from milligan_protocol.cards import card_numbers
from milligan_protocol.vocabulary import Variant
from milligan_server.engine import RULES, Game, Position
from milligan_server.solver import DEEP_CAP, judge
from milligan_server.solver.keys import primes
from milligan_server.solver.verdicts import UNKNOWN
from tests.solver.exhaustive import novice_losses, positions_of, reachable, shuffled_ending
from tests.support.data import ENDINGS, new_game


def position_of(ending):
    game = new_game(ending["variant"], ending["seed"])
    for move in ending["moves"]:
        game.replay(move)
    return game.position


def checked(variant, position, everywhere):
    """Holds the verdict to a list of every position in reach, and returns whether it is a loss."""
    reach = max(each.foundation_count for each in everywhere)
    verdict = judge(variant, position, cap=DEEP_CAP)
    if reach == 104:
        game = Game(RULES[variant], b"", position=position)
        for move in verdict.line:
            game.replay(move)
        assert game.won
    else:
        assert (verdict.line, verdict.reach) == (None, reach)
        assert verdict.reserve_is_stuck is all(each.reserve for each in everywhere)
    for cap in (1, 3, 10):
        assert judge(variant, position, cap=cap).reach in (None, verdict.reach)
    return verdict.lost


@pytest.mark.parametrize("variant", Variant)
def test_small_endings_are_judged_as_trying_every_legal_move_judges_them(variant):
    rng, lost = Random(1), []
    endings = [shuffled_ending(rng, rng.randint(5, 22)) for _ in range(60)]
    for position in endings:
        if everywhere := reachable(variant, position, cap=400):
            lost.append(checked(variant, position, everywhere))
    for sprint, turns in novice_losses(variant, tries=3):
        for position in positions_of(sprint, turns)[::-3]:
            if not (everywhere := reachable(variant, position, cap=400)):
                break
            lost.append(checked(variant, position, everywhere))
    assert min(lost.count(True), lost.count(False)) >= 3


def test_suits_count_again_once_a_foundation_has_come_to_want_them():
    """With the black cards taken for alike, the search runs out five cards too soon."""
    columns = ["8S JC JC", "TC QC", "TC 9C", "JS KC", "TS QC", "KC KS", "9C QS", "8C 9S", ""]
    piles = tuple(card_numbers(column.split()) for column in columns)
    position = Position(piles, bytes([8, 7, 13, 13, 13, 13, 7, 13]), 0)
    variant = Variant.MISS_MILLIGAN
    assert checked(variant, position, reachable(variant, position, cap=400))


@pytest.mark.parametrize("ending", ENDINGS, ids=lambda e: f"{e['variant']}-{e['seed']}")
def test_a_dead_end_is_a_loss_with_the_goal_of_one_more_card(ending):
    variant, position = Variant(ending["variant"]), position_of(ending)
    goal = position.foundation_count + 1
    verdict = judge(variant, position, cap=DEEP_CAP, goal=goal)
    assert (verdict.lost, verdict.line is None) == (ending["dead"], ending["dead"])
    for cap in (0, 1, 2, 5, 20, 200):
        hasty = judge(variant, position, cap=cap, goal=goal)
        assert hasty == UNKNOWN or hasty.lost is ending["dead"]


def test_a_search_that_is_cut_short_says_nothing():
    ending = max(ENDINGS, key=lambda ending: ending.get("reachable", 0))
    assert judge(Variant(ending["variant"]), position_of(ending), cap=2) == UNKNOWN


def test_nothing_is_known_while_stock_remains():
    ending = next(ending for ending in ENDINGS if ending["dead"])
    dead = position_of(ending)
    with_stock = Position(dead.piles, dead.foundations, rows_left=1)
    assert judge(Variant(ending["variant"]), with_stock, cap=DEEP_CAP) == UNKNOWN


def test_the_keys_of_piles_are_the_primes():
    expected = [n for n in range(2, 1100) if all(n % factor for factor in range(2, n))]
    assert list(islice(primes(), len(expected))) == expected
