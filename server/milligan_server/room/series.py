"""Points over a room's races. A night is a series with a limit on its rounds."""

from milligan_protocol.vocabulary import PlayerKind
from milligan_server.room.counting import judge
from milligan_server.room.model import Entrant, Room, State
from milligan_server.room.people import profile_of
from milligan_server.room.runs import Placing, rank


def with_points(room: Room) -> Room:
    """Count a race that has just finished."""
    race, series, counts = room.race, room.series, judge(room)
    entrants = dict(series.entrants)
    for player, racer in race.racers.items():
        if racer.kind is not PlayerKind.GHOST:
            before, points = entrants.get(player, Entrant(racer.kind)), counts[player].points
            entrants[player] = Entrant(
                racer.shown_kind,
                before.points + points,
                before.firsts + counts[player].first_in_series,
                {**before.rounds, race.number: points} if series.is_night else {},
            )
    room = room.with_race(points={player: each.points for player, each in counts.items()})
    return room.with_series(entrants=entrants, played=race.number)


def points_of(room: Room, player: str) -> int:
    return entrant.points if (entrant := room.series.entrants.get(player)) else 0


def standings(state: State) -> list[Placing]:
    """By points, and then by first places. The banned are left out."""
    return rank(
        {
            player: (entrant.points, -entrant.firsts)
            for player, entrant in state.room.series.entrants.items()
            if not profile_of(state, player).banned
        }
    )
