"""Points over several races: a room's open-ended series, or a night of so many rounds."""

from msgspec.structs import replace

from milligan_protocol.vocabulary import PlayerKind
from milligan_server.room.model import Entrant, Night, Room
from milligan_server.room.runs import Placing, placings, placings_of_people, rank


def awards(room: Room) -> dict[str, Placing]:
    """Who gets what for a finished race. In a night, only people give and take points."""
    night = room.night
    if night and room.race.number > night.rounds:  # It was ended during this round's countdown.
        return {}
    ranked = placings_of_people(room.race) if night else placings(room.race)
    return {placing.player: placing for placing in ranked}


def with_points(room: Room) -> Room:
    """Count a race that has just finished."""
    awarded, points = awards(room), dict(room.points)
    for player, placing in awarded.items():
        points[player] = points.get(player, 0) + placing.points
    room = replace(room, points=points)
    if room.night is None or room.night.over:
        return room
    entrants = dict(room.night.entrants)
    for player, racer in room.race.racers.items():
        if racer.kind is not PlayerKind.GHOST:
            before = entrants.get(player) or Entrant(racer.name, racer.kind)
            placing = awarded.get(player) or Placing(player, place=0, points=0)
            rounds = {**before.points, room.race.number: placing.points}
            firsts = before.firsts + (placing.place == 1)
            entrants[player] = Entrant(racer.name, racer.kind, rounds, firsts)
    return room.with_night(entrants=entrants, played=room.race.number)


def night_placings(night: Night) -> list[Placing]:
    """By points, and then by first places."""
    entrants = night.entrants.items()
    return rank({who: (sum(each.points.values()), -each.firsts) for who, each in entrants})
