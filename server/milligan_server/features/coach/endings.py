"""Judging the positions of runs whose stock is empty, well away from the path of a move.

A race asks only whether one more card can go up. Coached practice asks whether all can.
Each run has at most one place in each queue, and both are first come, first served, so no player
can take more than a turn. Most positions are settled by the quick look.
"""

from collections.abc import Callable
from itertools import islice
from typing import Final

from msgspec import Struct

from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_protocol.vocabulary import Status
from milligan_server.engine import Position
from milligan_server.live.channel import Channel
from milligan_server.live.replay import LiveRun
from milligan_server.live.rooms import Rooms
from milligan_server.room import lifecycle
from milligan_server.room.kinds import is_coached
from milligan_server.room.runs import tally
from milligan_server.solver import DEEP_CAP
from milligan_server.store.clock import Clock
from milligan_server.store.database import Unavailable
from milligan_server.tasks import Tasks
from milligan_server.workers.jobs import judge_all
from milligan_server.workers.pool import Worker

_QUICK_CAP: Final = 200
_QUICK_BATCH: Final = 512

_RunId = tuple[str, str]
"""A race and a player. Not the `LiveRun`, of which every `join` makes another."""


class Case(Struct, frozen=True):
    channel: Channel
    run: LiveRun
    seq: int
    chain: int
    position: Position
    goal: int


class Endings:
    def __init__(
        self, rooms: Rooms, clock: Clock, tasks: Tasks, *, on_lost: Callable[[Case], None]
    ) -> None:
        self._on_lost = on_lost
        self._rooms = rooms
        self._clock = clock
        self._tasks = tasks
        self.quick_worker = Worker()
        self.deep_worker = Worker()
        self._suspects: dict[_RunId, tuple[Channel, LiveRun]] = {}
        self._undecided: dict[_RunId, Case] = {}

    def suspect(self, channel: Channel, run: LiveRun) -> None:
        if not run.game.position.rows_left:
            self._suspects[run.race, run.player] = channel, run

    async def look_quickly(self) -> None:
        suspects = list(islice(self._suspects, _QUICK_BATCH))
        cases = [_case(*self._suspects.pop(run_id)) for run_id in suspects]
        cases = [case for case in cases if self._worth_judging(case)]
        for case in await self._judge(self.quick_worker, cases, _QUICK_CAP):
            self._undecided[case.run.race, case.run.player] = case

    async def look_deeply(self) -> None:
        while self._undecided and not self._tasks.stopping:
            case = self._undecided.pop(next(iter(self._undecided)))
            if self._worth_judging(case):
                await self._judge(self.deep_worker, [case], DEEP_CAP)

    def _worth_judging(self, case: Case) -> bool:
        run, position = case.run, case.position
        # A newer move makes the run a suspect again when it lands.
        if not run.trusted or not run.stored_seq == run.seq == case.seq or position.rows_left:
            return False
        if case.goal == CARDS_IN_PLAY:
            return self._status(case) is not None
        if any(pile and position.foundation_for(pile[-1]) is not None for pile in position.piles):
            return False
        return self._status(case) is Status.PLAYING

    def _status(self, case: Case) -> Status | None:
        """None once the run has ended."""
        state = case.channel.state(self._clock.now())
        run = tally(state, case.run.player) if state else None
        return None if run is None or run.ended else run.status

    async def _judge(self, worker: Worker, cases: list[Case], cap: int) -> list[Case]:
        """Report the lost, and return the undecided."""
        if not cases:
            return []
        questions = [(case.run.variant, case.position, case.goal) for case in cases]
        verdicts = list(zip(cases, await worker.run(judge_all, questions, cap), strict=True))
        for case, verdict in verdicts:
            dead = verdict.reach == case.position.foundation_count
            if dead and self._status(case) is Status.PLAYING:
                self._tasks.spawn(self._report_dead_end(case))
            if verdict.lost and case.goal == CARDS_IN_PLAY:
                self._on_lost(case)
        return [case for case, verdict in verdicts if not verdict.lost and verdict.line is None]

    async def _report_dead_end(self, case: Case) -> None:
        run = case.run
        try:
            await self._rooms.change(
                case.channel.code,
                lambda state: lifecycle.mark_dead(
                    state, run.race, run.player, case.seq, case.chain
                ),
            )
        except Unavailable:
            self._suspects.setdefault((run.race, run.player), (case.channel, run))


def _case(channel: Channel, run: LiveRun) -> Case:
    position, coached = run.game.position, channel.room and is_coached(channel.room)
    goal = CARDS_IN_PLAY if coached else position.foundation_count + 1
    return Case(channel, run, run.seq, run.chain, position, goal)
