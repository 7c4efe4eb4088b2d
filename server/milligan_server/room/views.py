"""Everything that a client is shown of a room, built field by field.

Nothing here copies a stored object and deletes its secrets, and the only way to a seed is
`revealed_seed`.
"""

from collections.abc import Mapping

from msgspec.structs import asdict, replace

from milligan_protocol import messages, names
from milligan_protocol.cards import card_names
from milligan_protocol.deals import commitment_for
from milligan_protocol.vocabulary import LeftReason, NightState, Phase
from milligan_server.engine import Game, Position
from milligan_server.room.counting import stakes
from milligan_server.room.kinds import KINDS, is_coached
from milligan_server.room.model import Post, Room, Seat, Series, State
from milligan_server.room.people import name_of, named
from milligan_server.room.runs import places, tally
from milligan_server.room.secrecy import revealed_opening, revealed_seed
from milligan_server.room.series import points_of


def room(state: State) -> messages.Room:
    stored, race = state.room, state.room.race
    started = race.phase is not Phase.LOBBY
    runs = placed({player: progress(state, player) for player in race.racers})
    watchers = dict.fromkeys(watcher.player for watcher in stored.watchers.values())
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
        seed=revealed_seed(state),
        seed_source=race.deal.source,
        proven=race.deal.proof is not None,
        grade=race.deal.grade,
        wanted_grade=stored.settings.grade,
        spectate=stored.settings.spectate,
        number=race.number,
        starts_at=race.starts_at if started else None,
        ends_at=race.ends_at if started else None,
        players=[_player(state, runs.get(who) or progress(state, who)) for who in stored.seats],
        **asdict(race.origin),
        club=stored.club,
        format=race.deal.format,
        length=stored.settings.length,
        grace=stored.settings.grace,
        opening=revealed_opening(state),
        leavers=[_player(state, run) for who, run in runs.items() if who not in stored.seats],
        watchers=[messages.Named(who, *named(state, who)) for who in watchers],
        lent_by=stored.lent_by,
        removed=[
            messages.Named(who, *named(state, who))
            for who, person in stored.people.items()
            if person.left is LeftReason.REMOVED and not (person.name or person.ghost_of)
        ],
        labels={who: named(state, who)[1] for who in stored.people if name_of(state, who)},
        listed=stored.settings.listed,
        rated=stored.settings.rated,
        stakes=stakes(stored),
        rounds=stored.settings.rounds,
        pause=stored.settings.pause,
        announce=stored.settings.announce,
        coach=is_coached(stored),
        retry=stored.race.deal.retry,
        night=_night_state(stored.series),
        next_at=stored.begins_at,
    )


def progress(state: State, player: str) -> messages.PlayerProgress:
    """Without its place, which takes every run: see `placed`."""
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


def placed(runs: Mapping[str, messages.PlayerProgress]) -> dict[str, messages.PlayerProgress]:
    """Every run of a race, each with its place as things stand."""
    entries = dict(runs)
    standing = places([(run.score, run.ms) for run in runs.values()])
    for run, place in zip(runs.values(), standing, strict=True):
        if run.place != place and (run.ms or run.ended):
            entries[run.id] = replace(run, place=place)
    return entries


def post(state: State, stored: Post) -> messages.Said | messages.Reacted | None:
    if name_of(state, stored.author, since=stored.at) is None:
        return None
    name, label = named(state, stored.author)
    fields = stored.author, stored.text, stored.at, names.shown(name), label
    return messages.Said(*fields, stored.aside) if stored.kept else messages.Reacted(*fields)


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
    choices = game.choices()
    view.legal, view.best, view.safe = choices.legal, choices.best, choices.safe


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


def _night_state(series: Series) -> NightState | None:
    if not series.rounds_left:
        return NightState.OVER if series.is_night else None
    return NightState.HELD if series.held else NightState.RUNNING


def _player(state: State, run: messages.PlayerProgress) -> messages.Player:
    stored = state.room
    if (seat := stored.seats.get(run.id)) is None:
        seat = Seat(stored.race.racers[run.id].shown_kind, offline_since=state.now)
    name, label = named(state, run.id)
    return messages.Player(
        **asdict(run),
        name=name,
        label=label,
        kind=seat.kind,
        ready=seat.ready,
        online=seat.online,
        points=points_of(stored, run.id),
        strength=seat.strength,
    )
