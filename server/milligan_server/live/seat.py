"""What anybody with a seat can do, other than move."""

from typing import Final

from milligan_protocol import messages, requests
from milligan_protocol.vocabulary import LeftReason
from milligan_server.live.routing import command
from milligan_server.live.session import Session
from milligan_server.room import lifecycle, seating
from milligan_server.store.receipts import Receipt


async def _ready(session: Session, request: requests.Ready) -> None:
    await session.change_room(lambda state, me: seating.set_ready(state, me, request.ready))
    session.confirm(request)


async def _resign(session: Session, request: requests.Resign) -> None:
    await session.change_room(lambda state, me: lifecycle.resign(state, me, request.race))
    session.confirm(request)


async def _leave(session: Session, request: requests.Leave) -> None:
    member = session.require_member()
    await session.change_room(seating.leave)
    member.detach()
    session.answer(request, messages.Left(LeftReason.LEFT))


async def _answer_leave_again(session: Session, request: requests.Request, _: Receipt) -> None:
    if session.member:  # The player has entered a room since, and stays in it.
        session.confirm(request)
    else:
        session.answer(request, messages.Left(LeftReason.LEFT))


ROUTES: Final = (
    command(requests.Ready, _ready, cost=1),
    command(requests.Resign, _resign, cost=1),
    command(requests.Leave, _leave, cost=1, answer_again=_answer_leave_again),
)
