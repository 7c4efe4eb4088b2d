"""The deals that the load generator plays, each with the moves that win it when auto-play is on."""

from collections.abc import Sequence
from functools import cache
from itertools import cycle
from typing import Any

from milligan_protocol.deals import deck_for
from milligan_protocol.notation import parse_move
from milligan_protocol.vocabulary import Length, RaceFormat, Variant
from milligan_seeds import PracticeDeal, PracticeSprint, practice_deals, practice_sprints
from milligan_server.engine import RULES, Game, position_after

Deal = dict[str, Any]

# A sprint has a quarter of the moves, so that about half of all races are sprints.
CLASSIC_ROOMS_FOR_A_SPRINT = 4
BACK_AND_FORTH: Deal = {
    "variant": Variant.MISS_MILLIGAN,
    "format": RaceFormat.CLASSIC,
    "seed": "1",
    "line": ["65", "u"] * 2500,
    "auto": False,
}


@cache
def classic_deals() -> list[Deal]:
    return [_by_hand(deal, RaceFormat.CLASSIC) for deal in practice_deals()]


@cache
def sprints() -> list[Deal]:
    return [
        _by_hand(sprint, RaceFormat.SPRINT, sprint.opening)
        for variant in Variant
        for sprint in practice_sprints(variant, Length.STANDARD)
    ]


def mixed_deals() -> list[Deal]:
    deals, sprint = [], cycle(sprints())
    for count, deal in enumerate(classic_deals(), start=1):
        deals += [deal] if count % CLASSIC_ROOMS_FOR_A_SPRINT else [deal, next(sprint)]
    return deals


def _by_hand(
    deal: PracticeDeal | PracticeSprint, race_format: RaceFormat, opening: Sequence[str] = ()
) -> Deal:
    """A practice line sends up each safe card at once, so auto-play takes those moves out of it."""
    rules, deck = RULES[deal.variant], deck_for(deal.seed)
    start = position_after(rules, deck, " ".join(opening)) if opening else None
    game, line, played = Game(rules, deck, position=start), [], 0
    while not game.won:
        line.append(deal.line[played])
        played += len(game.play(parse_move(line[-1]), auto=True).moves)
    named = {"variant": deal.variant, "format": race_format, "seed": deal.seed}
    return named | {"line": line, "auto": True}
