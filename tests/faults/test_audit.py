"""Each check of the chaos run's audit can fail."""

import random
from collections import defaultdict
from types import SimpleNamespace

import pytest

from milligan_protocol.racefile import FiledRun
from milligan_protocol.vocabulary import SeedSource, Variant
from milligan_server.room.model import Deal
from tests.faults.audit import (
    judge_clock,
    judge_ending,
    judge_ratings,
    judge_stats,
    judge_table,
    judge_withdrawal,
)
from tests.faults.contest_audit import (
    audit_contests,
    judge_closings,
    judge_cup,
    judge_event,
    judge_league,
)
from tests.faults.ledger import Count, Plan, Run, Verdict

FOX = SimpleNamespace(id="fox", name="Fox", ended=set())
UNCUT = defaultdict(set)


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
        seed="1",
        commitment="c",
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
    judge_stats(verdict, FOX, [race_file("a", fox=1), race_file("b", fox=1)], stats, UNCUT)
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
    judge_ratings(verdict, FOX, [race_file(race, fox=1, owl=2) for race in due], history, UNCUT)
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


def problems_of(judge, *arguments):
    judge(verdict := Verdict(), *arguments)
    return len(verdict.problems)


@pytest.mark.parametrize(("given", "problems"), [(0, 0), (7500, 0), (15_000, 1), (-3000, 1)])
def test_time_given_back_twice_or_taken_away_is_a_problem(given, problems):
    racer = SimpleNamespace(
        rooms={"a": SimpleNamespace(starts_at=0)}, heard_at={"a": [0, 1000, 8000, 9000]}
    )
    assert problems_of(judge_clock, [racer], SimpleNamespace(race="a", starts_at=given)) == problems


@pytest.mark.parametrize(("places", "problems"), [({"owl": 1}, 0), ({"owl": 1, "fox": 2}, 1)])
def test_ranking_one_who_left_in_the_countdown_is_a_problem(places, problems):
    racer = SimpleNamespace(id="fox", name="Fox", withdrew={"a"})
    assert problems_of(judge_withdrawal, racer, race_file("a", **places)) == problems


@pytest.mark.parametrize(("ended", "problems"), [({"a"}, 0), (set(), 1)])
def test_a_run_cut_short_by_nobody_is_a_problem(ended, problems):
    result = SimpleNamespace(standings=[SimpleNamespace(id="owl", stopped=True)])
    racer = SimpleNamespace(id="fox", ended=ended, results={"a": [result]})
    assert problems_of(judge_ending, [racer], race_file("a", fox=1, owl=2)) == problems


def test_a_loss_in_a_run_that_the_host_cut_short_is_counted_as_extra():
    row = SimpleNamespace(variant="millie", games=1, wins=0)
    stats, verdict = SimpleNamespace(variants=[row], sprints=[], recent=[]), Verdict()
    judge_stats(verdict, FOX, [race_file("a", owl=1, fox=2)], stats, {"a": {"fox"}})
    assert verdict.results == Count(0, 0, 1)


@pytest.mark.parametrize(("change", "problems"), [(0, 0), (9, 1)])
def test_a_host_who_gains_by_ending_a_race_is_a_problem(change, problems):
    """Fox has beaten Elk, who resigned, and has cut Owl short."""
    history = SimpleNamespace(
        format="classic",
        me=SimpleNamespace(races=1, rating=1500 + change),
        races=[SimpleNamespace(race="a", rating=1500 + change, change=change)],
        rivals=[SimpleNamespace(id="elk", wins=1, losses=0, draws=0)],
    )
    host = SimpleNamespace(id="fox", name="Fox", ended={"a"})
    files = [race_file("a", fox=1, owl=2, elk=3)]
    assert problems_of(judge_ratings, host, files, history, {"a": {"owl"}}) == problems


def event(**changes):
    fields = {"id": "e", "state": "over", "seed": "1", "commitment": "c", "closes_at": 5}
    return SimpleNamespace(**fields | changes)


@pytest.mark.parametrize(
    ("shown", "problems"),
    [
        ([event(state="open", seed=None), event(), event()], 0),
        ([event(state="open"), event()], 1),
        ([event(), event(state="open", seed=None)], 1),
        ([event(), event(closes_at=9)], 1),
    ],
)
def test_an_event_that_closes_twice_or_shows_its_seed_early_is_a_problem(shown, problems):
    views = [SimpleNamespace(events=[each]) for each in shown]
    assert problems_of(judge_closings, FOX, views) == problems


@pytest.mark.parametrize(
    ("races", "row", "seed", "problems"),
    [
        ("a", {}, "1", 0),
        ("ab", {}, "1", 1),
        ("a", {"score": 3}, "1", 1),
        ("a", {"place": None, "race": None}, "1", 1),
        ("a", {}, "2", 1),
    ],
)
def test_a_second_attempt_or_a_table_that_is_not_its_files_is_a_problem(races, row, seed, problems):
    row = SimpleNamespace(**{"id": "fox", "race": "a", "place": 1, "score": 0, "ms": 0} | row)
    table = SimpleNamespace(event=event(seed=seed), entries=[row])
    files = {race: race_file(race, fox=1) for race in races}
    assert problems_of(judge_event, table, {"fox": set(races)}, files) == problems


@pytest.mark.parametrize(("points", "problems"), [(2, 0), (4, 1)])
def test_a_league_that_counts_a_round_twice_is_a_problem(points, problems):
    standings = [
        SimpleNamespace(id="fox", place=1, points=points, rounds=[2]),
        SimpleNamespace(id="owl", place=2, points=1, rounds=[1]),
    ]
    league = SimpleNamespace(id="l", events=[event()], standings=standings)
    assert problems_of(judge_league, league, {"e": {"fox": 1, "owl": 2}}) == problems


@pytest.mark.parametrize(
    ("semi_final", "finalist", "champion", "problems"),
    [
        ({"elk": 1, "owl": 2}, "elk", "fox", 0),
        ({"elk": 1}, "elk", "fox", 0),
        ({"elk": 1, "owl": 1}, "elk", "fox", 1),
        ({"elk": 1}, "owl", "fox", 1),
        ({"elk": 1}, "elk", "elk", 1),
    ],
)
def test_a_bracket_that_is_not_its_ties_is_a_problem(semi_final, finalist, champion, problems):
    def tie(name, winner, *players):
        seeds = [who and 1 + ["fox", "owl", "elk"].index(who) for who in players]
        named = [who and SimpleNamespace(id=who) for who in players]
        return SimpleNamespace(event=name, winner=winner, players=named, seeds=seeds)

    stages = (
        [tie(None, "fox", "fox", None), tie("semi", "elk", "owl", "elk")],
        [tie("final", "fox", "fox", finalist)],
    )
    cup = SimpleNamespace(
        id="c",
        bracket=[SimpleNamespace(title="Round", ties=ties) for ties in stages],
        standings=[SimpleNamespace(id=champion, place=1)],
    )
    assert problems_of(judge_cup, cup, {"semi": semi_final}) == problems


def test_a_contest_that_never_ends_is_a_problem():
    cup = SimpleNamespace(id="c", kind="cup", over=False, events=[event()])
    racer = SimpleNamespace(contests={"c": [cup]}, rooms={})
    assert problems_of(audit_contests, [racer], {}, {}) == 1
