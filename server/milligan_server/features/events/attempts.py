"""A player's one attempt at an event.

An attempt is claimed first, and its room is then opened from the claim. Both steps are safe to
repeat, so neither a crash nor a second connection can win a player another look at the deal.
"""

from collections.abc import Awaitable, Callable, Mapping
from typing import Protocol

from msgspec import Struct

from milligan_protocol import requests
from milligan_protocol.vocabulary import ErrorCode, Phase, RoomKind
from milligan_server.features.records import RaceFiles
from milligan_server.live.finishing import Finishing
from milligan_server.live.peer import Budget
from milligan_server.live.rooms import Rooms
from milligan_server.live.session import Session
from milligan_server.room import lifecycle, seating
from milligan_server.room.ghosts import with_ghosts
from milligan_server.room.model import Deal, Origin, Race, Settings
from milligan_server.room.refusal import Refusal
from milligan_server.store.clock import Clock
from milligan_server.store.keys import new_race_id


class SealedDeal(Struct, frozen=True):
    deal: Deal
    reveals_at: int


class Claim(Struct, frozen=True):
    """Enough to open the attempt's room again, should the first try not have got that far."""

    code: str
    race: str
    starts_at: int


class Event(Protocol):
    """One event, as one player who may enter it finds it."""

    @property
    def kind(self) -> RoomKind: ...
    @property
    def origin(self) -> Origin: ...
    @property
    def time_limit(self) -> int: ...

    async def claim(self) -> Claim | None:
        """The player's, if it may still be running. Refuses if they have played, or cannot now."""

    async def deal(self) -> SealedDeal:
        """The same for everybody, whoever asks first."""

    async def admit(self, offer: Claim) -> Claim:
        """Store a claim unless the player has one, and return theirs. Refuses a late one."""

    async def ghosts(self) -> Mapping[str, str]:
        """The players to race against, each with the race that holds their run."""


class Attempts:
    def __init__(self, rooms: Rooms, finishing: Finishing, clock: Clock, files: RaceFiles) -> None:
        self.finders: dict[str, Callable[[str, str], Awaitable[Event]]] = {}
        """By the word that begins an event's id. Each is given the rest, and the player."""
        self._rooms = rooms
        self._finishing = finishing
        self._clock = clock
        self._files = files

    async def attempt(self, session: Session, request: requests.MakeAttempt) -> None:
        kind, _, rest = request.event.partition(":")
        if kind not in self.finders:
            raise Refusal(ErrorCode.FORBIDDEN, "There is no such event, or it is not open to you.")
        await self.enter(await self.finders[kind](rest, session.me.player), session, request)

    async def enter(self, event: Event, session: Session, request: requests.Request) -> None:
        """Begin the player's attempt, or resume it."""
        if (claim := await event.claim()) is None:
            session.peer.spend(Budget.NEW_DEALS)
            await session.introduce()
            await event.deal()  # Before the clock starts, since it may take seconds.
            code, now = await self._rooms.vacancy()
            claim = await event.admit(Claim(code, new_race_id(code), now))
        if await self.is_over(claim, event.time_limit):
            raise already_played()
        if await self._rooms.load(claim.code) is None:
            await self._open_room(event, claim, session)
        await session.enter(request, claim.code)

    async def is_over(self, claim: Claim, time_limit: int) -> bool:
        """If it is, its result has reached its table."""
        state = await self._rooms.tick(claim.code)
        if state and state.room.race.id == claim.race:
            over = state.room.race.phase is Phase.FINISHED
        else:  # Its room has been closed, or was never opened.
            out_of_time = self._clock.now() >= claim.starts_at + 1000 * time_limit
            over = out_of_time or await self._files.kept(claim.race) is not None
        if over:
            await self._finishing.wait_for(claim.race)
        return over

    async def _open_room(self, event: Event, claim: Claim, session: Session) -> None:
        sealed = await event.deal()
        race = Race(claim.race, sealed.deal, origin=event.origin, reveals_at=sealed.reveals_at)
        settings = Settings(
            event.time_limit, countdown=0, spectate=False, length=sealed.deal.length
        )
        roster, now = await session.introduce(), max(self._clock.now(), claim.starts_at)
        room = seating.open_room(claim.code, event.kind, roster, settings, race, now)
        room = with_ghosts(room, await self._files.ghosts(sealed.deal, await event.ghosts()))
        await self._rooms.open(lifecycle.line_up(room, room.seats, claim.starts_at))


def already_played() -> Refusal:
    return Refusal(ErrorCode.ALREADY_PLAYED, "You have had your one attempt at that deal.")
