"""What clients are shown of how a race and its series came out."""

from milligan_protocol import messages
from milligan_protocol.vocabulary import Phase, PlayerKind
from milligan_server.room import series, views
from milligan_server.room.counting import note_on
from milligan_server.room.kinds import KINDS
from milligan_server.room.model import Room, State
from milligan_server.room.people import named
from milligan_server.room.runs import Placing, placings
from milligan_server.room.secrecy import revealed_opening, revealed_seed


def is_news(before: Room, after: Room) -> bool:
    """Whether a change needs an `announcement`: a new stage, or a change to what has ended."""
    if after.stage != before.stage:
        return True
    if after.race.phase is not Phase.FINISHED:
        return False
    ranked = {*after.race.racers, *after.series.entrants}
    renamed = any(after.people[who].profile_at != before.people[who].profile_at for who in ranked)
    return renamed or after.series.rounds != before.series.rounds


def announcement(state: State) -> list[messages.Message]:
    """What everyone in a room is told when it reaches a new race or phase."""
    return [views.room(state), *outcome(state)]


def outcome(state: State) -> list[messages.Message]:
    """How the room's race and its night came out, once that race is over."""
    if state.room.race.phase is not Phase.FINISHED:
        return []
    table = night_table(state)
    return [result(state), table] if table else [result(state)]


def result(state: State) -> messages.Result:
    race, races = state.room.race, state.room.series
    has_ghosts = any(racer.kind is PlayerKind.GHOST for racer in race.racers.values())
    everyone = placings(race, with_ghosts=True) if has_ghosts else []
    return messages.Result(
        race=race.id,
        seed=revealed_seed(state),
        standings=[
            _standing(state, placing)
            for placing in placings(race, with_ghosts=KINDS[state.room.kind].can_be_won)
            if race.racers[placing.player].kind is not PlayerKind.GHOST
        ],
        opening=revealed_opening(state),
        with_ghosts=[_standing(state, placing) for placing in everyone],
        series=_series_rows(state) if races.played > 1 and not races.is_night else [],
        called_off=race.called_off,
    )


def night_table(state: State) -> messages.NightTable | None:
    night = state.room.series
    if not night.is_night:
        return None
    kind = messages.NightTable if night.rounds_left else messages.Final
    return kind(night.played, _series_rows(state))


def _series_rows(state: State) -> list[messages.NightStanding]:
    races, rows = state.room.series, []
    rounds = range(1, races.played + 1) if races.is_night else ()
    for placing in series.standings(state):
        entrant, (name, label) = races.entrants[placing.player], named(state, placing.player)
        rows.append(
            messages.NightStanding(
                id=placing.player,
                name=name,
                label=label,
                kind=entrant.kind,
                place=placing.place,
                points=entrant.points,
                firsts=entrant.firsts,
                rounds=[entrant.rounds.get(number) for number in rounds],
            )
        )
    return rows


def _standing(state: State, placing: Placing) -> messages.Standing:
    race, player = state.room.race, placing.player
    racer, run = race.racers[player], race.final[player]
    name, label = named(state, player, since=race.called_at)
    return messages.Standing(
        id=player,
        name=name,
        label=label,
        kind=racer.shown_kind,
        status=run.status,
        place=placing.place,
        score=run.score,
        ms=run.ms,
        points=race.points.get(player, 0),
        total=series.points_of(state.room, player),
        stopped=racer.cut is not None,
        note=note_on(race, player),
        played_on_from=run.played_on_from,
    )
