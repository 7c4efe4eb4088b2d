"""Which grade suits a player who asked for none."""

import asyncio
from collections.abc import Iterable
from typing import Final, NamedTuple

from milligan_protocol.vocabulary import Grade, RaceFormat, Status
from milligan_server.features.records import Stats, is_newcomer

GRADES: Final = (Grade.EASY, Grade.MEDIUM, Grade.HARD)

# A loss undoes three wins, so a player comes to rest where they win three times in four.
_STEPS_IN_A_GRADE: Final = 3
_TOP_STEP: Final = len(GRADES) * _STEPS_IN_A_GRADE - 1


class Fit(NamedTuple):
    grade: Grade
    newcomer: bool


async def fit_for(stats: Stats, player: str, race_format: RaceFormat) -> Fit:
    totals, recent = await asyncio.gather(stats.totals(player), stats.recent(player))
    if is_newcomer(totals):
        return Fit(Grade.EASY, newcomer=True)
    played = [race for race in reversed(recent) if race.format == race_format and not race.stopped]
    return Fit(grade_after(race.status == Status.WON for race in played), newcomer=False)


def grade_after(cleared: Iterable[bool]) -> Grade:
    """Given whether each recent table was cleared, oldest first."""
    step = 0
    for won in cleared:
        step = min(step + 1, _TOP_STEP) if won else max(step - _STEPS_IN_A_GRADE, 0)
    return GRADES[step // _STEPS_IN_A_GRADE]
