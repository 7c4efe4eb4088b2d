"""The promises of `counting`, over races that are played out at random through the life cycle."""

import contextlib

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from milligan_protocol.vocabulary import Phase, PlayerKind, RoomKind, SeedSource, Status, Variant
from milligan_server.features.ratings.skill import Skill, rated
from milligan_server.room import deadlines, lifecycle, seating
from milligan_server.room.counting import Duel, judge, stakes
from milligan_server.room.model import Actor, Deal, Race, Settings, State, Visit
from milligan_server.room.refusal import Refusal
from milligan_server.room.runs import is_running, placings, tally

HOST, *GUESTS = PLAYERS = ("ann", "bob", "cat", "dan")

players, guests = st.sampled_from(PLAYERS), st.sampled_from(GUESTS)
scoring = st.tuples(st.just("score"), players, st.sampled_from([1, 2, 30, 60, 104]))
giving_up = st.tuples(st.sampled_from(["resign", "leave"]), guests)
play = st.lists(scoring | giving_up, max_size=8)
stop = st.just(("end",)) | st.tuples(st.just("remove"), guests)
examples = settings(max_examples=200)


class Table:
    def __init__(self, *steps, countdown=0, chosen=False):
        race = Race("race", Deal(Variant.MILLIE, "secret", SeedSource.SERVER, chosen=chosen))
        roster = dict.fromkeys(PLAYERS, PlayerKind.HUMAN)
        rules = Settings(600, countdown=countdown)
        self.state = State(
            seating.open_room("K7MQ4X", RoomKind.RACE, roster, rules, race, 0), {}, 0
        )
        self.actors = {p: Actor(p, p, PlayerKind.HUMAN, Visit(p, "a", 0)) for p in PLAYERS}
        for player in PLAYERS:
            self.act(seating.join, player)
        self.act(lifecycle.start, HOST)
        self.do(*steps)

    def do(self, *steps):
        for name, *arguments in steps:
            self.wait(1)
            getattr(self, name)(*arguments)
        return self

    def act(self, transition, player, *arguments):
        with contextlib.suppress(Refusal):
            self.state = self.state.holding(transition(self.state, self.actors[player], *arguments))
        self.wait(0)

    def wait(self, seconds):
        self.state = replace(self.state, now=self.state.now + 1000 * seconds)
        while (room := deadlines.advance(self.state)) != self.state.room:
            self.state = self.state.holding(room)

    def score(self, player, count):
        head, ms = self.state.head(player), self.state.now - self.state.room.race.starts_at
        if is_running(self.state, player) and count > head.score:
            head = replace(head, seq=head.seq + 1, score=count, score_ms=ms, moved_ms=ms)
            self.state = replace(self.state, heads=self.state.heads | {player: head})

    def resign(self, player):
        self.act(lifecycle.resign, player)

    def leave(self, player):
        self.act(seating.leave, player)

    def disconnect(self, player):
        self.act(seating.disconnect, player)

    def end(self):
        self.act(lifecycle.end, HOST)

    def remove(self, player):
        self.act(seating.remove, HOST, player)

    def become_a_bot(self, player):
        self.actors[player] = replace(self.actors[player], kind=PlayerKind.BOT)
        self.act(seating.join, player)

    def hint(self, player):
        self.act(lifecycle.mark_hinted, player)

    def marks(self):
        return {player: tally(self.state, player).mark for player in PLAYERS}

    def running(self):
        return {player for player in PLAYERS if is_running(self.state, player)}

    def cleared(self):
        return {p for p in PLAYERS if tally(self.state, p).status is Status.WON}

    def counts(self, **facts):
        self.wait(600)
        assert self.state.room.race.phase is Phase.FINISHED
        return judge(self.state.room, **facts)

    def changes(self):
        counts = self.counts()
        best_first = {each.player: counts[each.player] for each in placings(self.state.room.race)}
        after = rated(dict.fromkeys(PLAYERS, Skill()), best_first, race="race", at=0)
        return {player: after.get(player, Skill()).rating - Skill().rating for player in PLAYERS}


def stopped_by(table, stop):
    return table.running() - {HOST} if stop == ("end",) else table.running() & {stop[1]}


@examples
@given(play, stop, play)
def test_nobody_gains_by_stopping_a_race(before, stop, after):
    table = Table(*before)
    marks, cut, had_cleared = table.marks(), stopped_by(table, stop), HOST in table.cleared()
    counts = table.do(stop, *after).counts()[HOST]
    if cut and not had_cleared:
        assert counts.points <= len(PLAYERS) - len(cut)
        assert (counts.came_first, counts.first_in_series) == (False, False)
        assert Duel.WON not in {counts.rated_duels.get(player) for player in cut}
        if any(marks[player] <= marks[HOST] for player in cut):
            assert table.changes()[HOST] <= 0


@examples
@given(play, stop, play)
def test_a_run_that_was_cut_short_loses_only_to_those_who_had_cleared(before, stop, after):
    table = Table(*before)
    cut, cleared = stopped_by(table, stop), table.cleared()
    counts = table.do(stop, *after).counts()
    for player in cut:
        assert {who for who, duel in counts[player].rated_duels.items() if duel < 0} == cleared
        assert counts[player].game == counts[player].ends_streak == bool(cleared)
        assert cleared or table.changes()[player] >= 0


@examples
@given(play, stop, play)
def test_a_host_who_stops_a_rival_that_is_ahead_has_lost_to_them(before, stop, after):
    table = Table(*before)
    marks = table.marks()
    ahead = {player for player in stopped_by(table, stop) if marks[player] > marks[HOST]}
    duels = table.do(stop, *after).counts()[HOST].rated_duels
    assert all(duels[player] is Duel.LOST for player in ahead)


@examples
@given(play, guests, st.sampled_from(["leave", "disconnect", "become_a_bot"]))
def test_no_way_out_costs_less_than_resigning(before, player, way_out):
    honest = Table(*before, ("resign", player)).counts()[player]
    other = Table(*before, (way_out, player)).counts()[player]
    losses = {who for who, duel in honest.rated_duels.items() if duel is Duel.LOST}
    assert all(other.rated_duels[rival] is Duel.LOST for rival in losses)
    assert (other.game, other.ends_streak) == (honest.game, honest.ends_streak)
    assert other.points <= honest.points


@examples
@given(play, stop | st.tuples(st.just("become_a_bot"), guests), play)
def test_a_duel_is_the_same_from_both_sides(before, upset, after):
    counts = Table(*before, upset, *after).counts()
    for player, own in counts.items():
        assert all(
            counts[who].rated_duels[player] == -duel for who, duel in own.rated_duels.items()
        )


@examples
@given(st.sampled_from(["resign", "leave", "remove", "disconnect"]), guests, play)
def test_a_race_that_you_never_saw_is_not_yours(way_out, player, after):
    table = Table((way_out, player), countdown=5)
    table.wait(5)
    counts = table.do(*(step for step in after if step[1] != player)).counts()
    assert counts.keys() == set(PLAYERS) - {player}


def test_a_race_that_is_ended_in_its_countdown_is_called_off():
    table = Table(("end",), countdown=5)
    room = table.state.room
    assert (room.race.called_off, room.series.played, table.counts()) == (True, 0, {})


def test_somebody_who_was_offline_at_the_start_is_not_waited_for_but_can_still_race():
    def begun():
        table = Table(("disconnect", "dan"), countdown=5)
        table.wait(5)
        return table

    table = begun().do(*(("resign", player) for player in PLAYERS[:3]))
    assert table.state.room.race.phase is Phase.FINISHED
    table = begun()
    table.act(seating.join, "dan")
    assert table.do(("score", "dan", 104)).counts()["dan"].came_first


def test_records_come_from_fair_starts():
    win = ("score", "bob", 104)
    assert Table(win).counts()["bob"].sets_records
    unfair = [
        Table(win, chosen=True).counts(),
        Table(win).counts(seen_before={"bob"}),
        Table(("hint", "bob"), win).counts(),
        Table(("become_a_bot", "bob"), win).counts(),
    ]
    assert [(each["bob"].game, each["bob"].sets_records) for each in unfair] == [(True, False)] * 4
    assert Table(("hint", "bob")).counts()["bob"].ends_streak


@examples
@given(play)
def test_what_was_said_to_be_at_stake_is(steps):
    table = Table()
    assert stakes(table.state.room).rated
    assert all(len(each.rated_duels) == 3 for each in table.do(*steps).counts().values())
