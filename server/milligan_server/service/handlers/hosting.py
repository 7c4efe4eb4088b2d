"""Opening a room, and what its host can do there."""

import secrets
from typing import Final

from msgspec.structs import replace

from milligan_protocol import requests
from milligan_protocol.vocabulary import Grade, RoomKind, SeedSource, Variant
from milligan_server.race import lifecycle
from milligan_server.race.ghosts import haunt
from milligan_server.race.model import Actor, Deal, Race, Room, Settings, State
from milligan_server.service.dealer import known_deal
from milligan_server.service.handlers.entry import open_and_enter
from milligan_server.service.handlers.records import revealed_file
from milligan_server.service.member import Member
from milligan_server.service.peer import Budget
from milligan_server.service.rooms import new_code
from milligan_server.service.session import Session
from milligan_server.store.keys import new_race_id

_CHALLENGE_GHOSTS: Final = 7
_BOT_COST: Final = 20
_PLAIN_SETTINGS: Final = ("time_limit", "countdown", "undo", "spectate")


async def create(session: Session, request: requests.Create) -> None:
    kind = RoomKind(request.kind or RoomKind.RACE)
    settings = _amended(Settings(grade=request.grade), request)
    ghosts = []
    if request.challenge is None:
        variant = request.variant or Variant.MISS_MILLIGAN
        deal = await _new_deal(session, kind, variant, settings.grade, request.seed)
    else:
        session.peer.spend(Budget.NEW_DEALS)
        file = await revealed_file(session, request.challenge)
        deal = Deal(Variant(file.variant), file.seed, SeedSource.HOST, proof=file.proof)
        settings = replace(settings, undo=file.undo, time_limit=file.time_limit)
        ghosts = file.players[:_CHALLENGE_GHOSTS]

    while True:
        code, host = new_code(), session.new_actor()
        room = lifecycle.open_room(code, kind, host, settings, Race(new_race_id(code), deal))
        if await open_and_enter(session, request, haunt(room, ghosts), host):
            return


async def configure(session: Session, request: requests.Configure) -> None:
    member = session.require_member()
    room = await _permitted(member, lifecycle.CONFIGURE)
    old, grade = room.race.deal, room.settings.grade
    if request.grade is not None:
        grade = None if request.grade == "any" else Grade(request.grade)
    variant = request.variant or old.variant

    race = None
    if request.seed is not None or variant != old.variant or grade != room.settings.grade:
        _pay_for_bots(session, room)
        deal = await _new_deal(session, room.kind, variant, grade, request.seed)
        race = Race(new_race_id(room.code), deal)

    def transition(state: State, me: Actor) -> Room:
        settings = _amended(replace(state.room.settings, grade=grade), request)
        return lifecycle.configure(state, me, settings, race)

    session.services.bots.attend(await member.change(transition))
    session.confirm(request)


async def add_bot(session: Session, request: requests.AddBot) -> None:
    member, bot = session.require_member(), f"bot-{secrets.token_hex(6)}"
    session.peer.spend(Budget.WORK, _BOT_COST)
    room = await member.change(
        lambda state, me: lifecycle.add_bot(state, me, bot, request.strength)
    )
    session.services.bots.attend(room)
    session.confirm(request)


async def remove(session: Session, request: requests.Remove) -> None:
    member = session.require_member()
    await member.change(lambda state, me: lifecycle.remove(state, me, request.player))
    session.confirm(request)


async def start(session: Session, request: requests.Start) -> None:
    await session.require_member().change(lifecycle.start)
    session.confirm(request)


async def end(session: Session, request: requests.End) -> None:
    await session.require_member().change(lifecycle.end)
    session.confirm(request)


async def rematch(session: Session, request: requests.Rematch) -> None:
    member = session.require_member()
    room = await _permitted(member, lifecycle.REMATCH)
    _pay_for_bots(session, room)
    deal = await _new_deal(session, room.kind, room.race.deal.variant, room.settings.grade)
    race = Race(new_race_id(room.code), deal)
    session.services.bots.attend(
        await member.change(lambda state, me: lifecycle.rematch(state, me, race))
    )
    session.confirm(request)


async def _permitted(member: Member, permit: lifecycle.Permit) -> Room:
    """Refuse before a proven deal is spent. The transition checks again."""

    def check(state: State, me: Actor) -> Room:
        lifecycle.require(state, me, permit)
        return state.room

    return await member.change(check)


def _pay_for_bots(session: Session, room: Room) -> None:
    """Each bot's run is worked out afresh for a new deal, by a worker that all rooms share."""
    if bots := lifecycle.bot_count(room):
        session.peer.spend(Budget.WORK, _BOT_COST * bots)


async def _new_deal(
    session: Session, kind: RoomKind, variant: Variant, grade: Grade | None, seed: str | None = None
) -> Deal:
    session.peer.spend(Budget.NEW_DEALS)
    dealer = session.services.dealer
    if seed is not None:
        return known_deal(variant, seed)
    if kind is RoomKind.PRACTICE:
        return await dealer.for_practice(variant, grade)
    return await dealer.for_race(variant, grade)


def _amended(settings: Settings, request: requests.Create | requests.Configure) -> Settings:
    given = {name: getattr(request, name) for name in _PLAIN_SETTINGS}
    return replace(settings, **{name: value for name, value in given.items() if value is not None})
