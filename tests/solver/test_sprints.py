import math
import pickle
from itertools import product
from random import Random
from statistics import fmean

import pytest

from milligan_protocol.cards import card_numbers
from milligan_protocol.deals import deck_for
from milligan_protocol.notation import parse_move
from milligan_protocol.vocabulary import Grade, Length, Strength, Variant
from milligan_seeds import practice_sprints
from milligan_server.engine import RULES, Game, Position, position_after, safe_move
from milligan_server.solver import Sprint, bot_run, find_sprint
from milligan_server.solver.novice import Novice
from milligan_server.solver.trials import obvious_moves_win

KINDS = list(product(Variant, Length))
FEWEST_MOVES = {Length.STANDARD: 30, Length.SHORT: 12}


def started(variant, seed, opening):
    rules, deck = RULES[variant], deck_for(seed)
    return Game(rules, deck, position=position_after(rules, deck, " ".join(opening)))


def played(sprint, turns=()):
    game = started(sprint.variant, sprint.seed, sprint.opening)
    for turn in turns:
        game.replay(turn)
    return game


def moves_by_hand(game, line):
    by_hand = 0
    for move in line:
        by_hand += safe_move(game.position) is None
        game.replay(move)
    assert game.won
    return by_hand


def run_of(sprint, strength, rng_seed):
    game = played(sprint)
    return bot_run(sprint.variant, game.deck, strength, rng_seed=rng_seed, position=game.position)


@pytest.mark.parametrize(("variant", "length"), KINDS)
def test_every_practice_sprint_is_won_by_its_line_and_only_with_real_play(variant, length):
    for sprint in practice_sprints(variant, length):
        assert safe_move(played(sprint).position) is None
        assert moves_by_hand(played(sprint), sprint.line) >= FEWEST_MOVES[length]
        assert sum(not move.endswith("f") for move in sprint.line) >= 5
        assert not obvious_moves_win(RULES[variant], played(sprint).position)


@pytest.mark.parametrize(
    ("columns", "obvious"),
    [(["KC QC JC"], True), (["JC KC", "QC"], True), (["JC QC KC"], False)],
)
def test_obvious_moves_dig_only_one_move_deep(columns, obvious):
    piles = [card_numbers(column.split()) for column in columns]
    position = Position((*piles, *[b""] * (9 - len(piles))), bytes([13, 10, *[13] * 6]), 0)
    assert obvious_moves_win(RULES[Variant.MILLIE], position) is obvious


@pytest.mark.parametrize("variant", Variant)
def test_a_standard_sprint_starts_where_the_last_deal_and_auto_play_leave_off(variant):
    for sprint in practice_sprints(variant, Length.STANDARD):
        last_deal = len(sprint.opening) - sprint.opening[::-1].index("d") - 1
        game = Game(RULES[variant], deck_for(sprint.seed))
        for move in sprint.opening[:last_deal]:
            game.replay(move)
        assert game.play(parse_move("d"), auto=True).moves == sprint.opening[last_deal:]


def test_other_bots_than_the_graders_lose_more_often_at_each_grade():
    def beginners_win(grade):
        sprints = [
            each for v in Variant for each in practice_sprints(v, Length.STANDARD, grade)[:3]
        ]
        return fmean(
            played(sprint, [turn for _, turn in run_of(sprint, Strength.BEGINNER, rng_seed)]).won
            for sprint, rng_seed in product(sprints, range(6))
        )

    easy, medium, hard = map(beginners_win, Grade)
    assert easy > medium > hard


@pytest.mark.parametrize("length", Length)
def test_insisting_changes_nothing_when_there_is_a_good_sprint(length):
    stored = practice_sprints(Variant.MILLIE, length, Grade.MEDIUM)[0]
    sprint = find_sprint(Variant.MILLIE, stored.seed, length, seconds=math.inf, insist=True)
    assert pickle.loads(pickle.dumps(sprint)) == Sprint(stored.opening, stored.line, stored.grade)


@pytest.mark.parametrize(("seed", "length"), [("4", Length.STANDARD), ("6", Length.SHORT)])
def test_insisting_settles_for_a_lesser_sprint_but_not_a_trivial_one(seed, length):
    assert find_sprint(Variant.MILLIE, seed, length, seconds=math.inf) is None
    sprint = find_sprint(Variant.MILLIE, seed, length, seconds=math.inf, insist=True)
    assert moves_by_hand(started(Variant.MILLIE, seed, sprint.opening), sprint.line) >= 12


@pytest.mark.parametrize("insist", [False, True])
def test_it_finds_nothing_without_time(insist):
    seed = practice_sprints(Variant.MILLIE, Length.SHORT)[0].seed
    assert find_sprint(Variant.MILLIE, seed, Length.SHORT, seconds=0, insist=insist) is None


@pytest.mark.parametrize("strength", Strength)
def test_a_bot_in_a_sprint_has_auto_play_on_and_takes_time_over_every_other_move(strength):
    sprint = practice_sprints(Variant.MISS_MILLIGAN, Length.STANDARD, Grade.EASY)[0]
    game, before = played(sprint), 0
    for ms, turn in run_of(sprint, strength, rng_seed=1):
        game.replay(turn)
        assert safe_move(game.position) is None
        assert ms - before > 800
        before = ms
    assert game.won


def test_a_bot_sends_up_the_safe_card_that_a_hosts_opening_left_waiting():
    sprint = practice_sprints(Variant.MILLIE, Length.SHORT)[0]
    game = played(sprint, sprint.line[:-3])
    [(ms, turn)] = bot_run(
        sprint.variant, game.deck, Strength.REGULAR, rng_seed=1, position=game.position
    )
    game.replay(turn)
    assert game.won
    assert ms > 0


def test_even_a_beginner_makes_a_first_move_in_a_hard_sprint():
    for sprint in practice_sprints(Variant.MISS_MILLIGAN, Length.STANDARD, Grade.HARD):
        assert all(run_of(sprint, Strength.BEGINNER, rng_seed) for rng_seed in range(12))


def test_other_novices_than_the_graders_clear_easy_sprints_and_seldom_hard_ones():
    def cleared(grade):
        games = [played(sprint) for kind in KINDS for sprint in practice_sprints(*kind, grade)]
        for number, game in enumerate(games):
            Novice(game, Random(number)).play()
        return fmean(game.won for game in games)

    assert cleared(Grade.EASY) >= 0.85
    assert cleared(Grade.HARD) <= 0.6
