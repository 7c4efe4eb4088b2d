"""A league's table is a fold over its rounds. Pure."""

from bisect import bisect_right
from heapq import heappop, heappush
from operator import eq
from typing import NamedTuple

from milligan_server.features.clubs.model import Event, Scene
from milligan_server.room.runs import rank


class Standing(NamedTuple):
    player: str
    place: int
    firsts: int
    rounds: list[int | None]
    totals: list[int]


def points_in(event: Event, banned: frozenset[str]) -> dict[str, int]:
    """One point for playing, and one for each player beaten."""
    marks = {player: (-score, ms) for player, (score, ms) in event.results(banned).items()}
    ordered = sorted(marks.values())
    return {
        player: 1 + len(ordered) - bisect_right(ordered, mark) for player, mark in marks.items()
    }


def standings(scene: Scene) -> list[Standing]:
    """By points, and then by rounds won. Whoever has played stays, even after leaving the club."""
    contest = scene.contest
    opened = [event for event in contest.events if event.opens_at <= scene.now]
    rounds = [points_in(event, scene.banned) for event in opened]
    ended_at = max(event.closes_at for event in opened) if contest.over and opened else scene.now
    members = (who for who, member in scene.club.members.items() if member.joined_at <= ended_at)
    players = dict.fromkeys(who for who in members if who not in scene.banned)
    for points in rounds:
        players |= dict.fromkeys(points)
    winning = [max(points.values(), default=0) for points in rounds]
    rows = {}
    for player in players:
        own = [points.get(player) for points in rounds]
        firsts = sum(map(eq, own, winning))
        rows[player] = firsts, own, _running_totals(own, contest.rules.best)
    marks = {
        who: (totals[-1] if totals else 0, -firsts) for who, (firsts, _, totals) in rows.items()
    }
    return [Standing(each.player, each.place, *rows[each.player]) for each in rank(marks)]


def winners(scene: Scene) -> tuple[str, ...]:
    return tuple(row.player for row in standings(scene) if row.place == 1 and any(row.rounds))


def _running_totals(rounds: list[int | None], best: int | None) -> list[int]:
    """After each round, the sum of the `best` so far."""
    counted: list[int] = []
    totals, total = [], 0
    for points in rounds:
        if points:
            total += points
            if best:
                heappush(counted, points)
                total -= heappop(counted) if len(counted) > best else 0
        totals.append(total)
    return totals
