"""Everything that a client is shown of a room, built field by field.

Nothing here copies a stored object and deletes its secrets, and the only way to a seed is
`revealed_seed`.
"""

from collections.abc import Mapping

from msgspec.structs import asdict

from milligan_protocol import messages
from milligan_protocol.cards import card_names
from milligan_protocol.deals import commitment_for
from milligan_protocol.vocabulary import Phase
from milligan_server.engine import Game, Position
from milligan_server.race.model import Room, State
from milligan_server.race.runs import placings, tally
from milligan_server.race.secrecy import revealed_seed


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
    standings = [
        messages.Standing(
            id=placing.player,
            name=race.racers[placing.player].name,
            label=labels[placing.player],
            kind=race.racers[placing.player].kind,
            status=race.final[placing.player].status,
            place=placing.place,
            score=race.final[placing.player].score,
            ms=race.final[placing.player].ms,
            points=placing.points,
        )
        for placing in placings(race)
    ]
    return messages.Result(race.id, revealed_seed(race, state.now), standings)


def board(race: str, seq: int, game: Game, *, legal: bool) -> messages.Board:
    position = game.position
    return messages.Board(
        race=race,
        seq=seq,
        columns=[card_names(column) for column in position.columns],
        foundations=list(position.foundations),
        reserve=card_names(position.reserve),
        rows_left=position.rows_left,
        legal=game.legal_moves() if legal else None,
    )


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


def _player(state: State, player: str, labels: Mapping[str, str]) -> messages.Player:
    seat = state.room.seats[player]
    return messages.Player(
        **asdict(progress(state, player)),
        name=seat.name,
        label=labels[player],
        kind=seat.kind,
        ready=seat.ready,
        online=seat.online,
        points=state.room.points.get(player, 0),
        strength=seat.strength,
    )


def _labels(stored: Room) -> dict[str, str]:
    """Names that tell everyone apart: the first Fox keeps it, and the next is `Fox #2`."""
    names = {player: racer.name for player, racer in stored.race.racers.items()}
    names |= {player: seat.name for player, seat in stored.seats.items()}
    labels: dict[str, str] = {}
    taken: set[str] = set()
    for player, name in names.items():
        label, number = name, 1
        while label.casefold() in taken:
            number += 1
            label = f"{name} #{number}"
        labels[player] = label
        taken.add(label.casefold())
    return labels
