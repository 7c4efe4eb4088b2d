"""Each check of the chaos run's audit can fail."""

import random
from types import SimpleNamespace

import pytest

from milligan_protocol.racefile import FiledRun
from milligan_protocol.vocabulary import SeedSource, Variant
from milligan_server.room.model import Deal
from tests.faults.audit import judge_ratings, judge_stats, judge_table
from tests.faults.ledger import Count, Plan, Run, Verdict

FOX = SimpleNamespace(id="fox", name="Fox")


def entry(player="fox", place=1, moves=()):
    return FiledRun(
        id=player,
        name=player,
        kind="human",
        status="resigned",
        place=place,
        score=0,
        ms=0,
        moves=list(moves),
    )


def race_file(race, **places):
    players = [entry(player, place) for player, place in places.items()]
    return SimpleNamespace(
        race=race,
        kind="race",
        round=1,
        variant="millie",
        length=None,
        opening=None,
        seed_source="server",
        players=players,
    )


@pytest.mark.parametrize(
    ("stored", "lost", "doubled"),
    [("d d d", 0, 0), ("d d", 1, 0), ("d d d d", 0, 1), ("d 12 d", 1, 1)],
)
def test_moves_that_are_missing_or_extra_are_counted(stored, lost, doubled):
    deal = Deal(Variant.MILLIE, "1", SeedSource.HOST)
    run = Run(Plan(deal, random.Random(0), ["d"] * 3), sent=3)
    run.acks = {(seq, step.played) for seq, step in enumerate(run.plan.after(0, 3), start=1)}
    verdict = Verdict()
    verdict.judge("Fox", run, entry(moves=((0, played) for played in stored.split())))
    assert (verdict.acknowledged, verdict.lost, verdict.doubled) == (3, lost, doubled)
    assert verdict.clean == (stored == "d d d")


@pytest.mark.parametrize(
    ("games", "wins", "missed", "doubled"), [(2, 0, 0, 0), (1, 0, 1, 0), (3, 0, 0, 1), (2, 1, 1, 1)]
)
def test_results_that_are_missing_or_extra_are_counted(games, wins, missed, doubled):
    row = SimpleNamespace(variant="millie", games=games, wins=wins)
    stats, verdict = SimpleNamespace(variants=[row], sprints=[], recent=[]), Verdict()
    judge_stats(verdict, FOX, [race_file("a", fox=1), race_file("b", fox=1)], stats)
    assert verdict.results == Count(2, missed, doubled)
    assert verdict.clean == (not missed + doubled)


def verdict_on_ratings(due, counted, *, rating_error=0, wins_error=0):
    """Fox has beaten Owl in the races `due`, and gained a point for each of those `counted`."""
    steps = [
        SimpleNamespace(race=race, rating=1500 + number, change=1)
        for number, race in enumerate(counted, start=1)
    ]
    history = SimpleNamespace(
        format="classic",
        me=SimpleNamespace(races=len(steps), rating=1500 + len(steps) + rating_error),
        races=steps[-100:],
        rivals=[SimpleNamespace(id="owl", wins=len(due) + wins_error, losses=0, draws=0)],
    )
    verdict = Verdict()
    judge_ratings(verdict, FOX, [race_file(race, fox=1, owl=2) for race in due], history)
    return verdict


@pytest.mark.parametrize("later", [0, 120])
@pytest.mark.parametrize(
    ("counted", "missed", "doubled"), [("ab", 0, 0), ("a", 1, 0), ("abb", 0, 1)]
)
def test_ratings_that_are_missing_or_extra_are_counted(counted, missed, doubled, later):
    verdict = verdict_on_ratings([*"ab", *range(later)], [*counted, *range(later)])
    assert verdict.ratings == Count(2 + later, missed, doubled)
    assert verdict.clean == (counted == "ab")


@pytest.mark.parametrize("error", ["rating_error", "wins_error"])
def test_a_rating_or_a_rivalry_that_is_not_its_races_is_a_problem(error):
    assert len(verdict_on_ratings("ab", "ab", **{error: 1}).problems) == 1


@pytest.mark.parametrize(
    ("owls_row", "right"),
    [
        ((2, 1, [1, None]), True),
        ((1, 1, [1, None]), False),
        ((2, 2, [1, None]), False),
        ((2, 1, [None, 1]), False),
    ],
)
def test_a_table_that_is_not_its_rounds_is_a_problem(owls_row, right):
    rounds = {1: race_file("a", fox=1, owl=2), 2: race_file("b", fox=1)}
    standings = [
        SimpleNamespace(id=player, place=place, points=points, rounds=each)
        for player, (place, points, each) in {"fox": (1, 3, [2, 1]), "owl": owls_row}.items()
    ]
    verdict = Verdict()
    judge_table(verdict, FOX, rounds, SimpleNamespace(rounds=2, standings=standings))
    assert verdict.clean == right
