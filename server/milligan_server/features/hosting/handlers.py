"""Each handler is guard clauses, then the change, then the answer."""

from collections.abc import Callable
from typing import Final

from msgspec.structs import replace

from milligan_protocol import messages, requests
from milligan_protocol.vocabulary import ErrorCode, Grade, RoomKind, Variant
from milligan_server.features.bots import pay_for_new_runs
from milligan_server.features.challenges import Challenges
from milligan_server.features.deals import Dealer
from milligan_server.features.hosting.retries import Retries, check_retry
from milligan_server.features.hosting.settings import amended, carried_over, course_asked
from milligan_server.live.peer import Budget
from milligan_server.live.rooms import Rooms, new_code
from milligan_server.live.session import Session
from milligan_server.room import lifecycle, permits, seating
from milligan_server.room.costs import cost
from milligan_server.room.formats import Course
from milligan_server.room.ghosts import Ghost, with_ghosts
from milligan_server.room.kinds import KINDS
from milligan_server.room.model import Actor, Origin, Race, Room, Settings, State
from milligan_server.room.refusal import Refusal
from milligan_server.store.clock import Clock
from milligan_server.store.keys import new_race_id
from milligan_server.store.ranking import Among
from milligan_server.store.receipts import Receipt

_COSTLY: Final[dict[str, Callable[[State, Actor], Room]]] = {
    "start": lifecycle.start,
    "end": lifecycle.end,
    "end_night": lifecycle.end_night,
    "resign": lifecycle.resign,
}


class Hosting:
    """The requests that need a deal."""

    def __init__(
        self,
        rooms: Rooms,
        clock: Clock,
        dealer: Dealer,
        retries: Retries,
        challenges: Challenges,
        among: Among,
        *,
        public_play: bool,
    ) -> None:
        self._public_play = public_play
        self._rooms = rooms
        self._clock = clock
        self._dealer = dealer
        self._retries = retries
        self._challenges = challenges
        self._among = among

    async def create(self, session: Session, request: requests.Create) -> None:
        self._check_listing(request)
        check_retry(request)
        await self._among(request.club, session.me.player)
        kind, ghosts = RoomKind(request.kind or RoomKind.RACE), list[Ghost]()
        if request.retry is not None:
            session.peer.spend(Budget.NEW_DEALS)
            deal = await self._retries.deal(session, request.retry, request.at or 0)
            kind, deal = RoomKind.PRACTICE, await self._dealer.known.with_proof(session.peer, deal)
            settings = replace(amended(Settings.standard(deal.course), request), length=deal.length)
        elif request.challenge is None:
            course = course_asked(request, Course(Variant.MISS_MILLIGAN))
            settings = amended(Settings.standard(course), request)
            deal = await self._dealer.deal(
                session, KINDS[kind], course, settings.grade, request.seed, request.opening
            )
        else:
            session.peer.spend(Budget.NEW_DEALS)
            challenge, ghosts = await self._challenges.prepare(session.peer, request.challenge)
            deal = challenge.deal
            settings = replace(
                amended(Settings.standard(deal.course), request),
                undo=challenge.undo,
                time_limit=challenge.time_limit,
                length=deal.length,
            )

        roster, receipt, now = await session.introduce(), session.receipt, self._clock.now()
        code = receipt.code if receipt else new_code()
        while True:
            race = Race(new_race_id(code), deal, origin=Origin(challenge=request.challenge))
            room = seating.open_room(code, kind, roster, settings, race, now)
            room = with_ghosts(replace(room, club=request.club), ghosts)
            if await self._rooms.open(room, receipt=receipt):
                break
            code = new_code()
        await session.enter(request, code)
        if request.retry is not None:
            await self._retries.give_up(session.me.player, request.retry)

    async def configure(self, session: Session, request: requests.Configure) -> None:
        room = await session.require(permits.CONFIGURE)
        self._check_listing(request)
        old, wanted = room.race.deal.course, amended(room.settings, request)
        course = course_asked(request, old._replace(length=room.settings.length))

        race = None
        given = request.seed is not None or request.opening is not None
        if given or course != old or wanted.grade != room.settings.grade:
            seed, opening = request.seed or None, request.opening
            race = await self._new_race(session, room, course, wanted.grade, seed, opening)

        def transition(state: State, me: Actor) -> Room:
            settings = state.room.settings
            if race:
                settings = carried_over(settings, state.room.race.deal.course, course)
            return lifecycle.configure(state, me, amended(settings, request), race)

        await session.change_room(transition)
        session.confirm(request)

    async def rematch(self, session: Session, request: requests.Rematch) -> None:
        room = await session.require(permits.REMATCH)
        race = await self._new_race(session, room, room.race.deal.course, room.settings.grade)
        await session.change_room(lambda state, me: lifecycle.rematch(state, me, race))
        session.confirm(request)

    def _check_listing(self, request: requests.Create | requests.Configure) -> None:
        if request.listed and not self._public_play:
            raise Refusal(
                ErrorCode.FORBIDDEN, "This server lists no rooms; share the link instead."
            )

    async def _new_race(
        self,
        session: Session,
        room: Room,
        course: Course,
        grade: Grade | None,
        seed: str | None = None,
        opening: str | None = None,
    ) -> Race:
        pay_for_new_runs(session.peer, room)
        deal = await self._dealer.deal(session, KINDS[room.kind], course, grade, seed, opening)
        return Race(new_race_id(room.code), deal)


async def enter_again(session: Session, request: requests.Request, receipt: Receipt) -> None:
    await session.enter(request, receipt.code)


async def remove(session: Session, request: requests.Remove) -> None:
    await session.change_room(lambda state, me: seating.remove(state, me, request.player))
    session.confirm(request)


async def readmit(session: Session, request: requests.Readmit) -> None:
    await session.change_room(lambda state, me: seating.readmit(state, me, request.player))
    session.confirm(request)


async def hand_over(session: Session, request: requests.HandOver) -> None:
    await session.change_room(lambda state, me: seating.hand_over(state, me, request.player))
    session.confirm(request)


async def start(session: Session, request: requests.Start) -> None:
    room = session.require_member().state().room
    rounds = 1
    if (
        not room.series.is_night and room.settings.rounds
    ):  # The later rounds have nobody to pay for them.
        rounds = room.settings.rounds
        session.peer.spend(Budget.NEW_DEALS, rounds)

    def transition(state: State, me: Actor) -> Room:
        started = lifecycle.start(state, me)
        session.peer.check(Budget.RUNS, rounds * _further_runs(started))
        return started

    session.peer.charge(Budget.RUNS, rounds * _further_runs(await session.change_room(transition)))
    session.confirm(request)


def _further_runs(room: Room) -> int:
    """The people's runs in a race, but for the one that was paid for with its deal."""
    return max(len(room.race.live_racers) - 1, 0)


async def end(session: Session, request: requests.End) -> None:
    await session.change_room(lambda state, me: lifecycle.end(state, me, request.race))
    session.confirm(request)


async def tell_cost(session: Session, request: requests.GetCost) -> None:
    member = session.require_member()
    state, me = await member.fresh_state(), member.actor
    if request.of == "remove":
        after = seating.remove(state, me, request.player)
    else:
        after = _COSTLY[request.of](state, me)
    session.answer(request, messages.Cost(cost(state, after, me.player)))
