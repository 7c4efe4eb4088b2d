"""`hello` and `ping`. A player's id is a hash of their token, so a greeting stores nothing."""

import hmac
import secrets
import unicodedata
from hashlib import sha256
from typing import Final

from milligan_protocol import messages, requests
from milligan_protocol.text import normalise_name
from milligan_protocol.vocabulary import ErrorCode, PlayerKind, Variant
from milligan_server.race.refusal import Refusal
from milligan_server.service.peer import Budget
from milligan_server.service.session import Identity, Session
from milligan_server.version import version

FEATURES: Final = ("analyse", "bots", "challenge", "daily", "grades", "hint", "spectate", "stats")


def player_id(token: str) -> str:
    return sha256(b"milligan-player-v1\0" + token.encode()).hexdigest()[:24]


async def hello(session: Session, request: requests.Hello) -> None:
    if session.identity is not None:
        raise Refusal(ErrorCode.BAD_MESSAGE, "You have already said hello.")
    _check_password(session, request.password)
    try:
        name = normalise_name(request.name)
    except ValueError as error:
        raise Refusal(ErrorCode.BAD_NAME, str(error)) from None
    token = request.token or secrets.token_hex(32)
    kind = PlayerKind.BOT if request.bot else PlayerKind.HUMAN
    session.identity = Identity(player_id(token), name, kind)
    session.wants_legal = request.legal
    welcome = messages.Welcome(
        player=session.identity.player,
        name=name,
        token=token,
        now=session.services.store.clock.now(),
        version=version(),
        variants=list(Variant),
        features=list(FEATURES),
        public_url=session.services.policy.public_url,
    )
    session.answer(request, welcome)


async def ping(session: Session, request: requests.Ping) -> None:
    session.answer(request, messages.Pong(session.services.store.clock.now()))


def _check_password(session: Session, given: str | None) -> None:
    expected = session.services.policy.password
    if expected is None:
        return
    if not given:
        raise Refusal(ErrorCode.FORBIDDEN, "This server needs a password.")
    session.peer.check(Budget.WRONG_PASSWORDS)
    if not hmac.compare_digest(_digest(given), _digest(expected)):
        session.peer.charge(Budget.WRONG_PASSWORDS)
        raise Refusal(ErrorCode.FORBIDDEN, "That is not this server's password.")


def _digest(password: str) -> bytes:
    return sha256(unicodedata.normalize("NFC", password).encode(errors="replace")).digest()
