"""The names of the kernel's keys. No text that a user typed is ever part of one.

The part in braces is the Redis Cluster hash tag: keys that one script touches share it. Rooms,
races and players are spread over fixed shards; a race id begins with its room's shard.
"""

import re
import secrets
from hashlib import sha256
from typing import Final
from zlib import crc32

PREFIX: Final = "milligan:"
SHARDS: Final = 64
DATA_FORMAT: Final = 2
"""Of all that is stored, by features too. See `migrations`."""
PROCESS_PREFIX: Final = f"format{DATA_FORMAT}."
"""How the id of every process of this format begins."""

META: Final = PREFIX + "{meta}"
FORMAT: Final = PREFIX + "{meta}:format"
SERVER_ID: Final = PREFIX + "{meta}:id"
PROCESSES: Final = PREFIX + "{meta}:processes"
MIGRATION: Final = PREFIX + "{meta}:migration"
RESTORING: Final = PREFIX + "{meta}:restoring"
SHARDS_MARKED: Final = PREFIX + "{meta}:node:marked"
KEPT_THROUGH_RESTORE: Final = PREFIX + "{meta}:kept"
NOTICES: Final = PREFIX + "{players}:notices"
"""Sorted set: player by when their profile or their devices last changed."""
FORGOTTEN_LATELY: Final = PREFIX + "{players}:forgotten"
"""String, expiring: a forgotten name may still be in Redis's own files."""
BANNED: Final = PREFIX + "{players}:banned"
"""Set: an index of the banned, whom tables skip."""
PLAYER_TOPIC: Final = PREFIX + "{meta}:players"

# Patterns, as for SCAN.
EVERY_KEY: Final = PREFIX + "*"
EVERY_PROBE: Final = PREFIX + "{*}:probe"
EVERY_NODE_KEY: Final = PREFIX + "{*}:node:*"
EVERY_PULSE: Final = PREFIX + "{*}:pulse"
EVERY_PROFILE: Final = PREFIX + "{*}:profile:*"
_SHORT_LIVED: Final = (
    "room",
    "due",
    "listed",
    "log",
    "race",
    "turns",
    "job",
    "receipt",
    "pulse",
)
NOT_BACKED_UP: Final = (
    PROCESSES,
    NOTICES,
    FORGOTTEN_LATELY,
    EVERY_PROBE,
    EVERY_NODE_KEY,
    *(f"{PREFIX}{{*}}:{name}{rest}" for name in _SHORT_LIVED for rest in ("", ":*")),
)

_RACE_ID: Final = re.compile(r"[0-3][0-9a-f]{33}")


def shard_of(name: str) -> int:
    """The shard of a room code or a player id."""
    return crc32(name.encode()) % SHARDS


def shard_of_race(race_id: str) -> int:
    return int(race_id[:2], 16)


def new_race_id(code: str) -> str:
    return f"{shard_of(code):02x}{secrets.token_hex(16)}"


def is_race_id(text: str) -> bool:
    return _RACE_ID.fullmatch(text) is not None


def in_shard(shard: int, name: str) -> str:
    return f"{PREFIX}{{{shard}}}:{name}"


SHARD_TAGS: Final = tuple(in_shard(shard, "").removesuffix(":") for shard in range(SHARDS))


def tag_of(key: str) -> str:
    """The start of a key, up to the end of its hash tag. It is in the same slot."""
    return key[: key.find("}") + 1] or key


def room(code: str) -> str:
    """Hash: `rev`, `doc`, `gate`, `moves`, `wins`, `events`, and `head:PLAYER` for each run."""
    return in_shard(shard_of(code), f"room:{code}")


def due(shard: int) -> str:
    """Sorted set: room code by the instant at which it next needs attention."""
    return in_shard(shard, "due")


def listed(shard: int) -> str:
    """Hash: room code to what strangers are shown of that room."""
    return in_shard(shard, "listed")


def event_log(code: str) -> str:
    """Hash: a room's latest events, by number."""
    return in_shard(shard_of(code), f"log:{code}")


def live_race(race_id: str) -> str:
    """String: the code of the room whose current race this is."""
    return in_shard(shard_of_race(race_id), f"race:{race_id}")


def turns(race_id: str, player: str) -> str:
    """List: a run's turns."""
    return in_shard(shard_of_race(race_id), f"turns:{race_id}:{player}")


def jobs(shard: int) -> str:
    """Sorted set: job id by the instant from which any process may take it."""
    return in_shard(shard, "job")


def job(job_id: str) -> str:
    """String: what a job needs to know. Its id begins with its shard, as a race's does."""
    return in_shard(shard_of_race(job_id), f"job:{job_id}")


def receipt(digest: str) -> str:
    """Hash: how far a request that carries `once` has got."""
    return in_shard(shard_of(digest), f"receipt:{digest}")


def room_receipt(code: str, receipt_id: str) -> str:
    """String, empty: that request has changed this room."""
    return in_shard(shard_of(code), f"receipt:{code}:{receipt_id}")


def digest(holder: str) -> str:
    """Stands for a player's id or a token's hash in keys that must outlast `forget`."""
    return sha256(b"milligan-account-v1\0" + holder.encode()).hexdigest()[:32]


def profile(player_digest: str) -> str:
    """String: a `Profile`."""
    return in_shard(shard_of(player_digest), f"profile:{player_digest}")


def pulse(shard: int, *, clustered: bool) -> str:
    """Hash: see `outages`. A single Redis has one for all shards."""
    return in_shard(shard if clustered else 0, "pulse")


def store_id(tag: str) -> str:
    """String: `SERVER_ID`. Each shard of a cluster has a copy, to show a node that has lost it."""
    return SERVER_ID if tag == META else f"{tag}:node:id"


def replicas(tag: str) -> str:
    """Hash: the replicas of the primary that holds this tag. See `count_replicas.lua`."""
    return f"{tag}:node:replicas"


def probe(shard: int) -> str:
    return in_shard(shard, "probe")


def room_topic(shard: int, process: str) -> str:
    """Channel on which one process hears about its rooms in one shard."""
    return in_shard(shard, f"news:{process}")
