"""Deleting the copies of names and bans, and putting the banned back for tables to skip."""

from datetime import date, timedelta
from functools import partial
from typing import Final

from msgspec.msgpack import decode, encode

from milligan_server.store import keys
from milligan_server.store.migrations.running import Command, Work
from milligan_server.store.migrations.to_2.roll import Fields, slim_account

_UNUSED: Final = (
    "{*}:bench:*",
    "{daily:*}:names",
    "{*}:player:*:visit",
    "{*}:forgotten:*",
    "{*}:log:*",
    "{identity}:notices",
)


async def slim(work: Work) -> None:
    await work.each(partial(_unbench, work), await work.keys("{*}:bench:*"))
    await work.each(partial(_rating, work), await work.keys("{ratings:*}:player:*"))
    await work.each(partial(work.rewrite, edit=_account), await work.keys("{*}:account:*"))
    if await work.keys("{*}:forgotten:*"):
        await work.database.call("SET", keys.FORGOTTEN_LATELY, 1, "EX", 30 * 86_400)
    for pattern in _UNUSED:
        await work.each(partial(work.database.call, "UNLINK"), await work.keys(pattern))


def _account(old: Fields) -> Fields | None:
    new = slim_account(old)
    if "devices" in old:  # When is not known, but it was after any old backup.
        new.setdefault("signed_out_at", 1)
    return None if new == old else new


async def _unbench(work: Work, key: str) -> None:
    packed = await work.database.call("GET", key)
    for entry in decode(packed)["entries"] if packed else ():
        course = entry["variant"] + (".sprint.standard" if entry.get("format") == "sprint" else "")
        daily, player = f"{keys.PREFIX}{{daily:{course}}}", entry["player"]
        day, rank = date.fromisoformat(entry["day"]), entry["ms"] - entry["score"] * 2**27
        await work.write_if(
            ("ZSCORE", f"{daily}:day:{day}", player),
            "",
            ("ZADD", f"{daily}:day:{day}", rank, player),
            ("ZINCRBY", f"{daily}:week:{day - timedelta(days=day.weekday())}", rank, player),
            ("ZINCRBY", f"{daily}:month:{day.replace(day=1)}", rank, player),
            ("HSET", f"{daily}:races:{day}", player, entry["race"]),
            ("SADD", f"{daily}:days:{player}", str(day)),
        )


async def _rating(work: Work, key: str) -> None:
    old = await work.database.call("GET", key)
    if not old or "name" not in (skill := decode(old)):
        return
    del skill["name"], skill["banned"]
    ladder, _, player = key.rpartition(":player:")
    writes: list[Command] = [
        ("SET", key, encode(skill | {"refunds": {}})) if skill["races"] else ("DEL", key),
        ("HDEL", f"{ladder}:rows", player),
    ]
    if skill["races"] >= 5 and not skill["absent"]:
        writes += [
            ("HSET", f"{ladder}:rows", player, skill["races"]),
            ("ZADD", f"{ladder}:table", -round(1500 + 40 * (skill["mu"] - 25)), player),
            ("ZADD", f"{ladder}:last", skill["steps"][-1][1], player),
        ]
    await work.write_if(("GET", key), old, *writes)
