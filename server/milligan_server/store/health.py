"""Whether a Redis can serve now, and whether it is set up to lose nothing."""

import asyncio
import contextlib
from collections.abc import Iterator
from enum import Enum, auto
from typing import Any, Final, NamedTuple

from redis.exceptions import ResponseError

from milligan_server.store import keys
from milligan_server.store.database import FAILURES, Database, Lane, Script, Unavailable
from milligan_server.store.pipeline import TooFewReplicas
from milligan_server.store.survey import COUNT_REPLICAS, REPLICA_PATIENCE_MS, StoreGone

_PROBE: Final = Script(__package__, "probe")
_TIME: Final = Script(__package__, "time")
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


_DURABLE: Final = {"appendonly": "yes", "appendfsync": "always", "no-appendfsync-on-rewrite": "no"}


class Gravity(Enum):
    LOSES_DATA = auto()
    """A server starts only if it is told to accept that."""
    FAULT = auto()
    """It stops play or soon will, but can be mended under a running server."""
    DOUBT = auto()
    """It may or may not be wrong."""


class Finding(NamedTuple):
    text: str
    """What is wrong, and the cure."""
    gravity: Gravity = Gravity.FAULT


class Health:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def obstacle(self) -> str | None:
        """What a server cannot do now, if anything. This tries a write on every shard."""
        try:
            denied, _ = await asyncio.gather(self._denied(_FOR_NEWS), self._probe())
        except Unavailable as error:
            if isinstance(error.__cause__, TooFewReplicas):
                return f"has too few replicas: {error}"
            if isinstance(error.__cause__, StoreGone):
                return "has lost its store; its log says how to restore it or to start afresh"
            return "cannot store moves"
        return "may not use Redis's channels" if denied else None

    async def findings(self) -> list[Finding]:
        """What could lose data or keep a server from being ready. It changes nothing."""
        found = await self._check_rights()
        for name, info in (await self.describe_primaries()).items():
            if isinstance(info, Exception):
                found.append(Finding(f"The primary at {name} does not answer; start it again."))
            else:
                found += [*await self._check_durability(name, info), *_check_room_to_write(info)]
        if not any(finding.gravity is Gravity.FAULT for finding in found):
            try:
                await self._probe("change nothing", lane=Lane.UPKEEP)
            except Unavailable as error:
                found.append(Finding(f"Redis takes no writes: {error}"))
        return list(dict.fromkeys(found))

    async def describe_primaries(self) -> dict[str, dict[str, Any] | Exception]:
        """Each one's `INFO`, or why there is none. At least one has answered."""

        async def describe(node: dict[str, Any]) -> dict[str, Any] | Exception:
            try:
                return dict(await self._database.client.info(**node))
            except FAILURES as error:
                return error

        try:
            nodes = await self._database.primaries()
            infos = await asyncio.gather(*map(describe, nodes.values()))
            failures = [info for info in infos if isinstance(info, Exception)]
            if len(failures) == len(infos):
                raise failures[0]
        except FAILURES as error:
            raise Unavailable(str(error) or "Redis is not answering.") from error
        return dict(zip(nodes, infos, strict=True))

    async def scarce_memory(self) -> tuple[int, int] | None:
        """The bytes in use and allowed on all primaries together, if any is nearly full."""
        infos = (await self.describe_primaries()).values()
        nodes = [info for info in infos if not isinstance(info, Exception)]
        if len(nodes) < len(infos) or not any(map(_is_nearly_full, nodes)):
            return None
        return sum(node["used_memory"] for node in nodes), sum(node["maxmemory"] for node in nodes)

    async def time(self) -> float:
        """Redis's clock, in seconds."""
        seconds, microseconds = await self._database.run(_TIME, [keys.FORMAT], lane=Lane.UPKEEP)
        return int(seconds) + int(microseconds) / 1e6

    async def _probe(self, *arguments: str, lane: Lane = Lane.OTHER) -> None:
        groups = self._database.groups(range(keys.SHARDS), int)
        run = self._database.run
        await asyncio.gather(
            *(run(_PROBE, [keys.probe(shards[0])], *arguments, lane=lane) for shards in groups)
        )

    async def _check_rights(self) -> list[Finding]:
        found = []
        try:
            if denied := await self._denied(_FOR_NEWS):
                found.append(
                    f"This Redis user may not use channels ({denied}), so no broadcast crosses "
                    f"processes; give it &{keys.EVERY_KEY} +@pubsub."
                )
            if denied := await self._denied(_FOR_DATA):
                found.append(f"This Redis user may not run {denied}; give it {RIGHTS}.")
        except Unavailable as error:
            if not isinstance(error.__cause__, ResponseError):
                raise
            found.append(f"Redis ran no script ({error}); its user needs {RIGHTS}.")
        return [Finding(text) for text in found]

    async def _check_durability(self, name: str, info: dict[str, Any]) -> list[Finding]:
        database, config = self._database, dict[Any, Any]()
        node = (await database.primaries()).get(name, {})
        try:
            config = await database.client.config_get(*_DURABLE, **node)
        except ResponseError:  # Hosted ones often refuse CONFIG.
            if "aof_enabled" in info:
                config = {"appendonly": "yes" if info["aof_enabled"] else "no"}
        wanted = present = 0
        with contextlib.suppress(Unavailable):  # Whatever stops this is found by another check.
            key = keys.replicas(database.survey.home_of(name))
            wanted, present = await database.run(
                COUNT_REPLICAS, [key], REPLICA_PATIENCE_MS, 1, lane=Lane.UPKEEP
            )
        wanted = wanted if database.replicas is None else database.replicas
        return [*_check_keeping(info, config, wanted), *_check_replicas(present, wanted)]

    async def _denied(self, commands: list[str]) -> str:
        names = await self._database.run(_DENIED, [keys.FORMAT], *commands, lane=Lane.UPKEEP)
        return b", ".join(dict.fromkeys(names)).decode()


def _is_nearly_full(info: dict[str, Any]) -> bool:
    return bool((most := info.get("maxmemory")) and info["used_memory"] > _NEARLY_FULL * most)


def _check_keeping(info: dict[str, Any], config: dict[Any, Any], copies: int) -> Iterator[Finding]:
    if (policy := info.get("maxmemory_policy", "noeviction")) != "noeviction":
        text = f"Redis may evict keys ({policy}); set maxmemory-policy noeviction."
        yield Finding(text, Gravity.LOSES_DATA)
    unsafe = [f"{name} {safe}" for name, safe in _DURABLE.items() if config.get(name, safe) != safe]
    cure = f"set {' and '.join(unsafe)}."
    if unsafe and copies:
        text = f"Only replicas keep Redis's latest writes through a crash; to be safer, {cure}"
        yield Finding(text, Gravity.DOUBT)
    elif unsafe:
        text = f"Redis acknowledges writes that neither a disk nor a replica holds; {cure}"
        yield Finding(text, Gravity.LOSES_DATA)
    elif config.keys() != _DURABLE.keys() or "maxmemory_policy" not in info:
        yield Finding(
            "Redis will not say whether it keeps every write; allow +config|get, or make sure "
            "yourself that it has appendfsync always and maxmemory-policy noeviction.",
            Gravity.DOUBT,
        )


def _check_replicas(present: int, wanted: int) -> Iterator[Finding]:
    if present < wanted:
        yield Finding(
            f"A primary has {present} of the {wanted} replicas that writes wait for; "
            "start the missing one, or lower --replicas."
        )
    elif wanted < present:
        yield Finding(
            "A failover could promote a replica that was not waited for; leave --replicas out.",
            Gravity.DOUBT,
        )


def _check_room_to_write(info: dict[str, Any]) -> Iterator[Finding]:
    if info.get("role") == "slave":
        yield Finding("This Redis is a replica, and takes no writes; name its primary in --redis.")
    if _is_nearly_full(info):
        yield Finding(
            f"Redis's memory is full or nearly so ({info['used_memory_human']} of "
            f"{info['maxmemory_human']}); raise maxmemory, or lower --keep-races-mib."
        )
    writes = ("aof_last_write_status", "aof_last_bgrewrite_status", "rdb_last_bgsave_status")
    if any(info.get(status, "ok") != "ok" for status in writes):
        yield Finding("Redis has failed to write to its disk; free some space, and read its log.")
