"""Everything that a client is shown of a room, built field by field.

Nothing here copies a stored object and deletes its secrets, and the only way to a seed is
`revealed_seed`.
"""

from collections.abc import Mapping, Sequence

from msgspec.structs import asdict

from milligan_protocol import messages, names
from milligan_protocol.cards import card_names
from milligan_protocol.deals import commitment_for
from milligan_protocol.vocabulary import LeftReason, NightState, Phase
from milligan_server.engine import Game, Position
from milligan_server.room.files import REMOVED_NAME
from milligan_server.room.kinds import KINDS
from milligan_server.room.model import Night, Room, Seat, State
from milligan_server.room.runs import Placing, placings, tally
from milligan_server.room.scoring import awards, night_placings
from milligan_server.room.secrecy import revealed_opening, revealed_seed


def is_news(before: Room, after: Room) -> bool:
    """Whether a change needs an `announcement`: a new stage, or a change to what has ended."""
    if after.stage != before.stage:
        return True
    if after.race.phase is not Phase.FINISHED:
        return False
    return after.race.racers != before.race.racers or night_table(after) != night_table(before)


def announcement(state: State) -> list[messages.Message]:
    """What everyone in a room is told when it reaches a new race or phase."""
    return [room(state), *outcome(state)]


def outcome(state: State) -> list[messages.Message]:
    """How the room's race and its night came out, once that race is over."""
    if state.room.race.phase is not Phase.FINISHED:
        return []
    table = night_table(state.room)
    return [result(state), table] if table else [result(state)]


def room(state: State) -> messages.Room:
    stored, race = state.room, state.room.race
    started = race.phase is not Phase.LOBBY
    labels = _labels(stored)
    return messages.Room(
        code=stored.code,
        race=race.id,
        kind=stored.kind,
        phase=race.phase,
        variant=race.deal.variant,
        undo=stored.settings.undo,
        time_limit=stored.settings.time_limit,
        countdown=stored.settings.countdown,
        host=stored.host,
        commitment=commitment_for(race.deal.variant, race.deal.seed),
        seed=revealed_seed(race, state.now),
        seed_source=race.deal.source,
        proven=race.deal.proof is not None,
        grade=race.deal.grade,
        wanted_grade=stored.settings.grade,
        spectate=stored.settings.spectate,
        number=race.number,
        starts_at=race.starts_at if started else None,
        ends_at=race.ends_at if started else None,
        players=[_player(state, player, labels) for player in stored.seats],
        date=stored.date,
        format=race.deal.format,
        length=stored.settings.length,
        grace=stored.settings.grace,
        opening=revealed_opening(race, state.now),
        leavers=[_player(state, who, labels) for who in race.racers if who not in stored.seats],
        lent_by=stored.lent_by,
        removed=[
            messages.Removed(player, names.shown(departure.name))
            for player, departure in stored.departures.items()
            if departure.reason is LeftReason.REMOVED and departure.name
        ],
        listed=stored.settings.listed,
        rated=stored.settings.rated,
        rounds=stored.settings.rounds,
        pause=stored.settings.pause,
        announce=stored.settings.announce,
        night=_night_state(stored.night) if stored.night else None,
        next_at=stored.begins_at,
    )


def progress(state: State, player: str) -> messages.PlayerProgress:
    run = tally(state, player)
    return messages.PlayerProgress(
        id=player,
        foundation=run.foundation,
        score=run.score,
        ms=run.ms,
        rows_left=run.rows_left,
        status=run.status,
        ended=run.ended,
        retire_at=run.retire_at,
    )


def result(state: State) -> messages.Result:
    race = state.room.race
    labels = _labels(state.room)
    points = {player: award.points for player, award in awards(state.room).items()}
    standings = [
        _standing(state.room, each, labels[each.player], points.get(each.player, 0))
        for each in placings(race)
    ]
    seed, opening = revealed_seed(race, state.now), revealed_opening(race, state.now)
    return messages.Result(race.id, seed, standings, opening)


def night_table(stored: Room) -> messages.NightTable | None:
    if (night := stored.night) is None:
        return None
    labels = names.labels({player: entrant.name for player, entrant in night.entrants.items()})
    standings = []
    for placing in night_placings(night):
        entrant = night.entrants[placing.player]
        standings.append(
            messages.NightStanding(
                id=placing.player,
                name=entrant.name,
                label=labels[placing.player],
                kind=entrant.kind,
                place=placing.place,
                points=sum(entrant.points.values()),
                rounds=[entrant.points.get(number + 1) for number in range(night.played)],
            )
        )
    return (messages.Final if night.over else messages.NightTable)(night.played, standings)


def listing(stored: Room) -> messages.ListedRoom | None:
    """What strangers are shown of a room, if anything."""
    kind, race = KINDS[stored.kind], stored.race
    one_race = kind.gathers_ms is not None
    if not stored.settings.listed or kind.refuses_strangers or not stored.present():
        return None
    if one_race and race.phase is Phase.FINISHED:
        return None
    return messages.ListedRoom(
        code=stored.code,
        kind=stored.kind,
        variant=race.deal.variant,
        format=race.deal.format,
        length=race.deal.length,
        phase=race.phase,
        players=len(stored.seats),
        joinable=len(stored.seats) < kind.seats and (race.phase is Phase.LOBBY or not one_race),
    )


def board(race: str, seq: int, game: Game, *, legal: bool) -> messages.Board:
    position = game.position
    view = messages.Board(
        race=race,
        seq=seq,
        columns=[card_names(column) for column in position.columns],
        foundations=list(position.foundations),
        reserve=card_names(position.reserve),
        rows_left=position.rows_left,
    )
    if legal:
        add_choices(view, game)
    return view


def add_choices(view: messages.Board | messages.Ack, game: Game) -> None:
    """What a client that holds no rules needs to know of a position."""
    view.legal, view.best, view.safe = game.choices()


def rival(player: str, race: str, seq: int, position: Position) -> messages.Rival:
    return messages.Rival(
        player=player,
        race=race,
        seq=seq,
        columns=[card_names(column) for column in position.columns],
        foundations=list(position.foundations),
        reserve=card_names(position.reserve),
        rows_left=position.rows_left,
    )


def label_entries(
    entries: Sequence[messages.Entry | messages.RatingEntry | messages.Rivalry],
) -> None:
    labels = names.labels({entry.id: entry.name for entry in entries})
    for entry in entries:
        if labels[entry.id] != entry.name:
            entry.label = labels[entry.id]


def _night_state(night: Night) -> NightState:
    if night.over:
        return NightState.OVER
    return NightState.HELD if night.held else NightState.RUNNING


def _player(state: State, player: str, labels: Mapping[str, str]) -> messages.Player:
    stored = state.room
    if (seat := stored.seats.get(player)) is None:
        racer = stored.race.racers[player]
        seat = Seat(racer.name, racer.kind, offline_since=state.now)
    return messages.Player(
        **asdict(progress(state, player)),
        name=seat.name,
        label=labels[player],
        kind=seat.kind,
        ready=seat.ready,
        online=seat.online,
        points=stored.points.get(player, 0),
        strength=seat.strength,
    )


def _standing(stored: Room, placing: Placing, label: str, points: int) -> messages.Standing:
    racer, run = stored.race.racers[placing.player], stored.race.final[placing.player]
    return messages.Standing(
        id=placing.player,
        name=racer.name,
        label=REMOVED_NAME if racer.name == REMOVED_NAME else label,
        kind=racer.kind,
        status=run.status,
        place=placing.place,
        score=run.score,
        ms=run.ms,
        points=points,
        total=stored.points.get(placing.player, points),
        stopped=racer.stopped,
        played_on_from=run.played_on_from,
    )


def _labels(stored: Room) -> dict[str, str]:
    racers = {player: racer.name for player, racer in stored.race.racers.items()}
    return names.labels(racers | {player: seat.name for player, seat in stored.seats.items()})
