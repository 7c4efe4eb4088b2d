"""Each card is one document, listed under every player on it, and under its club."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection
from functools import partial
from typing import Annotated, Final, Literal, NamedTuple

from msgspec import Meta, Struct
from msgspec.structs import replace

from milligan_protocol.vocabulary import PlayerKind, RaceFormat, Variant
from milligan_server.live.jobs import all_of
from milligan_server.room.files import is_player_id
from milligan_server.room.people import name_and_label
from milligan_server.room.runs import rank
from milligan_server.store.bulk import each, scan_keys
from milligan_server.store.database import Database
from milligan_server.store.documents import Documents
from milligan_server.store.keys import PREFIX, in_shard, is_race_id, shard_of, shard_of_race
from milligan_server.store.lasting import BackupLine, Count, RaceId
from milligan_server.store.profiles import Profiles

Kind = Literal["night", "challenge"]

_KINDS: Final[tuple[Kind, ...]] = ("night", "challenge")
_LATEST: Final = 20


class Row(Struct, frozen=True, kw_only=True, omit_defaults=True):
    score: int
    tiebreak: int
    """Lower is better."""
    at: Count
    kind: PlayerKind = PlayerKind.HUMAN
    name: str | None = None
    """Only of the server's bots."""
    race: RaceId | None = None
    rounds: tuple[int | None, ...] = ()
    counts: bool = True


class Card(Struct, frozen=True, kw_only=True, omit_defaults=True):
    variant: Variant = Variant.MISS_MILLIGAN
    format: RaceFormat = RaceFormat.CLASSIC
    began_at: Count = 0
    changed_at: Count = 0
    rounds: int = 0
    over: bool = False
    club: Annotated[str, Meta(pattern=r"\A[0-9a-f]+\Z")] | None = None
    rows: dict[str, Row] = {}


class CardLine(BackupLine, frozen=True, kw_only=True, tag="scorecard"):
    kind: Kind
    id: RaceId
    card: Card


class Placed(NamedTuple):
    id: str
    name: str
    label: str
    place: int
    row: Row


class Scorecards:
    """A card has the id of a race."""

    def __init__(self, database: Database, profiles: Profiles) -> None:
        self._database = database
        self._profiles = profiles
        self._documents = Documents(database, Card())

    async def get(self, kind: Kind, card_id: str) -> Card | None:
        card = await self._documents.get(_key(kind, card_id)) if is_race_id(card_id) else None
        return card if card and card.rows else None

    async def latest(self, kind: Kind, owner: str) -> dict[str, Card]:
        """Of a player or a club, newest first."""
        found = await self._database.call("ZRANGE", _index(kind, owner), 0, _LATEST - 1, "REV")
        ids = [card_id.decode() for card_id in found]
        cards = await asyncio.gather(*(self.get(kind, card_id) for card_id in ids))
        return {card_id: card for card_id, card in zip(ids, cards, strict=True) if card}

    async def placed(self, card: Card) -> list[Placed]:
        """Best first, without the banned."""
        rows = {who: row for who, row in card.rows.items() if row.counts}
        profiles = await self._profiles.fresh(who for who, row in rows.items() if not row.name)
        named = {who: (row.name, row.name) for who, row in rows.items() if row.name}
        named |= name_and_label(profiles)
        marks = {
            who: (row.score, row.tiebreak)
            for who, row in rows.items()
            if row.name or not profiles[who].banned
        }
        return [Placed(p.player, *named[p.player], p.place, rows[p.player]) for p in rank(marks)]

    async def change(
        self, kind: Kind, card_id: str, new: Card, merge: Callable[[Card], Card]
    ) -> None:
        """Have `merge` bring in the rows of `new`."""
        # Listed first, so that `forget` finds it; or else we find that `forget` has been.
        await self._list(kind, card_id, new)
        await self._documents.change(_key(kind, card_id), merge)
        profiles = await self._profiles.fresh(filter(is_player_id, new.rows))
        gone = [who for who, each in profiles.items() if each.forgotten_at >= new.rows[who].at]
        await self._take_out(kind, card_id, gone)

    async def forget(self, player: str) -> None:
        for kind in _KINDS:
            for card_id in await self._database.call("ZRANGE", _index(kind, player), 0, -1):
                await self._take_out(kind, card_id.decode(), [player])

    async def export(self) -> AsyncIterator[CardLine]:
        async def read(kind: Kind, key: str) -> CardLine | None:
            card = await self.get(kind, card_id := key.rpartition(":")[2])
            return CardLine(kind=kind, id=card_id, card=card) if card else None

        for kind in _KINDS:
            found = await scan_keys(self._database, f"{PREFIX}{{*}}:scorecard:{kind}:*")
            async for line in each(partial(read, kind), found):
                yield line

    async def restore(self, line: CardLine) -> None:
        await self._list(line.kind, line.id, line.card)
        await self._documents.change(_key(line.kind, line.id), lambda _: line.card)

    async def _list(self, kind: Kind, card_id: str, card: Card) -> None:
        owners = {*filter(is_player_id, card.rows), *filter(None, [card.club])}
        add = partial(self._database.call, "ZADD")
        await all_of(add(_index(kind, owner), card.began_at, card_id) for owner in owners)

    async def _take_out(self, kind: Kind, card_id: str, players: Collection[str]) -> None:
        """Their rows stay, so that the others' places still add up."""

        def edit(card: Card) -> Card:
            rows = {
                f"forgotten-{n}" if who in players else who: (
                    replace(row, counts=False) if who in banned else row
                )
                for n, (who, row) in enumerate(card.rows.items())
            }
            return replace(card, rows=rows)

        if players:
            banned = {who for who, p in (await self._profiles.fresh(players)).items() if p.banned}
            await self._documents.change(_key(kind, card_id), edit)
            await all_of(self._database.call("ZREM", _index(kind, who), card_id) for who in players)


def _key(kind: Kind, card_id: str) -> str:
    return in_shard(shard_of_race(card_id), f"scorecard:{kind}:{card_id}")


def _index(kind: Kind, owner: str) -> str:
    """Sorted set: card by when it began."""
    return in_shard(shard_of(owner), f"scorecards:{kind}:{owner}")
