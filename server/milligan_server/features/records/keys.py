"""The keys of race files and of players' records."""

from typing import Final

from milligan_server.store.keys import PREFIX, in_shard, shard_of, shard_of_race

ARCHIVE_AGES: Final = PREFIX + "{archive}:ages"
"""Sorted set: race id by when it finished."""
ARCHIVE_SIZES: Final = PREFIX + "{archive}:sizes"
"""Hash: race id to the size of its file, and their `total`."""

EVERY_PLAYER: Final = PREFIX + "{*}:player:*:races"


def race_file(race_id: str) -> str:
    """Hash: `reveals_at`, and the packed file under `file_field`."""
    return in_shard(shard_of_race(race_id), f"file:{race_id}")


def file_field(file_format: int) -> str:
    """An older server must not find a newer file, which it would misread, or spoil in an edit."""
    return "file" if file_format == 1 else f"file:{file_format}"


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


def visit(player: str) -> str:
    """Hash: `at`, when a player who has a record was last connected, and under what `name`."""
    return _of_player(player, "visit")


def parse_player(key: str) -> str:
    """The player of a key that matches `EVERY_PLAYER`."""
    return key.split(":")[-2]
