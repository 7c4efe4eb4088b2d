"""Leagues and cups as pure values, under any order of play, absence and time."""

import contextlib
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from milligan_protocol.vocabulary import ContestKind, EventState, Length, RaceFormat, Variant
from milligan_server.features.clubs import contests, cup, league, windows
from milligan_server.features.clubs.model import Club, Contest, Entry, Member, Notice, Rules, Scene
from milligan_server.room.refusal import Refusal

WINDOW = 100
ID = "0" * 16

some = st.integers(0, 40)
steps = st.lists(
    st.tuples(st.just("play"), some, some, st.integers(0, 2))
    | st.tuples(st.sampled_from(["wait", "be_away"]), st.sampled_from([1, 30, 60, 250]))
    | st.tuples(st.just("void"), some, some)
    | st.tuples(st.just("leave"), some),
    max_size=30,
)


class Season:
    def __init__(self, kind, size):
        self.players = [f"{number:024x}" for number in range(size)]
        rules = Rules(
            kind=kind,
            variant=Variant.MILLIE,
            format=RaceFormat.SPRINT,
            length=Length.STANDARD,
            time_limit=10,
            time_zone="UTC",
            window=WINDOW,
            every=WINDOW,
            rounds=4 * (kind is ContestKind.LEAGUE),
        )
        contest = Contest(
            id=f"{ID}-{ID}",
            name="",
            season=1,
            rules=rules,
            seeds=tuple(self.players) * (kind is ContestKind.CUP),
            events=windows.league_rounds(rules, 0),
        )
        club = Club(id=ID, name="", secret="", members=dict.fromkeys(self.players, Member(0)))
        self.scene = Scene(contest, club, frozenset(), 0)
        self.commit(contest)

    def commit(self, contest):
        before = self.scene.contest.events
        self.scene = self.scene.holding(contests.advance(self.scene.holding(contest)))
        for old, new in zip(before, self.scene.contest.events, strict=False):
            assert new.over >= old.over
            assert new.entries.keys() >= old.entries.keys()

    def attempt(self, transition, *arguments):
        with contextlib.suppress(Refusal):
            self.commit(transition(self.scene, *arguments))

    def pick(self, event, player):
        return event % len(self.scene.contest.events), self.players[player % len(self.players)]

    def play(self, event, player, score):
        number, player = self.pick(event, player)
        self.attempt(contests.enter, number, player, Entry("", player, self.scene.now))
        self.attempt(contests.with_result, number, player, (score, 0))

    def void(self, event, player):
        self.attempt(contests.void, *self.pick(event, player), True)

    def leave(self, player):
        members = dict(self.scene.club.members)
        members.pop(self.pick(0, player)[1], None)
        self.scene = replace(self.scene, club=replace(self.scene.club, members=members))
        self.commit(self.scene.contest)

    def wait(self, seconds):
        """Looking only when it is due, as a server does."""
        until = self.scene.now + 1000 * seconds
        while self.scene.now < until:
            self.scene = replace(self.scene, now=min(contests.due_at(self.scene) or until, until))
            self.commit(self.scene.contest)

    def be_away(self, seconds):
        before, gone_at = self.scene.contest.events, self.scene.now
        self.scene = replace(self.scene, now=gone_at + 1000 * seconds)
        self.commit(
            windows.with_time_given_back(self.scene.contest, 1000 * seconds, self.scene.now)
        )
        for old, new in zip(before, self.scene.contest.events, strict=False):
            if new.over and not old.over and len(self.scene.invited(new)) > 1:
                assert 2 * (new.closes_at - max(new.opens_at, gone_at)) <= 1000 * WINDOW

    def run(self, steps):
        for name, *arguments in steps:
            getattr(self, name)(*arguments)
        self.wait(20 * WINDOW)
        contest = self.scene.contest
        assert contest.over
        assert {event.state(self.scene.now) for event in contest.events} == {EventState.OVER}
        results = (each.events for each in contest.errands if each.notice is Notice.RESULT)
        assert sorted(sum(results, ())) == [*range(len(contest.events))]
        return contest


@settings(max_examples=150)
@given(st.integers(2, 13), steps)
def test_a_cup_always_ends_with_one_champion_after_one_tie_for_each_loser(size, steps):
    season = Season(ContestKind.CUP, size)
    contest = season.run(steps)
    losers = [who for tie in contest.events for who in tie.entrants if who != tie.winner]
    assert sorted([*losers, cup.champion(contest)]) == season.players


@given(st.integers(2, 40))
def test_byes_go_to_the_top_seeds_and_the_best_two_meet_only_in_the_final(size):
    season = Season(ContestKind.CUP, size)
    first_round = cup.bracket(season.scene.contest)[0]
    byes = sorted(each.winner for each in first_round if each.winner)
    assert byes == season.players[: 2 * len(first_round) - size]
    assert list(season.run([]).events[-1].entrants) == season.players[:2]


@settings(max_examples=150)
@given(st.integers(2, 5), steps)
def test_a_league_ends_with_its_rounds_in_order_and_a_table_that_is_their_sum(size, steps):
    season = Season(ContestKind.LEAGUE, size)
    events = season.run(steps).events
    assert all(one.opens_at + 1000 * WINDOW <= other.opens_at for one, other in pairwise(events))
    for row in league.standings(season.scene):
        scores = [{p: e.score for p, e in event.entries.items() if not e.void} for event in events]
        points = [
            1 + sum(other < each[row.player] for other in each.values())
            for each in scores
            if row.player in each
        ]
        assert row.totals[-1] == sum(points)
