"""`hello` and `ping`. A player's id is a hash of their token, so a newcomer's stores nothing."""

import hmac
import secrets
import unicodedata
from collections.abc import Awaitable, Callable
from hashlib import sha256

from milligan_protocol import messages, requests
from milligan_protocol.text import normalise_name
from milligan_protocol.vocabulary import Barrier, ErrorCode, PlayerKind, RaceFormat, Variant
from milligan_server.live.peer import Budget, Peer
from milligan_server.live.routing import repeatable
from milligan_server.live.session import Identity, Session
from milligan_server.room.refusal import Refusal
from milligan_server.store.clock import Clock
from milligan_server.version import version

Doorkeeper = Callable[[Peer, requests.Hello, str, Identity], Awaitable[Identity]]
"""It is given the token, which may be a new one, and whom that is taken for so far."""


def forbidden(barrier: Barrier, message: str) -> Refusal:
    return Refusal(ErrorCode.FORBIDDEN, message, reason=barrier)


def player_id(token: str) -> str:
    return sha256(b"milligan-player-v1\0" + token.encode()).hexdigest()[:24]


class Greeter:
    def __init__(self, clock: Clock, *, password: str | None, public_url: str | None) -> None:
        self.offers = {"once"}
        """The words of `welcome.features`."""
        self.doorkeepers: list[Doorkeeper] = []
        self.routes = (
            repeatable(requests.Hello, self._hello, cost=0),
            repeatable(requests.Ping, self._ping, cost=0),
        )
        self._clock = clock
        self._password = password
        self._public_url = public_url

    async def _hello(self, session: Session, request: requests.Hello) -> None:
        if session.identity is not None:
            raise Refusal(ErrorCode.BAD_MESSAGE, "You have already said hello.")
        self._check_password(session, request.password)
        try:
            name = normalise_name(request.name)
        except ValueError as error:
            raise Refusal(ErrorCode.BAD_NAME, str(error)) from None
        token = (request.token if request.link is None else None) or secrets.token_hex(32)
        kind = PlayerKind.BOT if request.bot else PlayerKind.HUMAN
        identity = Identity(
            player=(token_hash := player_id(token)),
            name=name,
            kind=kind,
            wants_legal=request.legal,
            prefers_sprints=RaceFormat.SPRINT in request.formats,
            instance=request.instance,
            token_hash=token_hash,
        )
        for doorkeeper in self.doorkeepers:
            identity = await doorkeeper(session.peer, request, token, identity)
        session.identify(identity)
        welcome = messages.Welcome(
            player=identity.player,
            name=identity.name,
            token=token,
            now=self._clock.now(),
            version=version(),
            variants=list(Variant),
            features=sorted(self.offers),
            public_url=self._public_url,
        )
        session.answer(request, welcome)

    async def _ping(self, session: Session, request: requests.Ping) -> None:
        session.pong(request)

    def _check_password(self, session: Session, given: str | None) -> None:
        if self._password is None:
            return
        if not given:
            raise forbidden(Barrier.PASSWORD, "This server needs a password.")
        session.peer.check(Budget.WRONG_PASSWORDS)
        if not hmac.compare_digest(_digest(given), _digest(self._password)):
            session.peer.charge(Budget.WRONG_PASSWORDS)
            raise forbidden(Barrier.PASSWORD, "That is not this server's password.")


def _digest(password: str) -> bytes:
    return sha256(unicodedata.normalize("NFC", password).encode(errors="replace")).digest()
