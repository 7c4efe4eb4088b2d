"""Writing a finished race down, and checking that a race file tells the truth."""

import re
import zlib
from collections.abc import Mapping, Sequence, Set
from typing import Final

import msgspec
from msgspec.structs import replace

from milligan_protocol import limits, racefile
from milligan_protocol.deals import commitment_for
from milligan_protocol.racefile import FiledRun, RaceFile, RaceFileError
from milligan_protocol.text import normalise_seed, printable
from milligan_protocol.vocabulary import Length, PlayerKind, RoomKind, SeedSource, Status, Variant
from milligan_server.engine import Game, IllegalMove
from milligan_server.room.deals import deal_of, game_of
from milligan_server.room.model import Deal, Room, Turn
from milligan_server.room.people import REMOVED_NAME
from milligan_server.room.runs import beats_so_far, placings, rank, record

_PLAYER_ID: Final = re.compile(r"[0-9a-f]{24}")

parse: Final = msgspec.json.Decoder(RaceFile).decode
"""For files that a server wrote. `read_race_file` is for those that people bring."""


def is_player_id(text: str) -> bool:
    """Not a bot of the server's, a ghost, or somebody forgotten."""
    return _PLAYER_ID.fullmatch(text) is not None


def race_file(room: Room, turns: Mapping[str, Sequence[Turn]]) -> RaceFile:
    """The file of a room's finished race, given the turns of every run that was played live.

    Players' names are left empty, for `with_names` to fill in when the file is handed out.
    """
    race = room.race
    players = []
    for placing in placings(race):
        player = placing.player
        racer, final = race.racers[player], race.final[player]
        run = beats_so_far(race, player, race.ends_at) if racer.recorded else turns[player]
        players.append(
            FiledRun(
                id=player,
                name=room.people[player].name or "",
                kind=racer.shown_kind,
                status=final.status,
                place=placing.place,
                score=final.score,
                ms=final.ms,
                moves=[(turn.ms, turn.played) for turn in run],
            )
        )
    return RaceFile(
        format=racefile.format_for(race.deal.opening),
        race=race.id,
        kind=room.kind,
        variant=race.deal.variant,
        seed=race.deal.seed,
        seed_source=race.deal.source,
        commitment=commitment_for(race.deal.variant, race.deal.seed),
        undo=room.settings.undo,
        starts_at=race.starts_at,
        time_limit=room.settings.time_limit,
        players=players,
        proof=race.deal.proof,
        opening=race.deal.opening,
        length=race.deal.length if race.deal.course.rules.has_opening else None,
        round=race.number,
    )


def pack(file: RaceFile) -> bytes:
    return compress(racefile.write_race_file(file))


def compress(json: bytes) -> bytes:
    return zlib.compress(json, 3)


def decompress(packed: bytes) -> bytes:
    """A file can be hundreds of times the size that it is packed at."""
    return zlib.decompress(packed)


def without_players(file: RaceFile, forgotten: Set[str]) -> RaceFile:
    """Keep their runs, so that the others' places still add up, but not whose they were."""
    players = [
        replace(run, id=f"removed-{index}", name=REMOVED_NAME) if run.id in forgotten else run
        for index, run in enumerate(file.players)
    ]
    return replace(file, players=players)


def with_names(file: RaceFile, names: Mapping[str, str]) -> RaceFile:
    players = [replace(run, name=names.get(run.id, run.name)) for run in file.players]
    return replace(file, players=players)


def verify(file: RaceFile) -> None:
    """Raise `RaceFileError` for the first thing that contradicts the rest or the rules."""
    _verify_header(file)
    try:
        deal = deal_of(file)
    except IllegalMove as fault:
        raise RaceFileError(str(fault)) from None
    for run in file.players:
        try:
            _verify_run(file, deal, run)
        except (IllegalMove, RaceFileError) as fault:
            raise RaceFileError(f"{_named(run)}: {fault}") from None
    by_id = {run.id: run for run in file.players}
    if len(by_id) < len(file.players):
        raise RaceFileError("Two players have the same id.")
    for placing in rank({run.id: (run.score, run.ms) for run in file.players}):
        run = by_id[placing.player]
        if run.place != placing.place:
            raise RaceFileError(
                f"{_named(run)}: the file gives place {run.place}, "
                f"but the scores and times give {placing.place}."
            )
    _verify_proof(deal)


def _named(run: FiledRun) -> str:
    return f"Player {printable(run.name[: limits.NAME_LENGTH])}"


def _verify_header(file: RaceFile) -> None:
    words = (
        ("variant", file.variant, Variant),
        ("kind", file.kind, RoomKind),
        ("seed_source", file.seed_source, SeedSource),
        ("length", file.length or Length.STANDARD, Length),
    )
    for field, value, known in words:
        if value not in set(known):
            raise RaceFileError(f"The {field} is not one of: {', '.join(known)}.")
    try:
        normal = normalise_seed(file.seed)
    except ValueError as error:
        raise RaceFileError(f"The seed is not valid. {error}") from None
    if normal != file.seed:
        raise RaceFileError("The seed is not in its normal form.")
    if file.commitment != commitment_for(file.variant, file.seed):
        raise RaceFileError("The commitment does not match the seed and the variant.")
    if not limits.MIN_TIME_LIMIT <= file.time_limit <= limits.MAX_TIME_LIMIT:
        raise RaceFileError(f"A time limit of {file.time_limit} seconds is not possible.")
    if not 1 <= len(file.players) <= limits.SEATS:
        raise RaceFileError(f"A race has 1 to {limits.SEATS} players, not {len(file.players)}.")


def _verify_run(file: RaceFile, deal: Deal, run: FiledRun) -> None:
    if run.kind not in (PlayerKind.HUMAN, PlayerKind.BOT):
        raise RaceFileError("only people and bots are ranked.")
    if len(run.moves) > limits.MOVES_IN_RUN:
        raise RaceFileError(f"a run has {limits.MOVES_IN_RUN} moves at most.")
    _verify_times(file, run)
    game = game_of(deal, undo=file.undo)
    beats = record(game, run.moves)
    last = beats[-1] if beats else deal.first_head
    score, ms = last.score, last.score_ms
    if run.score != score:
        raise RaceFileError(f"the file gives a score of {run.score}, but the moves reach {score}.")
    if run.ms != ms:
        raise RaceFileError(f"the file gives a time of {run.ms} ms, but the moves took {ms} ms.")
    if run.status not in _possible_statuses(game):
        raise RaceFileError(f"a run that ends like this one cannot be {run.status[:20]!r}.")


def _verify_times(file: RaceFile, run: FiledRun) -> None:
    before = 0
    for number, (ms, _) in enumerate(run.moves, start=1):
        if ms < before:
            raise RaceFileError(f"move {number} is timed before the move that precedes it.")
        if ms >= 1000 * file.time_limit:
            raise RaceFileError(f"move {number} is timed after the time limit.")
        before = ms


def _possible_statuses(game: Game) -> set[Status]:
    if game.won:
        return {Status.WON}
    stopped = {Status.RESIGNED, Status.TIMED_OUT}
    return stopped if game.position.rows_left else stopped | {Status.STUCK}


def _verify_proof(deal: Deal) -> None:
    if deal.proof is None:
        return
    game = game_of(deal)
    try:
        record(game, ((0, move) for move in deal.proof.split(" ", limits.MOVES_IN_RUN)))
    except IllegalMove as fault:
        raise RaceFileError(f"The server's winning line: {fault}") from None
    if not game.won:
        raise RaceFileError("The server's winning line does not win.")
