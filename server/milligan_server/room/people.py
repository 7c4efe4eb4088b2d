"""Who is who in a room.

A room stores no player's name, but looks it up in their profile. It stores only the number that
tells two Sams apart, so that a label lasts as long as the room, or until its player is renamed.
"""

from collections.abc import Mapping
from typing import Final, TypeVar

from msgspec.structs import replace

from milligan_protocol import limits, names
from milligan_protocol.vocabulary import LeftReason
from milligan_server.room.model import Person, Profile, Room, State

_Value = TypeVar("_Value")

REMOVED_NAME: Final = "(removed)"
_NOBODY: Final = Profile()
_MOST_PEOPLE: Final = 2 * limits.SEATS + limits.WATCHERS


def name_and_label(profiles: Mapping[str, Profile]) -> dict[str, tuple[str, str]]:
    """For the rows of a table. Whoever had a name first keeps it."""
    in_order = sorted(profiles.items(), key=lambda item: (item[1].named_at, item[0]))
    shown = {player: each.name for player, each in in_order if each.name and not each.banned}
    labelled = {player: (shown[player], label) for player, label in names.labels(shown).items()}
    return dict.fromkeys(profiles, (REMOVED_NAME, REMOVED_NAME)) | labelled


def profile_of(state: State, who: str) -> Profile:
    return state.profiles.get(state.room.people[who].ghost_of or who, _NOBODY)


def name_of(state: State, who: str, *, since: int | None = None) -> str | None:
    """`None` for the banned, and for those forgotten since they entered, or `since` then."""
    person, profile = state.room.people[who], profile_of(state, who)
    began = person.since if since is None else min(since, person.since)
    hidden = profile.banned or 0 < profile.forgotten_at >= began
    return person.name or (None if hidden else profile.name)


def named(state: State, who: str, *, since: int | None = None) -> tuple[str, str]:
    """A name and its label."""
    if (name := name_of(state, who, since=since)) is None:
        return REMOVED_NAME, REMOVED_NAME
    return name, names.numbered(name, state.room.people[who].number or 1)


def with_arrival(room: Room, who: str, now: int, **fields: object) -> Room:
    """Somebody has entered, for the first time or again."""
    if who not in room.people:
        room = _with_room_for_one(room)
        room = replace(room, people={**room.people, who: Person(since=now)})
    return room.with_person(who, since=now, **fields)


def with_profiles_taken_in(state: State) -> Room:
    """Number the newcomers and the renamed, and drop the talk of the forgotten."""
    room = state.room
    changed = {
        who: profile
        for who, person in room.people.items()
        if (profile := profile_of(state, who)).changed_at > person.profile_at or not person.number
    }
    if not changed:
        return room
    unnumbered = {
        who: room.people[who].name or profile.name or REMOVED_NAME
        for who, profile in changed.items()
        if not room.people[who].number or profile.named_at > room.people[who].profile_at
    }
    taken = (named(state, who)[1] for who in room.people.keys() - unnumbered.keys())
    numbers = names.numbers(unnumbered, taken)
    for who, profile in changed.items():
        number = numbers.get(who, room.people[who].number)
        room = room.with_person(who, number=number, profile_at=profile.changed_at)
    posts = (post for post in room.posts if post.at > profile_of(state, post.author).forgotten_at)
    return replace(room, posts=tuple(posts))


def without(mapping: dict[str, _Value], key: str) -> dict[str, _Value]:
    return {other: value for other, value in mapping.items() if other != key}


def _with_room_for_one(room: Room) -> Room:
    """Past the limit, let go of whoever entered longest ago, and of the removed last of all."""
    if len(room.people) < _MOST_PEOPLE:
        return room
    needed = {
        *room.seats,
        *room.race.racers,
        *(watcher.player for watcher in room.watchers.values()),
        *(post.author for post in room.posts),
        *(room.series.entrants if room.series.is_night else ()),
    }
    spare = [
        (person.left is LeftReason.REMOVED, person.since, who)
        for who, person in room.people.items()
        if who not in needed
    ]
    if not spare:
        return room
    *_, oldest = min(spare)
    room = room.with_series(entrants=without(room.series.entrants, oldest))
    return replace(room, people=without(room.people, oldest))
