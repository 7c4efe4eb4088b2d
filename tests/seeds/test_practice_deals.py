import math

import pytest

from milligan_protocol.deals import deck_for
from milligan_protocol.text import normalise_seed
from milligan_protocol.vocabulary import Grade, Variant
from milligan_seeds import find_practice_deal, practice_deals
from milligan_server.engine import RULES, Game
from milligan_server.solver import Proof, prove


@pytest.mark.parametrize("variant", Variant)
def test_every_line_wins(variant):
    for deal in practice_deals(variant):
        game = Game(RULES[variant], deck_for(deal.seed))
        for move in deal.line:
            game.replay(move)
        assert game.won, deal


@pytest.mark.parametrize("variant", Variant)
def test_a_variant_has_thirty_distinct_deals_spread_over_the_grades(variant):
    deals = practice_deals(variant)
    assert len({deal.name for deal in deals}) == len({deal.seed for deal in deals}) == len(deals)
    for grade in Grade:
        graded = practice_deals(variant, grade)
        assert len(graded) >= 10
        assert [deal.name for deal in graded] == [f"{grade}-{n + 1}" for n in range(len(graded))]
        assert all((deal.variant, deal.grade) == (variant, grade) for deal in graded)


def test_a_deal_is_found_by_its_variant_and_seed():
    for deal in practice_deals():
        assert find_practice_deal(deal.variant, normalise_seed(deal.seed)) == deal
    assert find_practice_deal(Variant.MILLIE, "no such seed") is None
    assert find_practice_deal("no such variant", practice_deals()[0].seed) is None


def test_changing_a_line_does_not_spoil_it_for_the_next_caller():
    practice_deals()[0].line.clear()
    assert practice_deals()[0].line


@pytest.mark.parametrize("variant", Variant)
@pytest.mark.parametrize("grade", Grade)
def test_the_solver_still_gives_the_stored_grade_and_line(variant, grade):
    deal = practice_deals(variant, grade)[0]
    assert prove(variant, deal.seed, seconds=math.inf) == Proof(deal.line, grade), "run make seeds"
