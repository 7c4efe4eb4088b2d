"""Listing a position's legal moves, which goes with every `ack`, without asking `objection`.

A property test holds the two to the same answers.
"""

from functools import lru_cache
from typing import Final

from msgspec import Struct

from milligan_protocol.cards import COLUMNS
from milligan_protocol.notation import FOUNDATION, RESERVE, Transfer
from milligan_server.engine.cards import ACCEPTS, KIND, KING, RANK, run_length
from milligan_server.engine.position import Position
from milligan_server.engine.variants import Rules

_WRITTEN: Final = [
    [
        [str(Transfer(source, target, count)) for target in range(FOUNDATION + 1)]
        for count in range(KING + 1)
    ]
    for source in range(RESERVE + 1)
]
"""By source, count and target."""


class Choices(Struct, gc=False):
    legal: list[str]
    """Every legal move in full notation, undo and restart aside. Each pile's are best first."""
    best: list[str]
    """For each pile that has a move, what its `*` shorthand stands for."""
    safe: str | None
    """What auto-play would do next."""


_COLUMNS: Final = range(COLUMNS)
_LONGEST_FIRST: Final = [tuple(range(longest, 0, -1)) for longest in range(KING + 1)]


def transfers(rules: Rules, position: Position) -> Choices:
    """Best is a foundation, then a card to build on, an empty column and the reserve.

    Among equals it is the longer run. An empty column comes last for a column that is all one run.
    """
    piles, wanted = position.piles, position.wanted
    homes: dict[int, tuple[int, ...]] = {}
    gaps: tuple[int, ...] = ()
    for column in _COLUMNS:
        if pile := piles[column]:
            kind = ACCEPTS[pile[-1]]
            homes[kind] = (*homes[kind], column) if kind in homes else (column,)
        else:
            gaps += (column,)
    kings_only = rules.kings_only
    reserve = rules.has_reserve and not position.rows_left and not piles[RESERVE]

    legal: list[str] = []
    best: list[str] = []
    safe = None
    for source, pile in enumerate(piles):
        if not pile:
            continue
        longest, first = run_length(pile), len(legal)
        if pile[-1] in wanted:
            legal.append(_WRITTEN[source][1][FOUNDATION])
            if not safe and position.is_safe(pile[-1]):
                safe = legal[-1]
        for count in (longest,) if source == RESERVE else _LONGEST_FIRST[longest]:
            if (kind := KIND[pile[-count]]) in homes:
                for target in homes[kind]:
                    legal.append(_WRITTEN[source][count][target])
        fills = gaps if gaps and (not kings_only or RANK[pile[-longest]] == KING) else ()
        if fills or reserve:
            whole = longest == len(pile)
            legal += _to_empty_places(source, longest, whole, fills, kings_only, reserve)
        if len(legal) > first:
            best.append(legal[first])
    return Choices(legal, best, safe)


@lru_cache(maxsize=4096)
def _to_empty_places(
    source: int, longest: int, whole: bool, gaps: tuple[int, ...], kings_only: bool, reserve: bool
) -> tuple[str, ...]:
    """These depend on no card, so a few lists serve all games."""
    runs = _WRITTEN[source][longest:0:-1]
    into_gaps = runs[:1] if kings_only or source == RESERVE else runs
    to_gaps = [moves[gap] for moves in into_gaps for gap in gaps]
    to_reserve = [moves[RESERVE] for moves in runs if reserve]
    return (*to_reserve, *to_gaps) if whole else (*to_gaps, *to_reserve)
