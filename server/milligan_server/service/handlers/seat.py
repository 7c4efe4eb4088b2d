"""What anybody with a seat can do."""

from milligan_protocol import messages, requests
from milligan_protocol.vocabulary import LeftReason
from milligan_server.race import lifecycle
from milligan_server.service.peer import Budget
from milligan_server.service.session import Session


async def ready(session: Session, request: requests.Ready) -> None:
    member = session.require_member()
    session.peer.spend(Budget.WORK)
    await member.change(lambda state, me: lifecycle.set_ready(state, me, request.ready))
    session.confirm(request)


async def resign(session: Session, request: requests.Resign) -> None:
    await session.require_member().change(lifecycle.resign)
    session.confirm(request)


async def leave(session: Session, request: requests.Leave) -> None:
    await session.require_member().change(lifecycle.leave)
    session.detach()
    session.answer(request, messages.Left(LeftReason.LEFT))
