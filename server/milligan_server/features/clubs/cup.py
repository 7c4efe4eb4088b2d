"""A cup's bracket is a fold over its ties. Pure."""

from typing import Final, NamedTuple

from milligan_server.features.clubs.model import Contest, Event, Scene
from milligan_server.room.runs import rank

_LAST_ROUNDS: Final = ("Final", "Semi-final", "Quarter-final")


class Pairing(NamedTuple):
    round: int
    slot: int
    players: tuple[str | None, str | None]
    """`None` for one who is not yet known, or for a bye."""
    event: Event | None
    winner: str | None


def bracket(contest: Contest) -> list[list[Pairing]]:
    """The top seeds have the byes, and meet as late as they can."""
    order = [0]
    while len(order) < len(contest.seeds):
        order = [each for seed in order for each in (seed, 2 * len(order) - 1 - seed)]
    through = [contest.seeds[seed] if seed < len(contest.seeds) else None for seed in order]
    ties = {(event.round, event.slot): event for event in contest.events}
    rounds: list[list[Pairing]] = []
    while len(through) > 1:
        number, pairings = len(rounds) + 1, []
        for slot, players in enumerate(zip(through[::2], through[1::2], strict=True)):
            event, is_bye = ties.get((number, slot)), number == 1 and players[1] is None
            winner = event.winner if event else players[0] if is_bye else None
            pairings.append(Pairing(number, slot, players, event, winner))
        rounds.append(pairings)
        through = [pairing.winner for pairing in pairings]
    return rounds


def title_of(contest: Contest, number: int) -> str:
    to_go = (len(contest.seeds) - 1).bit_length() - number
    return _LAST_ROUNDS[to_go] if to_go < len(_LAST_ROUNDS) else f"Round {number}"


def decide(scene: Scene, tie: Event) -> tuple[str | None, str | None]:
    """Who goes through from a tie that is over, and why if it was not on their score."""
    results, present = tie.results(scene.banned), scene.invited(tie)
    if len(results) == 2:
        first, second = rank(results)
        if first.place != second.place:
            return first.player, None
        return tie.entrants[0], "a dead heat, so the higher seed"
    if scene.contest.ended:
        return None, "not played out"
    if len(present) == 1 or results:
        return next(iter(present if len(present) == 1 else results)), "walkover"
    return tie.entrants[0], "neither played, so the higher seed"


def rounds_survived(contest: Contest) -> dict[str, int]:
    """Those who are still in it have survived them all."""
    rounds = bracket(contest)
    out = {
        player: pairing.round - 1
        for pairings in rounds
        for pairing in pairings
        for player in pairing.players
        if player and pairing.winner not in (None, player)
    }
    return dict.fromkeys(contest.seeds, len(rounds)) | out


def champion(contest: Contest) -> str | None:
    return bracket(contest)[-1][0].winner
