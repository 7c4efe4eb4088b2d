"""Rooms and unfiled races: no names, no levels, and one series in place of points and a night."""

from functools import partial
from typing import Final

from msgspec.msgpack import decode, encode

from milligan_server.store import keys
from milligan_server.store.migrations.running import Command, Work
from milligan_server.store.migrations.to_2.profiles import is_player
from milligan_server.store.migrations.to_2.roll import Fields

_NO_OUTAGE_YET: Final = [0, 600_000]
_SCORE, _MS, _MOVED = 1, 2, 8


async def rewrite(work: Work) -> None:
    await work.each(partial(_rewrite_room, work), await work.keys("{*}:room:*"))
    await work.each(partial(work.rewrite, edit=_job), await work.keys("{*}:job:*:finished"))
    # All that such a job had left to do was to post to a chat.
    await work.each(partial(work.database.call, "UNLINK"), await work.keys("{*}:job:*:night"))


async def _rewrite_room(work: Work, key: str) -> None:
    doc, gate = await work.database.call("HMGET", key, "doc", "gate")
    if not doc or "people" in (old := decode(doc)):
        return
    code = old["code"]
    due, gate = keys.due(keys.shard_of(code)), encode(decode(gate) + _NO_OUTAGE_YET)
    writes: list[Command] = [("HSET", key, "doc", encode(_room(old)), "gate", gate)]
    if key != keys.room(code):
        writes += [("RENAME", key, keys.room(code)), ("ZREM", f"{due}:2", code)]
    await work.write_if(("HGET", key, "doc"), doc, *writes, ("ZADD", due, 0, code))


def _room(old: Fields) -> Fields:
    race, seats, night = old["race"], old.get("seats", {}), old.get("night")
    posts = [
        [at, author, (said := decode(frame)).get("text") or said["reaction"], *rest]
        for at, author, frame, *rest in old.get("posts", ())
    ]
    departures, racers = old.get("departures", {}), race.get("racers", {})
    named = racers | seats  # First, so that their labels stay as they were.
    authors: Fields = {author: {} for _, author, *_ in posts}
    for others in ((night or {}).get("entrants", {}), departures, authors):
        named |= {who: each for who, each in others.items() if who not in named}
    people: dict[str, Fields] = {
        who: {"since": old["touched_at"]}
        | ({} if is_player(who) else {"name": each["name"] or "Bot"})
        for who, each in named.items()
    }
    for who, departure in departures.items():
        people[who] |= {"left": departure["reason"], "left_at": departure["at"]}
    new_race = _race(old, old["host"])
    new_race["points"] = _points(race, people_only=night is not None)
    return _without(old, "watchers", "points", "departures", "night", "date") | {
        "race": new_race,
        "people": people,
        "seats": {
            who: _without(seat, "name", "link", "formats") | {"visit": seat.get("link")}
            for who, seat in seats.items()
        },
        "series": _night(night, race["id"]) if night else _series(old, named),
        "posts": posts,
    }


def _race(room: Fields, host: str) -> Fields:
    old, settings, deal, day = (
        room["race"],
        room["settings"],
        room["race"]["deal"],
        room.get("date"),
    )
    course = deal["variant"] + (".sprint.standard" if "opening" in deal else "")
    return _without(old, "recordings") | {
        "origin": {"event": f"daily:{course}:{day}", "date": day} if day else {},
        "deal": deal | {"chosen": "opening" in deal and deal["source"] == "host"},
        "called_at": max(old.get("starts_at", 0) - 1000 * settings["countdown"], 0),
        "playbacks": old.get("recordings", {}),
        "racers": {
            who: _without(racer, "name", "stopped")
            | ({"cut": {"by": host}} if racer.get("stopped") else {})
            for who, racer in old.get("racers", {}).items()
        },
    }


def _points(race: Fields, *, people_only: bool) -> dict[str, int]:
    kinds = ("human",) if people_only else ("human", "bot")
    marks = {
        who: (run[_SCORE], -run[_MS])
        for who, run in race.get("final", {}).items()
        if race["racers"][who]["kind"] in kinds
    }
    return {who: 1 + sum(other < mark for other in marks.values()) for who, mark in marks.items()}


def _night(old: Fields, race: str) -> Fields:
    entrants = {
        who: _without(each, "name") | {"points": sum(rounds.values()), "rounds": rounds}
        for who, each in old.get("entrants", {}).items()
        for rounds in [each["points"]]
    }
    return old | {"id": race, "entrants": entrants}


def _series(room: Fields, named: dict[str, Fields]) -> Fields:
    race = room["race"]
    entrants = {
        who: {"kind": named[who].get("kind", "human"), "points": points}
        for who, points in room.get("points", {}).items()
        if who in named
    }
    return {
        "played": race.get("number", 1) - (race.get("phase") != "finished"),
        "entrants": entrants,
    }


def _job(old: Fields) -> Fields | None:
    if "room" in old:
        return None
    race = _race(old, host="")
    for who, run in race["final"].items():
        run += [None] * (_MOVED - len(run)) + [bool(old["turns"].get(who))]
    room = {field: old[field] for field in ("code", "kind", "settings")}
    room |= {"host": "", "race": race, "touched_at": old["finished_at"]}
    return {"room": room, "finished_at": old["finished_at"], "file": old["file"]}


def _without(fields: Fields, *names: str) -> Fields:
    return {name: value for name, value in fields.items() if name not in names}
