"""Entering a room, as a player or a watcher."""

from msgspec.structs import replace

from milligan_protocol import requests
from milligan_protocol.text import normalise_code
from milligan_protocol.vocabulary import ErrorCode, Phase
from milligan_server.race import lifecycle
from milligan_server.race.model import Actor, Room, State
from milligan_server.race.refusal import Refusal
from milligan_server.service import views
from milligan_server.service.channel import Channel
from milligan_server.service.member import Member
from milligan_server.service.peer import Budget
from milligan_server.service.rooms import no_such_room
from milligan_server.service.session import Session
from milligan_server.store.database import Unavailable


async def join(session: Session, request: requests.Join) -> None:
    await _enter_by_code(session, request, watching=False)


async def watch(session: Session, request: requests.Watch) -> None:
    await _enter_by_code(session, request, watching=True)


async def enter(
    session: Session, request: requests.Request, code: str, *, watching: bool = False
) -> None:
    """Take a place in a stored room. A refusal leaves the session where it was."""
    services, member = session.services, session.member
    # Entering again keeps the link: a lost reply must not make a connection replace itself.
    again = member is not None and (member.channel.code, member.watching) == (code, watching)
    actor = member.actor if member and again else session.new_actor()

    def transition(state: State) -> Room:
        nonlocal actor
        actor = replace(actor, link=replace(actor.link, since=state.now))
        return (lifecycle.watch if watching else lifecycle.join)(state, actor)

    with services.hub.following(code) as channel:
        try:
            await services.rooms.change(code, transition)
        except Unavailable:
            if not again:
                services.report_disconnect(code, actor)
            raise
        await _settle_in(session, request, channel, actor, watching=watching)


async def open_and_enter(
    session: Session, request: requests.Request, room: Room, host: Actor
) -> bool:
    """Store a new room in which `host` is seated. False if its code is taken."""
    services = session.services
    with services.hub.following(room.code) as channel:
        try:
            created = await services.rooms.create(room)
        except Unavailable:
            services.report_disconnect(room.code, host)
            raise
        if created:
            await _settle_in(session, request, channel, host, watching=False)
        return created


async def _enter_by_code(
    session: Session, request: requests.Join | requests.Watch, *, watching: bool
) -> None:
    peer = session.peer
    peer.check(Budget.WRONG_CODES)
    peer.spend(Budget.WORK)
    try:
        await enter(session, request, _read_code(request.code), watching=watching)
    except Refusal as refusal:
        if refusal.code is ErrorCode.NO_SUCH_ROOM:
            peer.charge(Budget.WRONG_CODES)
        raise


def _read_code(typed: str) -> str:
    try:
        return normalise_code(typed)
    except ValueError as error:
        raise Refusal(ErrorCode.NO_SUCH_ROOM, f"There is no such room. {error}") from None


async def _settle_in(
    session: Session, request: requests.Request, channel: Channel, actor: Actor, *, watching: bool
) -> None:
    state = channel.state(session.services.store.clock.now())
    if state is None:
        raise no_such_room(channel.code)
    race = state.room.race
    member = Member(session, channel, actor, (race.id, race.phase), watching=watching)
    result = views.result(state) if race.phase is Phase.FINISHED else None
    session.attach(member)
    session.answer(request, views.room(state))
    await member.reconcile()
    if result:
        session.peer.send(result)
