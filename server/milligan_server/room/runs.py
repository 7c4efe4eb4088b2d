"""How runs stand, from their heads or their playbacks, and who ranks where."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from itertools import starmap
from operator import attrgetter
from typing import Final

from msgspec import Struct

from milligan_protocol.vocabulary import Phase, PlayerKind, Status
from milligan_server.engine import Game, IllegalMove
from milligan_server.room.formats import FORMATS
from milligan_server.room.model import Beat, Head, Playback, Race, Racer, State, Tally

_NOT_RACING: Final = Tally()
_GIVING_UP_MS: Final = 20_000
"""How long a bot or a ghost seems to look for another move after its last."""


class Placing(Struct, frozen=True):
    player: str
    place: int


def goal_of(race: Race) -> int:
    return FORMATS[race.deal.format].goal


def record(game: Game, turns: Iterable[tuple[int, str]]) -> Playback:
    """Play timed turns through `game`. An `IllegalMove` names the turn at fault."""
    beats: list[Beat] = []
    score, score_ms = game.position.foundation_count, 0
    for number, (ms, played) in enumerate(turns, start=1):
        try:
            if game.won:
                raise IllegalMove("The game was already won.")
            game.replay(played)
        except IllegalMove as error:
            raise IllegalMove(f"move {number} ({played[:40]!r}) is illegal. {error}") from None
        foundation = game.position.foundation_count
        if foundation > score:
            score, score_ms = foundation, ms
        beats.append(Beat(ms, played, foundation, score, score_ms, game.position.rows_left))
    return tuple(beats)


def beats_so_far(race: Race, player: str, now: int) -> Playback:
    """The part of a playback that has happened. Once the people have finished, all of it has."""
    racer = race.racers[player]
    if racer.closed:
        horizon = racer.closed_ms
    else:
        until = race.ends_at if race.phase is Phase.FINISHED else min(now, race.ends_at)
        horizon = until - race.starts_at
    playback = race.playbacks.get(player, ())
    return playback[: bisect_left(playback, horizon, key=lambda beat: beat.ms)]


def next_beat_at(race: Race, now: int) -> int | None:
    """The next instant at which a bot or a ghost has done something new."""
    if race.phase is not Phase.RACING:
        return None
    elapsed = now - race.starts_at
    coming = []
    for playback in race.playbacks.values():
        index = bisect_left(playback, elapsed, key=lambda beat: beat.ms)
        ms = playback[index].ms if index < len(playback) else _gives_up_ms(playback)
        if ms >= elapsed:
            coming.append(ms)
    return race.starts_at + min(coming) + 1 if coming else None


def _gives_up_ms(playback: Playback) -> int:
    return (playback[-1].ms if playback else 0) + _GIVING_UP_MS


def tally(state: State, player: str) -> Tally:
    race = state.room.race
    racer = race.racers.get(player)
    if racer is None:
        return _NOT_RACING
    if player in race.final:
        return race.final[player]
    if racer.recorded:
        return _recorded_tally(race, player, state.now)
    return _live_tally(race, racer, state.head(player), state.now)


def is_running(state: State, player: str) -> bool:
    return player in state.room.race.racers and not tally(state, player).ended


def placings(race: Race, *, with_ghosts: bool = False) -> list[Placing]:
    """The standings of a finished race, best first."""
    results = {
        player: (final.score, final.ms)
        for player, final in race.final.items()
        if with_ghosts or race.racers[player].kind is not PlayerKind.GHOST
    }
    return rank(results)


def rank(results: Mapping[str, tuple[int, int]]) -> list[Placing]:
    """Rank (score, ms) pairs: higher score first, then shorter time; equals share a place."""
    found = zip(results, places(results.values()), strict=True)
    return sorted(starmap(Placing, found), key=attrgetter("place"))


def places(results: Iterable[tuple[int, int]]) -> list[int]:
    """The place of each (score, ms) pair among them all."""
    keys = [(-score, ms) for score, ms in results]
    ordered = sorted(keys)
    return [1 + bisect_left(ordered, key) for key in keys]


def _live_tally(race: Race, racer: Racer, head: Head, now: int) -> Tally:
    retire_at = None
    if head.score >= goal_of(race):
        status, ended = Status.WON, True
    elif racer.closed or now >= race.ends_at:
        status, ended = racer.closed or Status.TIMED_OUT, True
    else:
        # Every position reachable from a dead one is dead, so only an undo voids the verdict.
        dead = racer.dead_at is not None and head.undo_seq <= racer.dead_at <= head.seq
        status, ended = Status.STUCK if dead else Status.PLAYING, False
        if racer.warning and racer.warning.seq == head.seq:
            retire_at = racer.warning.retire_at
    counts = head.foundation, head.score, head.score_ms, head.rows_left
    return Tally(*counts, status, ended, retire_at, moved=head.seq > 0)


def _recorded_tally(race: Race, player: str, now: int) -> Tally:
    racer = race.racers[player]
    past = beats_so_far(race, player, now)
    last = past[-1] if past else race.deal.first_head
    out_of_moves = player in race.playbacks and len(past) == len(race.playbacks[player])
    over = racer.closed or race.phase is Phase.FINISHED or now >= race.ends_at
    if last.score >= goal_of(race):
        status = Status.WON
    elif out_of_moves and (over or now - race.starts_at > _gives_up_ms(past)):
        status = Status.RESIGNED
    elif over:
        status = racer.closed or Status.TIMED_OUT
    else:
        status = Status.PLAYING
    ended = status is not Status.PLAYING
    return Tally(last.foundation, last.score, last.score_ms, last.rows_left, status, ended)
