"""How a request is declared, and how it gets from a session to its handler."""

import contextlib
import logging
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from milligan_protocol import messages, requests
from milligan_protocol.vocabulary import ErrorCode
from milligan_server.live.errors import error_for, fault, outage
from milligan_server.live.meters import Meters
from milligan_server.live.peer import Budget
from milligan_server.live.rooms import new_code
from milligan_server.live.session import Session
from milligan_server.room.refusal import Refusal
from milligan_server.store.database import Unavailable
from milligan_server.store.receipts import Receipt, Receipts, Repeated

log = logging.getLogger(__name__)

_Request = TypeVar("_Request", bound=requests.Request)

AnswerAgain = Callable[[Session, requests.Request, Receipt], Awaitable[None]]


@dataclass(frozen=True, slots=True)
class Route(Generic[_Request]):
    """Make one with `repeatable` or `command`. Its `cost` is in units of `Budget.WORK`."""

    request: type[_Request]
    handle: Callable[[Session, _Request], Awaitable[None]]
    cost: float
    answer_again: AnswerAgain | None


def repeatable(
    request: type[_Request], handle: Callable[[Session, _Request], Awaitable[None]], *, cost: float
) -> Route[_Request]:
    """A request that reads, or that does no harm when it is handled twice. It ignores `once`."""
    return Route(request, handle, cost, None)


async def _confirm(session: Session, request: requests.Request, _: Receipt) -> None:
    session.confirm(request)


def command(
    request: type[_Request],
    handle: Callable[[Session, _Request], Awaitable[None]],
    *,
    cost: float,
    answer_again: AnswerAgain = _confirm,
) -> Route[_Request]:
    """A request that changes something. A repeat with the same `once` is only answered again."""
    return Route(request, handle, cost, answer_again)


class Router:
    def __init__(self, receipts: Receipts, meters: Meters) -> None:
        self.routes: dict[type[requests.Request], Route[Any]] = {}
        self._receipts = receipts
        self._meters = meters

    def add(self, routes: Iterable[Route[Any]]) -> None:
        for route in routes:
            if self.routes.setdefault(route.request, route) is not route:
                raise ValueError(f"{route.request.__name__} has two routes.")

    async def serve(self, session: Session, item: requests.Request | messages.Error) -> None:
        """Handle a request, or send an error that has waited for its turn."""
        error = item if isinstance(item, messages.Error) else await self._try(session, item)
        if error:
            self._meters.refusals[error.code] += 1
            session.peer.send(error)

    async def _try(self, session: Session, request: requests.Request) -> messages.Error | None:
        await session.peer.drained()
        try:
            await self._route(session, request)
        except Refusal as refusal:
            return error_for(request, refusal)
        except Unavailable:
            return error_for(request, outage())
        except Exception:
            log.exception("Failed to handle %s", type(request).__name__)
            return error_for(request, fault())
        return None

    async def _route(self, session: Session, request: requests.Request) -> None:
        if session.identity is None and type(request) is not requests.Hello:
            raise Refusal(ErrorCode.HELLO_FIRST, "Say hello before anything else.")
        if (route := self.routes.get(type(request))) is None:
            raise Refusal(ErrorCode.BAD_MESSAGE, "This server does not offer that request.")
        if route.cost:
            await session.peer.take_turn()
            session.peer.spend(Budget.WORK, route.cost)
        if not request.once or route.answer_again is None:
            await route.handle(session, request)
            return
        name = str(request.__struct_config__.tag)
        receipt = await self._receipts.open(session.me.player, name, request.once, code=new_code())
        if receipt.done or not await self._handle_once(session, request, route, receipt):
            await route.answer_again(session, request, receipt)

    async def _handle_once(
        self, session: Session, request: requests.Request, route: Route[Any], receipt: Receipt
    ) -> bool:
        """False if it turns out that an earlier try took effect."""
        session.receipt = receipt
        try:
            await route.handle(session, request)
        except Repeated:
            return False
        finally:
            session.receipt = None
        with contextlib.suppress(Unavailable):  # The request has had its one answer.
            code = session.member.channel.code if session.member else receipt.code
            await self._receipts.close(receipt, code=code)
        return True
