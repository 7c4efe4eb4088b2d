from functools import cache
from itertools import pairwise
from statistics import fmean

import pytest

from milligan_protocol.deals import deck_for
from milligan_protocol.vocabulary import Grade, Strength, Variant
from milligan_seeds import practice_deals
from milligan_server.engine import RULES, Game
from milligan_server.solver import bot_run

DEALS = practice_deals(Variant.MISS_MILLIGAN, Grade.EASY)[:8]


@cache
def finished(variant, seed, strength, rng_seed=1):
    run = bot_run(variant, deck_for(seed), strength, rng_seed=rng_seed)
    game = Game(RULES[variant], deck_for(seed))
    for _, move in run:
        game.replay(move)
    return run, game


def until_deal(run, number):
    deals = [index for index, (_, move) in enumerate(run) if move == "d"]
    return run[: deals[number - 1] + 1]


@pytest.mark.parametrize("variant", Variant)
@pytest.mark.parametrize("strength", Strength)
def test_a_bot_plays_legally_through_the_whole_stock_at_a_human_pace(variant, strength):
    run, game = finished(variant, "1", strength)
    gaps = [later - earlier for earlier, later in pairwise([0] + [ms for ms, _ in run])]
    assert game.position.rows_left == 0
    assert 300 < min(gaps) < max(gaps) / 4
    assert max(gaps) < 60_000


@pytest.mark.parametrize("strength", Strength)
@pytest.mark.parametrize("deals", [1, 6, 11])
def test_the_order_of_cards_not_yet_dealt_changes_nothing_that_a_bot_does(strength, deals):
    deck = deck_for("1")
    other = deck[: 8 * deals] + deck[8 * deals :][::-1]
    run, _ = finished(Variant.MILLIE, "1", strength)
    other_run = bot_run(Variant.MILLIE, other, strength, rng_seed=1)
    assert until_deal(run, deals) == until_deal(other_run, deals)
    assert run != other_run


@pytest.mark.parametrize("strength", Strength)
def test_two_bots_of_one_strength_play_different_games(strength):
    runs = [finished(Variant.MISS_MILLIGAN, "1", strength, rng_seed)[0] for rng_seed in (1, 2, 3)]
    assert len({tuple(move for _, move in run) for run in runs}) == 3


def test_stronger_bots_score_more():
    beginner, regular, expert = (
        fmean(finished(d.variant, d.seed, strength)[1].position.foundation_count for d in DEALS)
        for strength in Strength
    )
    assert beginner < regular < expert


def test_an_expert_takes_as_long_as_a_quick_person_to_win():
    games = [finished(deal.variant, deal.seed, Strength.EXPERT) for deal in DEALS]
    assert 7 <= fmean(run[-1][0] / 60_000 for run, game in games if game.won) <= 10
