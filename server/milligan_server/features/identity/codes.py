"""Link codes and invitations. Only their hashes are stored, and each expires by itself."""

import secrets
from collections.abc import AsyncIterator
from hashlib import sha256
from typing import Final

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from milligan_protocol import limits
from milligan_protocol.messages import LinkCode
from milligan_protocol.text import CODE_ALPHABET, bare_code
from milligan_server.features.identity.accounts import Digest
from milligan_server.store.bulk import each, scan_keys
from milligan_server.store.clock import Clock
from milligan_server.store.database import Database
from milligan_server.store.documents import Documents
from milligan_server.store.keys import PREFIX, in_shard, shard_of
from milligan_server.store.lasting import BackupLine, Count

EVERY_LINK: Final = PREFIX + "{*}:link:*"
_EVERY_INVITE: Final = PREFIX + "{*}:invite:*"

_LINK_LENGTH: Final = 8
_INVITE_LENGTH: Final = 16


class PendingLink(Struct, frozen=True):
    player: str
    issuer: str | None
    """The device that asked for it, or `None` for the operator."""
    expires_at: int


class _Invitation(Struct, frozen=True):
    uses: int = 0
    expires_at: int = 0
    used_by: tuple[str, ...] = ()
    """So that a player whose answer was lost can use it again."""


class InviteLine(BackupLine, frozen=True, kw_only=True, tag="invite"):
    digest: Digest
    uses: Count
    expires_at: Count
    used_by: tuple[Digest, ...]


class LinkCodes:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    async def issue(self, player: str, issuer: str | None) -> LinkCode:
        link = PendingLink(player, issuer, self._clock.now() + 1000 * limits.LINK_SECONDS)
        packed = msgspec.msgpack.encode(link)
        while True:
            key = _key("link", _digest(code := _new_code(_LINK_LENGTH)))
            if await self._database.call("SET", key, packed, "NX", "EX", limits.LINK_SECONDS):
                return LinkCode(code, link.expires_at)

    async def take(self, typed: str) -> PendingLink | None:
        packed = await self._database.call("GETDEL", _key("link", _digest(typed)))
        link = msgspec.msgpack.decode(packed, type=PendingLink) if packed else None
        return link if link and self._clock.now() < link.expires_at else None


class Invitations:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock
        self._documents = Documents(database, _Invitation())

    async def issue(self, *, uses: int, life_ms: int) -> str:
        code = _new_code(_INVITE_LENGTH)
        await self._put(_digest(code), _Invitation(uses, self._clock.now() + life_ms))
        return code

    async def use(self, typed: str, account_digest: str) -> bool:
        now = self._clock.now()

        def spend(invitation: _Invitation) -> _Invitation:
            used_by = invitation.used_by
            if now >= invitation.expires_at or len(used_by) >= invitation.uses:
                return invitation
            return replace(invitation, used_by=tuple(dict.fromkeys((*used_by, account_digest))))

        invitation = await self._documents.change(_key("invite", _digest(typed)), spend)
        return now < invitation.expires_at and account_digest in invitation.used_by

    async def export(self) -> AsyncIterator[InviteLine]:
        async def read(key: str) -> InviteLine | None:
            found = await self._documents.get(key)
            fields = msgspec.structs.asdict(found)
            return InviteLine(digest=key[-32:], **fields) if found.uses else None

        async for record in each(read, await scan_keys(self._database, _EVERY_INVITE)):
            yield record

    async def restore(self, record: InviteLine) -> None:
        await self._put(record.digest, _Invitation(record.uses, record.expires_at, record.used_by))

    async def _put(self, code_digest: str, invitation: _Invitation) -> None:
        if (life_ms := invitation.expires_at - self._clock.now()) > 0:
            key = _key("invite", code_digest)
            await self._documents.change(key, lambda _: invitation, life_ms=life_ms)


def _new_code(length: int) -> str:
    return "".join(secrets.choice(CODE_ALPHABET) for _ in range(length))


def _digest(typed: str) -> str:
    code = bare_code(typed).encode(errors="replace")
    return sha256(b"milligan-code-v1\0" + code).hexdigest()[:32]


def _key(kind: str, code_digest: str) -> str:
    return in_shard(shard_of(code_digest), f"{kind}:{code_digest}")
