"""What counts: the one rule for records, best times, streaks, ratings, points and tables.

Every two runs of a race are a duel, which the better run wins. But:

- A run that somebody else cut short loses only to a rival who had cleared the table by then.
- A host who cuts short a run that is ahead of their own has lost to it, whatever follows.
- A run that a program took over, or whose player was banned, can lose but cannot win.

Those who saw no card are not in a race at all: see `lifecycle`. `docs/rules.md` says the same for
players.
"""

from collections.abc import Set
from enum import IntEnum
from typing import Final

from msgspec import Struct

from milligan_protocol.messages import Stakes
from milligan_protocol.vocabulary import Phase, PlayerKind, SeedSource, Status
from milligan_server.room.kinds import KINDS
from milligan_server.room.model import Race, Room
from milligan_server.room.outages import was_abandoned

_RATED: Final = Stakes(True, "Rated.")


class Duel(IntEnum):
    LOST = -1
    DRAWN = 0
    WON = 1


class Counts(Struct, frozen=True, kw_only=True):
    """What one run counts for."""

    listed: bool
    """Among its player's recent races."""
    game: bool
    """In their totals, as a table cleared or not."""
    came_first: bool
    sets_records: bool
    """A best time, and a step in a streak."""
    ends_streak: bool
    on_tables: bool
    points: int
    first_in_series: bool
    rated_duels: dict[str, Duel]
    may_gain: bool
    """If not, a rating can fall but cannot rise."""


def judge(room: Room, *, seen_before: Set[str] = frozenset()) -> dict[str, Counts]:
    """Each run of a finished race. `seen_before` are those who had played its deal already."""
    race, kind, is_rated = room.race, KINDS[room.kind], stakes(room).rated
    people = {who for who, racer in race.racers.items() if racer.kind is PlayerKind.HUMAN}
    ranked = {who for who, racer in race.racers.items() if racer.kind is not PlayerKind.GHOST}
    scorers = people if room.series.is_night else ranked

    def counts(player: str) -> Counts:
        racer, run = race.racers[player], race.final[player]
        duels = {rival: _duel(race, player, rival) for rival in race.racers if rival != player}
        scoring = [duel for rival, duel in duels.items() if rival in scorers]
        rivals = people - {player} if is_rated and player in people else set()
        listed = (run.moved or kind.counts_unplayed) and not race.deal.retry
        game = listed and (
            not _cut_by_another(race, player)
            or any(_cleared_before_cut(race, rival, player) for rival in people)
        )
        cleared = run.status is Status.WON
        fair_start = not race.deal.chosen and player not in seen_before
        return Counts(
            listed=listed,
            game=game,
            came_first=game and kind.can_be_won and _is_first([*duels.values()]),
            sets_records=cleared and fair_start and not racer.hinted and not racer.taken_over,
            ends_streak=game and fair_start and not cleared,
            on_tables=racer.shown_kind is PlayerKind.HUMAN and not racer.hinted,
            points=1 + scoring.count(Duel.WON) if player in scorers else 0,
            first_in_series=player in scorers and _lost_none(scoring),
            rated_duels={who: duel for who in rivals if (duel := duels[who]) is not None},
            may_gain=not any(duels[who] is None and _cut_by(race, who) == player for who in rivals),
        )

    return {player: counts(player) for player in race.racers}


def stakes(room: Room) -> Stakes:
    """Whether the room's race is rated, or would be if it began now."""
    race = room.race
    if race.phase is Phase.LOBBY:
        kinds = [room.seats[player].kind for player in room.present()]
    else:
        kinds = [racer.kind for racer in race.racers.values() if not racer.absent]
    reasons = (
        (KINDS[room.kind].for_one, "it is a game for one"),
        (not room.settings.rated, "the host has switched that off"),
        (race.deal.source is not SeedSource.SERVER, "the deal is a known one"),
        (was_abandoned(race), "the server was away for too long"),
        (kinds.count(PlayerKind.HUMAN) < 2, "it takes two people"),
    )
    return next((Stakes(False, f"Not rated: {why}.") for holds, why in reasons if holds), _RATED)


def note_on(race: Race, player: str) -> str | None:
    """For a result: why a run did not count in the usual way."""
    racer = race.racers[player]
    if racer.taken_over:
        return "taken over by a program"
    return "cut short" if _cut_by_another(race, player) and not racer.recorded else None


def _duel(race: Race, player: str, rival: str) -> Duel | None:
    """How it went for `player`, unless it does not count."""
    won, lost = _beats(race, player, rival), _beats(race, rival, player)
    if won or lost:  # Both, if each was host in turn and cut the other short.
        return None if won and lost else Duel.WON if won else Duel.LOST
    level = race.final[player].mark == race.final[rival].mark
    whole = (_may_win(race, who) and not _cut_by_another(race, who) for who in (player, rival))
    return Duel.DRAWN if level and all(whole) else None


def _beats(race: Race, winner: str, loser: str) -> bool:
    if not _may_win(race, winner):
        return False
    if (cut := race.racers[winner].cut) and cut.by == loser and cut.while_ahead:
        return True
    if _cut_by_another(race, loser):
        return _cleared_before_cut(race, winner, loser)
    return race.final[winner].mark > race.final[loser].mark


def _may_win(race: Race, player: str) -> bool:
    return not (race.racers[player].taken_over or race.racers[player].banned)


def _cut_by(race: Race, player: str) -> str | None:
    return cut.by if (cut := race.racers[player].cut) else None


def _cut_by_another(race: Race, player: str) -> bool:
    return _cut_by(race, player) not in (None, player)


def _cleared_before_cut(race: Race, rival: str, player: str) -> bool:
    run = race.final[rival]
    return run.status is Status.WON and run.ms <= race.racers[player].closed_ms


def _lost_none(duels: list[Duel | None]) -> bool:
    return None not in duels and Duel.LOST not in duels


def _is_first(duels: list[Duel | None]) -> bool:
    return _lost_none(duels) and Duel.WON in duels
