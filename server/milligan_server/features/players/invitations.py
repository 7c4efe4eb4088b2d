"""Invitations to be a member of the server."""

from collections.abc import AsyncIterator, Callable
from typing import Final

from msgspec import Struct
from msgspec.structs import asdict, replace

from milligan_server.features.players.codes import digest_of, key_of, new_code
from milligan_server.store.bulk import each, scan_keys
from milligan_server.store.clock import Clock
from milligan_server.store.database import Database
from milligan_server.store.documents import Documents
from milligan_server.store.keys import PREFIX
from milligan_server.store.lasting import BackupLine, Count, Digest

_EVERY_INVITE: Final = PREFIX + "{*}:invite:*"
_LENGTH: Final = 16
_SOMEBODY: Final = "0" * 32


class _Invitation(Struct, frozen=True):
    uses: int = 0
    expires_at: int = 0
    used_by: tuple[str, ...] = ()
    """So that a player whose answer was lost can use it again."""
    ended: bool = False


class InviteLine(BackupLine, frozen=True, kw_only=True, tag="invite"):
    digest: Digest
    uses: Count
    expires_at: Count
    used_by: tuple[Digest, ...]
    ended: bool = False

    @property
    def is_upheld(self) -> bool:
        return self.ended or bool(self.used_by)


class Invitations:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock
        self._documents = Documents(
            database, _Invitation(), lambda each: max(each.expires_at - clock.now(), 1)
        )

    async def issue(self, *, uses: int, life_ms: int) -> str:
        code = new_code(_LENGTH)
        await self._change(
            digest_of(code), lambda _: _Invitation(uses, self._clock.now() + life_ms)
        )
        return code

    async def use(self, invitation: str, player_digest: str) -> bool:
        def spend(old: _Invitation) -> _Invitation:
            if (
                not self._is_open(old)
                or len(old.used_by) >= old.uses
                or player_digest in old.used_by
            ):
                return old
            return replace(old, used_by=(*old.used_by, player_digest))

        used = await self._change(invitation, spend)
        return self._is_open(used) and player_digest in used.used_by

    async def end(self, invitation: str) -> None:
        await self._change(invitation, lambda old: replace(old, ended=bool(old.uses)))

    async def forget(self, invitation: str, player_digest: str) -> None:
        """Their use stays spent, but is no longer theirs to repeat."""

        def edit(old: _Invitation) -> _Invitation:
            others = (_SOMEBODY if who == player_digest else who for who in old.used_by)
            return replace(old, used_by=tuple(others))

        await self._change(invitation, edit)

    async def still_open(self) -> list[InviteLine]:
        """Those that could admit somebody, the first to expire first."""
        found = [each async for each in self.export() if len(each.used_by) < each.uses]
        return sorted(filter(self._is_open, found), key=lambda each: each.expires_at)

    async def export(self) -> AsyncIterator[InviteLine]:
        async def read(key: str) -> InviteLine | None:
            found = await self._documents.get(key)
            return InviteLine(digest=key[-32:], **asdict(found)) if found.uses else None

        async for line in each(read, await scan_keys(self._database, _EVERY_INVITE)):
            yield line

    async def restore(self, line: InviteLine) -> None:
        if line.expires_at > self._clock.now():
            invitation = _Invitation(line.uses, line.expires_at, line.used_by, line.ended)
            await self._change(line.digest, lambda _: invitation)

    async def uphold(self, line: InviteLine) -> None:
        """One that has been ended or used since the backup stays so."""

        def edit(old: _Invitation) -> _Invitation:
            used_by = max(line.used_by, old.used_by, key=len) if old.uses else ()
            return replace(old, used_by=used_by, ended=bool(old.uses) and (old.ended or line.ended))

        await self._change(line.digest, edit)

    def _is_open(self, invitation: _Invitation | InviteLine) -> bool:
        return not invitation.ended and self._clock.now() < invitation.expires_at

    async def _change(self, digest: str, edit: Callable[[_Invitation], _Invitation]) -> _Invitation:
        return await self._documents.change(key_of("invite", digest), edit)
