"""The room's life cycle under any order of events, as a state machine."""

import contextlib
import itertools

import msgspec
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule
from msgspec.structs import replace

from milligan_protocol.vocabulary import (
    Phase,
    PlayerKind,
    RoomKind,
    SeedSource,
    Status,
    Strength,
    Variant,
)
from milligan_server.room import deadlines, lifecycle, seating, views
from milligan_server.room.model import Actor, Deal, Profile, Race, Room, Settings, State, Visit
from milligan_server.room.refusal import Refusal
from milligan_server.room.runs import is_running, placings, rank, tally
from milligan_server.room.secrecy import revealed_seed

PLAYERS = ("fox", "owl", "elk")
PHASES = list(Phase)
players = st.sampled_from(PLAYERS)


class RoomMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.serial = itertools.count()
        self.actors = {}
        roster = {"fox": PlayerKind.HUMAN}
        room = seating.open_room("K7MQ4X", RoomKind.RACE, roster, Settings(600), self.new_race(), 0)
        self.state = State(room, {}, 0, dict.fromkeys(PLAYERS, Profile(name="Twin")))
        for player in PLAYERS:
            self.join(player, "a")

    def new_actor(self, player, now, process="a"):
        visit = Visit(f"visit-{next(self.serial)}", process, now)
        self.actors[player] = Actor(player, "Twin", PlayerKind.HUMAN, visit)
        return self.actors[player]

    def new_race(self):
        number = next(self.serial)
        return Race(f"race-{number}", Deal(Variant.MILLIE, f"secret-{number}", SeedSource.SERVER))

    def commit(self, room):
        old, new = self.state.room.race, room.race
        if new.id != old.id:
            assert (old.phase, new.phase) == (Phase.FINISHED, Phase.LOBBY)
            self.state = replace(self.state, room=room, heads={})
            return
        assert new.deal == old.deal
        assert PHASES.index(new.phase) >= PHASES.index(old.phase)
        may_join = old.expected if self.state.now < old.starts_at else ()
        for player in old.racers.keys() - new.racers.keys():
            assert old.phase is Phase.COUNTDOWN or old.racers[player].absent
            assert not self.state.head(player).seq
        assert old.phase is Phase.LOBBY or new.racers.keys() <= {*old.racers, *may_join}
        after = self.state.holding(room)
        for player in old.racers.keys() & new.racers.keys():
            before = tally(self.state, player)
            assert not before.ended or tally(after, player) == before
            # A run that this very commit closes could still take a move, so it is not ranked yet.
            assert before.ended or new.phase is not Phase.FINISHED
        self.state = after

    def settle(self, lapsed=frozenset()):
        for _ in range(10):
            room = deadlines.advance(self.state, lapsed)
            if room == self.state.room:
                return
            self.commit(room)
        raise AssertionError("the room never settles")

    def attempt(self, transition, player, *arguments):
        with contextlib.suppress(Refusal):
            self.commit(transition(self.state, self.actors[player], *arguments))
        self.settle()

    @rule(player=players, process=st.sampled_from("ab"))
    def join(self, player, process):
        old = self.actors.get(player)
        self.new_actor(player, self.state.now, process)
        self.attempt(seating.join, player)
        if old:
            with contextlib.suppress(Refusal):
                seating.set_ready(self.state, old, True)
                raise AssertionError("an older connection acted for the seat")

    @rule(player=players)
    def disconnect(self, player):
        running = is_running(self.state, player)
        self.attempt(seating.disconnect, player)
        assert is_running(self.state, player) == running

    @rule(process=st.sampled_from("ab"))
    def process_dies(self, process):
        self.settle({process})
        assert process not in self.state.room.processes()

    @rule(player=players, transition=st.sampled_from([lifecycle.resign, seating.leave]))
    def give_up(self, player, transition):
        self.attempt(transition, player)

    @rule()
    def start_or_rematch(self):
        self.attempt(lifecycle.rematch, self.state.room.host, self.new_race())
        self.attempt(lifecycle.start, self.state.room.host)

    @rule(player=players)
    def end(self, player):
        self.attempt(lifecycle.end, player)

    @rule(player=players, other=players)
    def remove(self, player, other):
        self.attempt(seating.remove, player, other)

    @rule(player=players, count=st.sampled_from([0, 1, 30, 104]))
    def move(self, player, count):
        state, race = self.state, self.state.room.race
        if (
            race.phase is Phase.RACING
            and is_running(state, player)
            and not race.racers[player].absent
        ):
            head, ms = state.head(player), state.now - race.starts_at
            head = replace(head, seq=head.seq + 1, foundation=count, moved_ms=ms)
            if count > head.score:
                head = replace(head, score=count, score_ms=ms)
            self.state = replace(state, heads=state.heads | {player: head})
            self.settle()

    @rule(seconds=st.sampled_from([1, 5, 30, 180, 600]))
    def wait(self, seconds):
        due_at, room = deadlines.due_at(self.state), self.state.room
        self.state = replace(self.state, now=self.state.now + 1000 * seconds)
        self.settle()
        if due_at is None or self.state.now < due_at:
            assert self.state.room == room, "something happened before the room was due"

    @invariant()
    def the_next_deadline_is_ahead(self):
        due_at = deadlines.due_at(self.state)
        assert due_at is None or due_at > self.state.now
        assert due_at is not None or deadlines.expires_at(self.state.room, 1000) is not None

    @invariant()
    def the_host_has_a_seat(self):
        room = self.state.room
        assert not room.seats or room.host in room.seats

    @invariant()
    def the_seed_shows_only_when_the_race_is_over(self):
        race = self.state.room.race
        shown = race.deal.seed in repr(views.room(self.state))
        assert shown == (race.phase is Phase.FINISHED) == bool(revealed_seed(self.state))

    @invariant()
    def a_finished_race_ranks_every_racer(self):
        race = self.state.room.race
        if race.phase is Phase.FINISHED:
            assert {placing.player for placing in placings(race)} == race.racers.keys()
            assert all(
                run.ended and run.status is not Status.PLAYING for run in race.final.values()
            )

    @invariant()
    def equal_names_are_told_apart(self):
        labels = [player.label for player in views.room(self.state).players]
        assert len(set(labels)) == len(labels)

    @invariant()
    def a_label_lasts_as_long_as_the_room(self):
        assert list(views.room(self.state).labels.values()) == ["Twin", "Twin #2", "Twin #3"]

    @invariant()
    def the_room_survives_storage(self):
        room = self.state.room
        assert msgspec.msgpack.decode(msgspec.msgpack.encode(room), type=Room) == room


TestRoomMachine = RoomMachine.TestCase
TestRoomMachine.settings = settings(max_examples=150, stateful_step_count=40)


def test_equal_results_share_a_place():
    results = {"slow": (30, 900), "tied": (30, 500), "also": (30, 500), "best": (31, 999)}
    assert [(p.player, p.place) for p in rank(results)] == [
        ("best", 1),
        ("tied", 2),
        ("also", 2),
        ("slow", 4),
    ]


def test_a_bot_in_a_deserted_lobby_is_not_worked_on_until_somebody_is_back():
    machine = RoomMachine()
    machine.attempt(seating.add_bot, "fox", "bot-1", Strength.EXPERT)
    for player in PLAYERS:
        assert lifecycle.unrecorded_bots(machine.state.room)
        machine.disconnect(player)
    assert not lifecycle.unrecorded_bots(machine.state.room)
    assert deadlines.due_at(machine.state) is None
    machine.join("fox", "a")
    assert lifecycle.unrecorded_bots(machine.state.room)
