"""A club's events as `events` sees them: attempts going in, results coming back, and deadlines."""

import re
from dataclasses import dataclass
from functools import partial
from typing import Final

from milligan_protocol.messages import RecentRace
from milligan_protocol.racefile import RaceFile
from milligan_protocol.vocabulary import PlayerKind, RoomKind
from milligan_server.features.clubs import contests, roster, wording
from milligan_server.features.clubs.model import Entry, Event, Scene, club_of
from milligan_server.features.clubs.referee import Referee
from milligan_server.features.events import Attempts, Claim, SealedDeal, already_played
from milligan_server.live.finishing import FinishedRace
from milligan_server.live.jobs import all_of
from milligan_server.room.counting import judge
from milligan_server.room.model import Origin
from milligan_server.room.refusal import Refusal
from milligan_server.room.runs import rank
from milligan_server.room.secrecy import SEALED
from milligan_server.store.bulk import for_each
from milligan_server.store.clock import Clock
from milligan_server.tasks import Tasks

_GHOSTS: Final = 7
_EVENT_ID: Final = re.compile(r"(?:club:)?([0-9a-f]{16}-[0-9a-f]{16})-([0-9]{1,4})")


def parse_event(event: str) -> tuple[str, int]:
    """Its contest and its number."""
    if (found := _EVENT_ID.fullmatch(event)) is None:
        raise roster.not_a_member()
    return found[1], int(found[2])


@dataclass(slots=True)
class ClubEvent:
    referee: Referee
    scene: Scene
    number: int
    player: str

    @property
    def kind(self) -> RoomKind:
        return RoomKind.EVENT

    @property
    def origin(self) -> Origin:
        contest = self.scene.contest
        title = f"{contest.name}: {wording.title(contest, self._event)}"
        return Origin(event=contest.event_id(self._event), contest=contest.id, title=title)

    @property
    def time_limit(self) -> int:
        return self.scene.contest.rules.time_limit

    @property
    def _event(self) -> Event:
        return contests.event_of(self.scene.contest, self.number)

    async def claim(self) -> Claim | None:
        if (entry := self._event.entries.get(self.player)) is None:
            contests.require_entry_open(self.scene, self._event, self.player)
            return None
        if entry.done:
            raise already_played()
        return Claim(entry.code, entry.race, entry.starts_at)

    async def deal(self) -> SealedDeal:
        if self._event.seed is None:
            self.scene = await self.referee.deal(self.scene, self.number)
        if self._event.deal is None:
            contests.require_entry_open(self.scene, self._event, self.player)
        assert self._event.deal is not None, "an open event keeps its deal"
        return SealedDeal(self._event.deal, SEALED)

    async def admit(self, offer: Claim) -> Claim:
        entry = Entry(offer.code, offer.race, offer.starts_at)
        enter = partial(contests.enter, number=self.number, player=self.player, entry=entry)
        self.scene = await self.referee.change(self.scene.contest.id, enter)
        return await self.claim() or offer

    async def ghosts(self) -> dict[str, str]:
        """In a tie, neither sees the other's."""
        event = self._event
        best = [] if event.entrants else rank(event.results(self.scene.banned))[:_GHOSTS]
        return {each.player: event.entries[each.player].race for each in best}


class Playing:
    def __init__(self, referee: Referee, attempts: Attempts, clock: Clock) -> None:
        self._referee = referee
        self._attempts = attempts
        self._clock = clock
        self._outage_seen = 0

    async def find(self, event: str, player: str) -> ClubEvent:
        contest, number = parse_event(event)
        await self._referee.stored.club_for(club_of(contest), player)
        return ClubEvent(self._referee, await self._referee.look(contest), number, player)

    async def take_result(self, finished: FinishedRace) -> None:
        race = finished.room.race
        if race.origin.contest is None or race.origin.event is None:
            return
        if not race.called_off:
            await self._referee.files.keep(finished)  # Now, since this result may unseal it.
        runs = (race.final[who] for who, counts in judge(finished.room).items() if counts.on_tables)
        result = next(((run.score, run.ms) for run in runs), None)
        try:
            await self._note(*parse_event(race.origin.event), race.id, result)
        except Refusal:  # The club has gone, so nobody can still play the deal.
            await self._referee.files.unseal(race.id)

    async def place_of(self, player: str, race: RecentRace) -> tuple[int, int] | None:
        if race.kind != RoomKind.EVENT or race.event is None:
            return None
        event = await self._referee.stored.event(*parse_event(race.event))
        if event is None or (event.entrants and not event.over):
            return None
        placings = rank(event.results(frozenset(await self._referee.profiles.banned())))
        return next(
            ((each.place, len(placings)) for each in placings if each.player == player), None
        )

    async def sweep_contests(self) -> None:
        stored, outage = self._referee.stored, self._referee.outages.last_ended
        if outage > self._outage_seen:
            await for_each(self._attend, await stored.scheduled())
            self._outage_seen = outage
        while due := await stored.claim_due(self._clock.now()):
            await all_of(map(self._attend, due))

    async def _attend(self, contest: str) -> None:
        async def attend() -> None:
            scene = await self._referee.look(contest, reschedule=True)
            for event in scene.contest.events:
                for player, ends_at in contests.running(scene.contest, event).items():
                    if ends_at <= scene.now:
                        await self._recover(scene, event, event.entries[player])

        await Tasks.guard(attend())

    async def _recover(self, scene: Scene, event: Event, entry: Entry) -> None:
        """An attempt whose room was never opened, or was lost in a restore, sends no result."""
        claim = Claim(entry.code, entry.race, entry.starts_at)
        if await self._attempts.is_over(claim, scene.contest.rules.time_limit):
            result = await self._referee.files.peek(entry.race, _result_in)
            await self._note(scene.contest.id, event.number, entry.race, result)

    async def _note(
        self, contest: str, number: int, race: str, result: tuple[int, int] | None
    ) -> None:
        with_result = partial(contests.with_result, number=number, race=race, result=result)
        await self._referee.change(contest, with_result)


def _result_in(file: RaceFile) -> tuple[int, int] | None:
    return next(((run.score, run.ms) for run in file.players if run.kind == PlayerKind.HUMAN), None)
