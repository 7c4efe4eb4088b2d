"""Accounts: what is known of a token or a player beyond the token's hash. A guest has none.

A token's hash is its player's id, unless its account says otherwise. Accounts are filed under a
digest, and a further device's account holds its player's id sealed with its token. So once a player
is forgotten nothing here names them, while their ended tokens stay ended.
"""

from collections.abc import AsyncIterator, Callable
from hashlib import sha256
from typing import Annotated, Final

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from milligan_protocol.vocabulary import Barrier
from milligan_server.live.greeting import forbidden
from milligan_server.store.bulk import each, scan_keys
from milligan_server.store.database import Database
from milligan_server.store.documents import Documents
from milligan_server.store.keys import PREFIX, digest, in_shard, shard_of
from milligan_server.store.lasting import BackupLine, Count, Digest

_EVERY_ACCOUNT: Final = PREFIX + "{*}:account:*"


class Account(Struct, frozen=True, kw_only=True, omit_defaults=True):
    sealed_player: bytes | None = None
    """Set for a further device's token, whose account holds nothing else."""
    devices: tuple[str, ...] | None = None
    """The digests of the tokens that work. Until a device is linked, only the first one does."""
    signed_out_at: int = 0
    """When tokens were last ended."""
    one_name: bool = False
    """Whether a `hello` with another name may just be a device that has not heard of a rename."""
    names_known: dict[str, tuple[str, str]] = {}
    """For each device, digests of the name that it last sent, and of the one it was then told."""
    member_since: int | None = None
    invitation: str | None = None
    """The digest of the one that let them in."""

    def devices_of(self, player: str) -> tuple[str, ...]:
        return self.devices or (digest(player),)

    def with_devices(self, devices: tuple[str, ...]) -> "Account":
        known = {device: names for device, names in self.names_known.items() if device in devices}
        return replace(self, devices=devices, names_known=known)

    def with_only(self, device: str, now: int) -> "Account":
        return replace(self.with_devices((device,)), signed_out_at=now)

    def require_device(self, player: str, device: str) -> None:
        if device not in self.devices_of(player):
            raise forbidden(
                Barrier.SIGNED_OUT,
                "This device has been signed out. Link it again from one that has not.",
            )


class AccountLine(BackupLine, frozen=True, kw_only=True, tag="account"):
    digest: Digest
    sealed_player: Annotated[bytes, Meta(min_length=12, max_length=12)] | None = None
    devices: tuple[Digest, ...] | None = None
    signed_out_at: Count = 0
    one_name: bool = False
    names_known: dict[Digest, tuple[Digest, Digest]] = msgspec.field(default_factory=dict)
    member_since: Count | None = None
    invitation: Digest | None = None

    @property
    def is_upheld(self) -> bool:
        return self.signed_out_at > 0 or self.sealed_player is not None


NO_ACCOUNT: Final = Account()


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

    async def uphold(self, line: AccountLine) -> None:
        """A sign-out that came after the backup stays, with the devices that it left working."""

        def edit(old: Account) -> Account:
            if line.sealed_player:
                return Account(sealed_player=line.sealed_player)
            if line.devices and line.signed_out_at >= old.signed_out_at:
                return replace(old.with_devices(line.devices), signed_out_at=line.signed_out_at)
            return old

        await self._documents.change(_key(line.digest), edit)


def _key(account_digest: str) -> str:
    return in_shard(shard_of(account_digest), f"account:{account_digest}")
