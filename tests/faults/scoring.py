"""The rules of scoring, worked out from race files alone, with none of the server's code.

`cut` are those whose runs a host has cut short.
"""

from collections import Counter, defaultdict


def people(file):
    return {run.id: run for run in file.players if run.kind == "human"}


def places_in(file):
    return {who: run.place for who, run in people(file).items()}


def is_game(file, player, cut):
    return player not in cut or any(run.status == "won" for run in people(file).values())


def duel(file, player, rival, cut):
    """`won`, `lost` or `drawn`, unless it does not count."""
    own, other = people(file)[player], people(file)[rival]
    if own.place == other.place:
        return None if {player, rival} & cut else "drawn"
    winner, loser = sorted((own, other), key=lambda run: run.place)
    if loser.id in cut and winner.status != "won":
        return None
    return "won" if winner is own else "lost"


def table_of(rounds):
    """Each player's place, points and points by round, given each round's places.

    A round gives a point for racing, and one for each person beaten.
    """
    points, firsts = defaultdict(lambda: [None] * len(rounds)), Counter()
    for index, places in enumerate(rounds):
        for who, place in places.items():
            points[who][index] = 1 + sum(place < other for other in places.values())
            firsts[who] += place == min(places.values())
    merits = {who: (sum(filter(None, each)), firsts[who]) for who, each in points.items()}
    return {
        who: (1 + sum(other > merit for other in merits.values()), merit[0], points[who])
        for who, merit in merits.items()
    }
