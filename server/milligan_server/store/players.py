"""Each player's lasting record."""

from collections import defaultdict
from collections.abc import AsyncIterator
from typing import Final

import msgspec

from milligan_protocol.messages import RecentRace, VariantStats
from milligan_protocol.vocabulary import Status, Variant
from milligan_server.store import keys
from milligan_server.store.bulk import each, scan_keys
from milligan_server.store.database import Database
from milligan_server.store.records import Outcome, PlayerRecord, Totals

RECENT_RACES: Final = 20


class Players:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def count(self, player: str, race: RecentRace, *, played: bool, files_since: int) -> None:
        """Add a race to a record, once however often this is called.

        A race that was not `played` is noted only so that its file can be found. Those that
        began before `files_since` have no file left that could name the player.
        """
        await self._database.run(
            "count_race",
            self._keys(player),
            *(race.race, race.starts_at, race.variant, int(race.status == Status.WON)),
            *(race.score, race.ms, msgspec.msgpack.encode(race), RECENT_RACES, files_since),
            int(played),
        )

    async def totals(self, player: str) -> list[VariantStats]:
        stored = await self._database.call("HGETALL", keys.player_totals(player))
        counters = {field.decode(): int(value) for field, value in stored.items()}
        return [_variant_stats(variant, counters) for variant in Variant]

    async def recent(self, player: str) -> list[RecentRace]:
        packed = await self._database.call("LRANGE", keys.player_recent(player), 0, -1)
        return [msgspec.msgpack.decode(race, type=RecentRace) for race in packed]

    async def races(self, player: str) -> list[str]:
        """Every race whose file may name the player."""
        races = await self._database.call("ZRANGE", keys.player_races(player), 0, -1)
        return [race.decode() for race in races]

    async def forget(self, player: str) -> None:
        await self._database.call("DEL", *self._keys(player))

    async def export_players(self) -> AsyncIterator[PlayerRecord]:
        found = await scan_keys(self._database, keys.EVERY_PLAYER)
        async for record in each(self._export_player, map(keys.parse_player, found)):
            yield record

    async def restore_player(self, record: PlayerRecord) -> None:
        counters = {
            f"{variant}:{name}": value
            for variant, totals in record.totals.items()
            for name, value in msgspec.to_builtins(totals).items()
        }
        recent = msgspec.convert(record.recent, list[RecentRace], from_attributes=True)
        parts = map(msgspec.msgpack.encode, (counters, record.races, *recent))
        await self._database.run("write_player", self._keys(record.player), *parts)

    async def _export_player(self, player: str) -> PlayerRecord | None:
        counters, recent, races = await self._database.run("read_player", self._keys(player))
        if not races:
            return None
        totals: defaultdict[Variant, dict[str, int]] = defaultdict(dict)
        for field, value in sorted(_pairs(counters)):
            variant, _, name = field.partition(":")
            totals[Variant(variant)][name] = value
        return PlayerRecord(
            player=player,
            totals={variant: Totals(**values) for variant, values in totals.items()},
            recent=[msgspec.msgpack.decode(race, type=Outcome) for race in recent],
            races=dict(_pairs(races)),
        )

    @staticmethod
    def _keys(player: str) -> list[str]:
        return [keys.player_totals(player), keys.player_recent(player), keys.player_races(player)]


def _pairs(flat: list[bytes]) -> list[tuple[str, int]]:
    return [(name.decode(), int(value)) for name, value in zip(flat[::2], flat[1::2], strict=True)]


def _variant_stats(variant: Variant, counters: dict[str, int]) -> VariantStats:
    def counter(name: str) -> int:
        return counters.get(f"{variant}:{name}", 0)

    losses = counter("games") - counter("wins")
    return VariantStats(
        variant=variant,
        games=counter("games"),
        wins=counter("wins"),
        best_ms=counters.get(f"{variant}:best_ms"),
        mean_loss_score=round(counter("loss_score") / losses, 1) if losses else None,
        streak=counter("streak"),
        best_streak=counter("best_streak"),
    )
