"""The keys of race files and of players' records."""

from typing import Final

from milligan_server.store.keys import PREFIX, in_shard, shard_of, shard_of_race

ARCHIVE_AGES: Final = PREFIX + "{archive}:ages"
"""Sorted set: race id by when it finished."""
ARCHIVE_SIZES: Final = PREFIX + "{archive}:sizes"
"""Hash: race id to the size of its file, and their `total`."""

EVERY_PLAYER: Final = PREFIX + "{*}:player:*:races"
EVERY_FIRST_RACE: Final = PREFIX + "{*}:player:*:first:*"


def race_file(race_id: str) -> str:
    """Hash: `reveals_at`, and the packed `file`."""
    return in_shard(shard_of_race(race_id), f"file:{race_id}")


def _of_player(player: str, name: str) -> str:
    return in_shard(shard_of(player), f"player:{player}:{name}")


def totals(player: str) -> str:
    """Hash: `COURSE:COUNTER`."""
    return _of_player(player, "totals")


def recent(player: str) -> str:
    """List: the latest races, newest first."""
    return _of_player(player, "recent")


def races(player: str) -> str:
    """Sorted set: race id by start, for as long as a race file may name the player."""
    return _of_player(player, "races")


def deals(player: str) -> str:
    """Set: the mark of every deal that the player has seen."""
    return _of_player(player, "deals")


def first_race(player: str, mark: str) -> str:
    """String: the race in which the player met a known deal, until it has long been filed."""
    return _of_player(player, f"first:{mark}")


def parse_player(key: str) -> str:
    """The player of a key that matches `EVERY_PLAYER`."""
    return key.split(":")[-2]
