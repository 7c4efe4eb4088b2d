"""Accounts: what is known of a token or a player beyond the token's hash. A guest has none.

A token's hash is its player's id, unless its account says otherwise. Accounts are filed under a
digest, and a further device's account holds its player's id sealed with its token. So once a player
is forgotten nothing here names them, while their ended tokens stay ended and a ban stays a ban.
"""

from collections.abc import AsyncIterator, Callable
from hashlib import sha256
from typing import Annotated, Final

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from milligan_protocol.vocabulary import Barrier
from milligan_server.live.greeting import forbidden
from milligan_server.room.refusal import Refusal
from milligan_server.store.bulk import each, scan_keys
from milligan_server.store.database import Database
from milligan_server.store.documents import Documents
from milligan_server.store.keys import PREFIX, in_shard, shard_of
from milligan_server.store.lasting import BackupLine, Count, PlayerId

Digest = Annotated[str, Meta(pattern=r"\A[0-9a-f]{32}\Z")]

_EVERY_ACCOUNT: Final = PREFIX + "{*}:account:*"


class Account(Struct, frozen=True, kw_only=True, omit_defaults=True):
    sealed_player: bytes | None = None
    """Set for a further device's token, whose account holds nothing else."""
    devices: tuple[str, ...] | None = None
    """The digests of the tokens that work. Until a device is linked, only the first one does."""
    name: str | None = None
    names_known: dict[str, tuple[str, str]] = {}
    """For each device, the name that it last sent, and the one that it was then told."""
    player: str | None = None
    """Of a member or a banned player, for the operator's list."""
    member_since: int | None = None
    banned: bool = False

    def devices_of(self, player: str) -> tuple[str, ...]:
        return self.devices or (digest(player),)

    def with_devices(self, devices: tuple[str, ...]) -> "Account":
        known = {device: names for device, names in self.names_known.items() if device in devices}
        return replace(self, devices=devices, names_known=known)

    def objection(self, player: str, device: str) -> Refusal | None:
        if self.banned:
            return forbidden(Barrier.BANNED, "You have been banned from this server.")
        if device not in self.devices_of(player):
            return forbidden(
                Barrier.SIGNED_OUT,
                "This device has been signed out. Link it again from one that has not.",
            )
        return None


class AccountLine(BackupLine, frozen=True, kw_only=True, tag="account"):
    digest: Digest
    sealed_player: Annotated[bytes, Meta(min_length=12, max_length=12)] | None = None
    devices: tuple[Digest, ...] | None = None
    name: str | None = None
    names_known: dict[Digest, tuple[str, str]] = msgspec.field(default_factory=dict)
    player: PlayerId | None = None
    member_since: Count | None = None
    banned: bool = False


NO_ACCOUNT: Final = Account()


def digest(token_hash: str) -> str:
    return sha256(b"milligan-account-v1\0" + token_hash.encode()).hexdigest()[:32]


def sealed(player: str, token: str) -> bytes:
    return _masked(bytes.fromhex(player), token)


def unsealed(sealed_player: bytes, token: str) -> str:
    return _masked(sealed_player, token).hex()


def _masked(value: bytes, token: str) -> bytes:
    mask = sha256(b"milligan-seal-v1\0" + token.encode()).digest()
    return bytes(byte ^ other for byte, other in zip(value, mask, strict=False))


class Accounts:
    """`holder` is a player's id, or the hash of a further device's token."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._documents = Documents(database, NO_ACCOUNT)

    async def get(self, holder: str) -> Account:
        return await self._documents.get(_key(digest(holder)))

    async def change(self, holder: str, edit: Callable[[Account], Account]) -> Account:
        return await self._documents.change(_key(digest(holder)), edit)

    async def export(self) -> AsyncIterator[AccountLine]:
        async def read(key: str) -> AccountLine | None:
            account = await self._documents.get(key)
            fields = asdict(account)
            return None if account == NO_ACCOUNT else AccountLine(digest=key[-32:], **fields)

        async for record in each(read, await scan_keys(self._database, _EVERY_ACCOUNT)):
            yield record

    async def restore(self, record: AccountLine) -> None:
        account = msgspec.convert(record, Account, from_attributes=True)
        await self._documents.change(_key(record.digest), lambda _: account)


def _key(account_digest: str) -> str:
    return in_shard(shard_of(account_digest), f"account:{account_digest}")
