"""Whether a Redis can serve now, and whether it is set up to lose nothing."""

import asyncio
import contextlib
from collections.abc import Iterator
from typing import Any, Final

from redis.exceptions import ResponseError

from milligan_server.store import keys
from milligan_server.store.database import FAILURES, Database, Lane, Script, Unavailable
from milligan_server.store.pipeline import TooFewReplicas

UNREADABLE_FSYNC: Final = (
    "Redis will not say whether it writes every move to disk at once; "
    "allow +config|get, or make sure yourself that appendfsync is always."
)

_PROBE: Final = Script(__package__, "probe")
_DENIED: Final = Script(__package__, "denied_commands")
_TOPICS: Final = (keys.PLAYER_TOPIC, keys.room_topic(0, "any"))
_FOR_NEWS: Final = [
    command for topic in _TOPICS for command in (f"SSUBSCRIBE {topic}", f"SPUBLISH {topic} news")
]
# One of each kind that the store uses.
_FOR_DATA: Final = [
    f"{name} {keys.probe(0)} {arguments}"
    for name, arguments in {
        "SET": "1",
        "HSET": "a 1",
        "RPUSH": "1",
        "SADD": "1",
        "ZADD": "1 a",
        "PEXPIRE": "1",
        "DEL": "",
    }.items()
]
RIGHTS: Final = f"~{keys.EVERY_KEY} &{keys.EVERY_KEY} +@all -@dangerous +info +config|get"
_NEARLY_FULL: Final = 0.9


class Health:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def obstacle(self) -> str | None:
        """What a server cannot do now, if anything. This tries a write on every shard."""
        groups = self._database.groups(range(keys.SHARDS), int)
        probes = (self._database.run(_PROBE, [keys.probe(shards[0])]) for shards in groups)
        denied, *written = await asyncio.gather(
            self._denied(_FOR_NEWS), *probes, return_exceptions=True
        )
        for outcome in written:
            if isinstance(outcome, Unavailable) and isinstance(outcome.__cause__, TooFewReplicas):
                return f"has too few replicas: {outcome}"
        if any(isinstance(outcome, BaseException) for outcome in (denied, *written)):
            return "cannot store moves"
        return "may not use Redis's channels" if denied else None

    async def risks(self) -> list[str]:
        """What could lose data or stop play, on any node, each with its cure. It only reads."""
        client, found = self._database.client, list[str]()
        try:
            if denied := await self._denied(_FOR_NEWS):
                found.append(
                    f"This Redis user may not use channels ({denied}), so no broadcast crosses "
                    f"processes; give it &{keys.EVERY_KEY} +@pubsub."
                )
            if denied := await self._denied(_FOR_DATA):
                found.append(f"This Redis user may not run {denied}; give it {RIGHTS}.")
        except Unavailable as error:
            found.append(f"Redis ran no script ({error}); its user needs {RIGHTS}.")
        for node in self._database.primaries():
            with contextlib.suppress(*FAILURES):
                info, config = await client.info(**node), {}
                with contextlib.suppress(ResponseError):  # Hosted ones often refuse CONFIG.
                    config = await client.config_get("appendfsync", "save", **node)
                found += [*_risks_to_data(info, config), *_risks_to_play(info)]
                found += _risks_of_replicas(
                    info.get("connected_slaves", 0), self._database.replicas
                )
        return list(dict.fromkeys(found))

    async def scarce_memory(self) -> tuple[int, int] | None:
        """The bytes in use and allowed on all primaries together, if any is nearly full."""
        client = self._database.client
        try:
            nodes = [await client.info("memory", **node) for node in self._database.primaries()]
        except FAILURES as error:
            raise Unavailable(str(error)) from error
        if not any(map(_is_nearly_full, nodes)):
            return None
        return sum(node["used_memory"] for node in nodes), sum(node["maxmemory"] for node in nodes)

    async def time(self) -> float:
        """Redis's clock, in seconds."""
        seconds, microseconds = await self._database.client.time()
        return float(seconds + microseconds / 1e6)

    async def _denied(self, commands: list[str]) -> str:
        names = await self._database.run(_DENIED, [keys.FORMAT], *commands, lane=Lane.UPKEEP)
        return b", ".join(dict.fromkeys(names)).decode()


def _is_nearly_full(info: dict[str, Any]) -> bool:
    return bool((most := info.get("maxmemory")) and info["used_memory"] > _NEARLY_FULL * most)


def _risks_to_data(info: dict[str, Any], config: dict[Any, Any]) -> Iterator[str]:
    policy = info.get("maxmemory_policy", "noeviction")
    if policy != "noeviction":
        yield f"Redis may evict races ({policy}); set maxmemory-policy noeviction."
    if info.get("aof_enabled") == 0:
        kept = "nothing" if config.get("save") == "" else "at most snapshots"
        yield f"Redis keeps {kept} on disk; set appendonly yes and appendfsync always."
    elif "appendfsync" not in config:
        yield UNREADABLE_FSYNC
    elif config["appendfsync"] != "always":
        yield "A power cut can lose Redis's latest moves; set appendfsync always."


def _risks_of_replicas(found: int, wanted: int) -> Iterator[str]:
    if found < wanted:
        yield f"A Redis primary has {found} of the {wanted} replicas that --replicas asks for."
    elif 0 < wanted < found:
        yield f"A failover could promote a replica that was not waited for; set --replicas {found}."


def _risks_to_play(info: dict[str, Any]) -> Iterator[str]:
    if info.get("role") == "slave":
        yield "This Redis is a replica, and takes no writes; name its primary in --redis."
    if _is_nearly_full(info):
        yield (
            f"Redis's memory is full or nearly so ({info['used_memory_human']} of "
            f"{info['maxmemory_human']}); raise maxmemory, or lower --keep-races-mib."
        )
    writes = ("aof_last_write_status", "aof_last_bgrewrite_status", "rdb_last_bgsave_status")
    if any(info.get(status, "ok") != "ok" for status in writes):
        yield "Redis has failed to write to its disk; free some space there, and read its log."
