"""The name of every key. No text that a user typed is ever part of one.

The part in braces is the Redis Cluster hash tag: keys that one script touches share it. Rooms,
races and players are spread over fixed shards; a race id begins with its room's shard.
"""

import re
import secrets
from datetime import date
from typing import Final
from zlib import crc32

from milligan_protocol.vocabulary import Grade, Period, Variant

PREFIX: Final = "milligan:"
SHARDS: Final = 64

FORMAT: Final = PREFIX + "{meta}:format"
PROCESSES: Final = PREFIX + "{meta}:processes"
RESTORING: Final = PREFIX + "{meta}:restoring"
ARCHIVE_AGES: Final = PREFIX + "{archive}:ages"
ARCHIVE_SIZES: Final = PREFIX + "{archive}:sizes"

# Patterns for SCAN.
EVERY_KEY: Final = PREFIX + "*"
EVERY_PLAYER: Final = PREFIX + "{*}:player:*:races"
EVERY_CLAIM: Final = PREFIX + "{daily:*}:claim:*"
EVERY_DAY_TABLE: Final = PREFIX + "{daily:*}:day:*"

_RACE_ID: Final = re.compile(r"[0-3][0-9a-f]{33}")


def shard_of(name: str) -> int:
    """The shard of a room code or a player id."""
    return crc32(name.encode()) % SHARDS


def new_race_id(code: str) -> str:
    return f"{shard_of(code):02x}{secrets.token_hex(16)}"


def is_race_id(text: str) -> bool:
    return _RACE_ID.fullmatch(text) is not None


def _in_shard(shard: int, name: str) -> str:
    return f"{PREFIX}{{{shard}}}:{name}"


def _in_race(race_id: str, name: str) -> str:
    return _in_shard(int(race_id[:2], 16), name)


def room(code: str) -> str:
    """Hash: `rev`, `doc`, `gate`, `moves`, `wins`, and `head:PLAYER` for each run."""
    return _in_shard(shard_of(code), f"room:{code}")


def due(shard: int) -> str:
    """Sorted set: room code by the instant at which it next needs attention."""
    return _in_shard(shard, "due")


def probe(shard: int) -> str:
    return _in_shard(shard, "probe")


def news(shard: int, process: str = "") -> str:
    """Channel on which one process hears about its rooms in one shard."""
    return _in_shard(shard, f"news:{process}")


def live_race(race_id: str) -> str:
    """String: the code of the room whose current race this is."""
    return _in_race(race_id, f"race:{race_id}")


def turns(race_id: str, player: str) -> str:
    """List: a run's turns."""
    return _in_race(race_id, f"turns:{race_id}:{player}")


def race_file(race_id: str) -> str:
    """Hash: the compressed `file`, and `reveals_at`."""
    return _in_race(race_id, f"file:{race_id}")


def player_totals(player: str) -> str:
    """Hash: `VARIANT:COUNTER`."""
    return _in_shard(shard_of(player), f"player:{player}:totals")


def player_recent(player: str) -> str:
    """List: the latest races, newest first."""
    return _in_shard(shard_of(player), f"player:{player}:recent")


def player_races(player: str) -> str:
    """Sorted set: race id by start, for as long as a race file may name the player."""
    return _in_shard(shard_of(player), f"player:{player}:races")


def deal_pool(variant: Variant, grade: Grade) -> str:
    """List: proven deals that nobody has seen."""
    return f"{PREFIX}{{deals}}:{variant}:{grade}"


def _in_daily(variant: Variant, name: str) -> str:
    return f"{PREFIX}{{daily:{variant}}}:{name}"


def daily_deals(variant: Variant) -> str:
    """Hash: date to that day's deal."""
    return _in_daily(variant, "deals")


def daily_claim(variant: Variant, day: date, player: str) -> str:
    """String: a player's one attempt. It expires once the day is long over."""
    return _in_daily(variant, f"claim:{day}:{player}")


def table(variant: Variant, period: Period, first_day: date) -> str:
    """Sorted set: player by rank key."""
    return _in_daily(variant, f"{period}:{first_day}")


def day_races(variant: Variant, day: date) -> str:
    """Hash: player to the race of their attempt."""
    return _in_daily(variant, f"races:{day}")


def days_played(variant: Variant, player: str) -> str:
    """Set: the dates on which a player has an entry."""
    return _in_daily(variant, f"days:{player}")


def daily_names(variant: Variant) -> str:
    """Hash: player to the name of their latest attempt."""
    return _in_daily(variant, "names")


def parse_player(key: str) -> str:
    """The player of a key that matches `EVERY_PLAYER`."""
    return key.split(":")[-2]


def parse_claim(key: str) -> tuple[Variant, date, str]:
    *_, variant, _, day, player = key.split(":")
    return Variant(variant.rstrip("}")), date.fromisoformat(day), player


def parse_day_table(key: str) -> tuple[Variant, date]:
    *_, variant, _, day = key.split(":")
    return Variant(variant.rstrip("}")), date.fromisoformat(day)


def is_dispensable(key: str) -> bool:
    """Whether a server that nobody has played on could have written this key."""
    return key.startswith(PREFIX + "{deals}:") or key.endswith("}:probe")
