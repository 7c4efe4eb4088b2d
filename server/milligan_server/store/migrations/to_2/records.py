"""What format 1 did not note, worked out from race files, tables and invitations.

0.1.0 counted no races won, and did not note a daily's date. No release noted which deals a player
had seen, or which invitation had let them in.
"""

import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import partial
from typing import Final

import msgspec
from msgspec import Struct
from msgspec.msgpack import decode, encode

from milligan_server.store import keys
from milligan_server.store.bulk import scan_pairs
from milligan_server.store.migrations.running import Work
from milligan_server.store.migrations.to_2.profiles import is_player
from milligan_server.store.migrations.to_2.roll import Fields

_NEWER_FIELDS: Final = {
    "format": "classic",
    "length": "standard",
    "stopped": False,
    "date": None,
    "event": None,
    "challenge": None,
}


class _Run(Struct):
    id: str
    name: str
    place: int


class _File(Struct):
    race: str
    kind: str
    variant: str
    commitment: str
    starts_at: int
    players: list[_Run]
    length: str | None = None


@dataclass
class _Past:
    """Of one player."""

    won: dict[str, str | None] = field(default_factory=dict)
    """For each race, its course if they won it."""
    deals: set[str] = field(default_factory=set)
    latest_name: tuple[int, str] = (0, "")


async def complete(work: Work) -> None:
    pasts: defaultdict[str, _Past] = defaultdict(_Past)
    days: dict[str, str] = {}
    await work.each(partial(_read_file, work, pasts), await work.keys("{*}:file:*"))
    await work.each(partial(_read_day, work, days), await work.keys("{daily:*}:races:*"))
    await work.each(partial(_complete, work, pasts, days), await work.keys("{*}:player:*:races"))
    await work.each(partial(_trace_invitation, work), await work.keys("{*}:invite:*"))


async def _read_file(work: Work, pasts: defaultdict[str, _Past], key: str) -> None:
    classic, sprint = await work.database.call("HMGET", key, "file", "file:2")
    if sprint:
        moves = ("HSET", key, "file", sprint), ("HDEL", key, "file:2")
        await work.write_if(("HGET", key, "file:2"), sprint, *moves)
    if not (packed := classic or sprint):
        return
    file = msgspec.json.decode(zlib.decompress(packed), type=_File)
    course = f"{file.variant}.sprint.{file.length}" if file.length else file.variant
    for run in file.players:
        if is_player(run.id):
            past = pasts[run.id]
            won = run.place == 1 and any(other.place > 1 for other in file.players)
            past.won[file.race] = course if won else None
            past.deals.add(file.commitment[:12])
            past.latest_name = max(past.latest_name, (file.starts_at, run.name))


async def _read_day(work: Work, days: dict[str, str], key: str) -> None:
    for _, race in await scan_pairs(work.database, "HSCAN", key):
        days[race.decode()] = key.rpartition(":")[2]


async def _complete(work: Work, pasts: dict[str, _Past], days: dict[str, str], key: str) -> None:
    record, call = key.removesuffix(":races"), work.database.call
    past = pasts.get(player := record[-24:], _Past())
    recent = f"{record}:recent"
    races = [(old, decode(old)) for old in await call("LRANGE", recent, 0, -1)]
    for _, race in races:  # For races whose files have gone.
        if race["kind"] != "daily" and race["place"] == 1 < race["racers"]:
            past.won.setdefault(race["race"], race["variant"] if _is_classic(race) else None)
    for course, won in Counter(filter(None, past.won.values())).items():
        counter = f"{record}:totals", f"{course}:races_won"
        counted = await call("HGET", *counter)
        if int(counted or 0) < won:
            await work.write_if(("HGET", *counter), counted or "", ("HSET", *counter, won))
    for index, (old, race) in enumerate(races):
        race |= {name: race.get(name, value) for name, value in _NEWER_FIELDS.items()}
        race["date"] = race["date"] or days.get(race["race"])
        if (new := encode(race)) != old:
            await work.write_if(("LINDEX", recent, index), old, ("LSET", recent, index, new))
    for deals in _batches(sorted(past.deals)):
        await work.write_if(("EXISTS", key), 1, ("SADD", f"{record}:deals", *deals))
    await work.rewrite(keys.profile(keys.digest(player)), partial(_named, past.latest_name[1]))


def _is_classic(race: Fields) -> bool:
    """Sprints came with 0.2.0, which counted its wins."""
    return bool(race.get("format", "classic") == "classic")


def _batches(deals: list[str]) -> list[list[str]]:
    """Lua takes only so many arguments at once."""
    return [deals[first : first + 1000] for first in range(0, len(deals), 1000)]


def _named(name: str, profile: Fields) -> Fields | None:
    return (
        profile | {"name": name} if name and "player" in profile and "name" not in profile else None
    )


async def _trace_invitation(work: Work, key: str) -> None:
    """A use by somebody who has since been forgotten is no longer theirs to repeat."""
    packed, members = await work.database.call("GET", key), set()

    def note(user: str, account: Fields) -> Fields | None:
        if "member_since" not in account:
            return None
        members.add(user)
        return account | {"invitation": account.get("invitation", key[-32:])}

    def forget(invitation: Fields) -> Fields:
        users = [user if user in members else "0" * 32 for user in invitation["used_by"]]
        return invitation | {"used_by": users, "ended": invitation.get("ended", False)}

    for user in decode(packed)["used_by"] if packed else ():
        await work.rewrite(
            keys.in_shard(keys.shard_of(user), f"account:{user}"), partial(note, user)
        )
    await work.rewrite(key, forget)
