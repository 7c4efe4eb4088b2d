"""The server's outage is not the players' time.

The store adds up the time in which it could take no move for over five seconds.
A room remembers how much of that total it has allowed for, and whoever loads it gives back the
rest, so each outage is given back once.
"""

from typing import Final

from msgspec.structs import replace

from milligan_protocol.vocabulary import Phase
from milligan_server.room.model import Race, Room

MOST_MS: Final = 600_000
"""A race that has lost more than this in all ends as it stood."""


def with_time_given_back(room: Room, outages_ms: int) -> Room:
    race, lost = room.race, outages_ms - room.outages_ms
    if not lost:
        return room
    room = replace(room, outages_ms=outages_ms)
    if lost < 0 or race.phase in (Phase.LOBBY, Phase.FINISHED):
        return room
    return room.with_race(
        starts_at=race.starts_at + lost,
        ends_at=race.ends_at + lost,
        lost_ms=race.lost_ms + lost,
        racers={player: replace(racer, warning=None) for player, racer in race.racers.items()},
    )


def was_abandoned(race: Race) -> bool:
    return race.lost_ms > MOST_MS
