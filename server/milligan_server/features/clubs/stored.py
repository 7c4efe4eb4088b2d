"""Clubs, memberships and contests in Redis. All of a club's keys are in the shard of its id."""

import re
import secrets
from collections.abc import Callable, Sequence
from typing import Final, NamedTuple

import msgspec
from msgspec.structs import replace

from milligan_server.features.clubs.model import Club, Contest, Event, Membership, club_of
from milligan_server.features.clubs.roster import not_a_member
from milligan_server.store.bulk import scan_keys
from milligan_server.store.database import Argument, Database, Script
from milligan_server.store.documents import Documents
from milligan_server.store.due import claim_due
from milligan_server.store.keys import PREFIX, SHARDS, in_shard, shard_of

DISPENSABLE: Final = (PREFIX + "{*}:contest_clock:*", PREFIX + "{*}:contests_due")
NO_CLUB: Final = Club(id="0" * 16, name="", secret="")

_CLUB_ID: Final = re.compile(r"[0-9a-f]{16}")
_LOAD: Final = Script(__package__, "load_contest")
_COMMIT: Final = Script(__package__, "commit_contest")
_encode: Final = msgspec.msgpack.encode
_decode_contest: Final = msgspec.msgpack.Decoder(Contest).decode
_decode_event: Final = msgspec.msgpack.Decoder(Event).decode


class Loaded(NamedTuple):
    contest: Contest
    rev: bytes
    outages_ms: int
    """The store's total of outages, as far as the contest has allowed for it."""


class Stored:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._clubs = Documents(database, NO_CLUB)
        self._memberships = Documents(database, Membership())

    async def club(self, club: str) -> Club:
        """One that does not exist has no members."""
        return await self._clubs.get(_key("club", club)) if _CLUB_ID.fullmatch(club) else NO_CLUB

    async def club_for(self, club: str, player: str) -> Club:
        if player not in (found := await self.club(club)).members:
            raise not_a_member()
        return found

    async def among(self, club: str | None, player: str) -> Sequence[str] | None:
        return None if club is None else list((await self.club_for(club, player)).members)

    async def change_club(self, club: str, edit: Callable[[Club], Club]) -> Club:
        """Unless it has gone."""
        return await self._clubs.change(
            _key("club", club), lambda c: c if c is NO_CLUB else edit(c)
        )

    async def add_club(self, club: Club) -> Club:
        return await self._clubs.change(
            _key("club", club.id), lambda c: club if c is NO_CLUB else c
        )

    async def membership(self, player: str) -> Membership:
        return await self._memberships.get(_key("membership", player))

    async def change_membership(
        self, player: str, edit: Callable[[Membership], Membership]
    ) -> Membership:
        return await self._memberships.change(_key("membership", player), edit)

    async def every(self, kind: str) -> list[str]:
        """The id of each `club`, `membership` or `contest`."""
        found = await scan_keys(self._database, f"{PREFIX}{{*}}:{kind}:*")
        return [key.rpartition(":")[2] for key in found]

    async def contest(self, contest: str) -> Loaded | None:
        (rev, outages_ms), flat = await self._database.run(_LOAD, _contest_keys(contest)[:2])
        if not (fields := dict(zip(flat[::2], flat[1::2], strict=True))):
            return None
        head = _decode_contest(fields.pop(b"head"))
        events = tuple(_decode_event(fields[b"%d" % number]) for number in range(len(fields)))
        return Loaded(replace(head, events=events), rev or b"", int(outages_ms or 0))

    async def event(self, contest: str, number: int) -> Event | None:
        packed = await self._database.call("HGET", _key("contest", contest), number)
        return _decode_event(packed) if packed else None

    async def commit(
        self, old: Loaded | None, new: Contest, *, outages_ms: int, due_at: int | None
    ) -> bool:
        """Write the parts that have changed. False if somebody else has changed it since `old`."""
        before = old.contest.events if old else ()
        fields: list[Argument] = ["head", _encode(replace(new, events=()))]
        for number in range(max(len(before), len(new.events))):
            if number >= len(new.events):
                fields += number, ""
            elif number >= len(before) or before[number] != new.events[number]:
                fields += number, _encode(new.events[number])
        marks = (old.rev if old else "", secrets.token_hex(6), outages_ms)
        return bool(
            await self._database.run(
                _COMMIT, _contest_keys(new.id), new.id, due_at or "", *marks, *fields
            )
        )

    async def delete(self, club: Club) -> None:
        for contest in club.contests:
            *own_keys, due = _contest_keys(contest)
            await self._database.call("ZREM", due, contest)
            await self._database.call("DEL", *own_keys)
        await self._database.call("DEL", _key("club", club.id))

    async def claim_due(self, now: int) -> list[str]:
        return await claim_due(self._database, _due, now)

    async def scheduled(self) -> list[str]:
        """Every contest that is not over."""
        found = [await self._database.call("ZRANGE", _due(shard), 0, -1) for shard in range(SHARDS)]
        return [contest.decode() for contests in found for contest in contests]


def shard_of_contest(contest: str) -> int:
    return shard_of(club_of(contest))


def _key(kind: str, name: str) -> str:
    return in_shard(shard_of_contest(name), f"{kind}:{name}")


def _due(shard: int) -> str:
    """Sorted set: contest by when it next needs attention."""
    return in_shard(shard, "contests_due")


def _contest_keys(contest: str) -> list[str]:
    """A hash of its `head` and each event by number; a hash of `rev` and `outages`; its due set."""
    return [
        _key("contest", contest),
        _key("contest_clock", contest),
        _due(shard_of_contest(contest)),
    ]
