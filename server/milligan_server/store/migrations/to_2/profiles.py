"""Writing every player's profile. It takes nothing away, so a second run sees the same."""

from functools import partial
from hashlib import sha256
from time import time
from typing import Final

from msgspec.msgpack import decode, encode

from milligan_server.store import keys
from milligan_server.store.bulk import scan_pairs
from milligan_server.store.migrations.running import Work
from milligan_server.store.migrations.to_2.roll import Fields, Roll, Source

_GUEST_MS: Final = 30 * 86_400_000


async def gather(work: Work) -> None:
    roll = Roll()
    for pattern, read in _READERS.items():
        await work.each(partial(read, work, roll), await work.keys(pattern))

    async def write(found: tuple[str, Fields]) -> None:
        player_digest, profile = found
        if profile.get("banned") and "player" in profile:
            await work.database.call("SADD", keys.BANNED, profile["player"])
        key, life = keys.profile(player_digest), ("PX", _GUEST_MS) * profile.get("guest", True)
        await work.write_if(("GET", key), "", ("SET", key, encode(profile), *life))

    await work.each(write, list(roll.profiles(int(1000 * time()))))


async def _value(work: Work, key: str) -> Fields:
    packed = await work.database.call("GET", key)
    return dict(decode(packed)) if packed else {}


async def _account(work: Work, roll: Roll, key: str) -> None:
    roll.add_account(key[-32:], await _value(work, key))


async def _record(work: Work, roll: Roll, key: str) -> None:
    races = await scan_pairs(work.database, "ZSCAN", key)
    at, name = await work.database.call("HMGET", key.removesuffix("races") + "visit", "at", "name")
    starts = (int(start) for _, start in races)
    roll.add_record(key.split(":")[-2], starts, int(at or 0), name and name.decode())


async def _daily_names(work: Work, roll: Roll, key: str) -> None:
    for player, name in await scan_pairs(work.database, "HSCAN", key):
        roll.add_name(player.decode(), name.decode(), Source.TABLE)


async def _bench(work: Work, roll: Roll, key: str) -> None:
    for entry in (await _value(work, key)).get("entries", ()):
        roll.add_name(entry["player"], entry["name"], Source.TABLE)


async def _rating(work: Work, roll: Roll, key: str) -> None:
    roll.add_name(key[-24:], (await _value(work, key)).get("name"), Source.TABLE)


async def _room(work: Work, roll: Roll, key: str) -> None:
    packed = await work.database.call("HGET", key, "doc")
    if not packed or "people" in (room := decode(packed)):
        return
    for _, author, frame, *_ in room.get("posts", ()):
        await _name(work, roll, {author: decode(frame)}, Source.TALK)
    entrants, racers = room.get("night", {}).get("entrants", {}), room["race"].get("racers", {})
    for named in (room.get("departures", {}), entrants, racers, room.get("seats", {})):
        await _name(work, roll, named, Source.ROOM)


async def _job(work: Work, roll: Roll, key: str) -> None:
    racers = (await _value(work, key)).get("race", {}).get("racers", {})
    await _name(work, roll, racers, Source.ROOM)


async def _name(work: Work, roll: Roll, named: dict[str, Fields], source: Source) -> None:
    for player in filter(is_player, named):
        mark = f"forgotten:{sha256(player.encode()).hexdigest()[:24]}"
        if at := await work.database.call("GET", keys.in_shard(keys.shard_of(player), mark)):
            roll.add_forgetting(player, int(at))
        else:
            roll.add_name(player, named[player].get("name"), source)


def is_player(who: str) -> bool:
    return not who.startswith(("bot-", "ghost-", "removed-"))


_READERS: Final = {
    "{*}:player:*:races": _record,
    "{daily:*}:names": _daily_names,
    "{*}:bench:*": _bench,
    "{ratings:*}:player:*": _rating,
    "{*}:room:*": _room,
    "{*}:job:*:finished": _job,
    "{*}:account:*": _account,
}
