"""Entering a room by its code, as a player or a watcher."""

from collections.abc import Callable
from typing import Final

from milligan_protocol import requests
from milligan_protocol.text import normalise_code
from milligan_protocol.vocabulary import ErrorCode
from milligan_server.live.peer import Budget
from milligan_server.live.routing import repeatable
from milligan_server.live.session import Session
from milligan_server.room import seating
from milligan_server.room.model import Actor, Room, State
from milligan_server.room.refusal import Refusal


async def _enter(session: Session, request: requests.Join | requests.Watch) -> None:
    session.peer.check(Budget.WRONG_CODES)
    try:
        code = _read_code(request.code)
        await session.enter(request, code, _way_in(request))
    except Refusal as refusal:
        if refusal.code is ErrorCode.NO_SUCH_ROOM:
            session.peer.charge(Budget.WRONG_CODES)
        raise


def _way_in(request: requests.Join | requests.Watch) -> Callable[[State, Actor], Room]:
    if isinstance(request, requests.Watch):
        return seating.watch
    return seating.resume if request.resume else seating.join


def _read_code(typed: str) -> str:
    try:
        return normalise_code(typed)
    except ValueError as error:
        raise Refusal(ErrorCode.NO_SUCH_ROOM, f"There is no such room. {error}") from None


ROUTES: Final = (
    repeatable(requests.Join, _enter, cost=1),
    repeatable(requests.Watch, _enter, cost=1),
)
