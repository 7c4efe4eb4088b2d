"""What a race does to its people's ratings. Pure."""

from collections.abc import Iterator, Mapping
from functools import cache
from statistics import fmean
from typing import Final

from msgspec import Struct
from msgspec.structs import replace
from openskill.models import PlackettLuce, PlackettLuceRating

from milligan_server.room.counting import Counts, Duel
from milligan_server.store.lasting import Count, RaceId

ESTABLISHED_RACES: Final = 5
_FIRST_RATING: Final = 1500
_POINTS_FOR_A_UNIT: Final = 40
_RACES_KEPT: Final = 100
# Scores against rivals grow with the square of a race, and are kept for ever.
_MOST_PEOPLE_FOR_RIVALRY: Final = 20
_MOST_RIVALS: Final = 300

_MODEL: Final = PlackettLuce()


class Step(Struct, frozen=True, array_like=True):
    race: RaceId
    at: Count
    rating: int
    change: int


class Score(Struct, frozen=True, array_like=True):
    wins: Count = 0
    losses: Count = 0
    draws: Count = 0


class Skill(Struct, frozen=True, kw_only=True):
    """One player in one format."""

    mu: float = _MODEL.mu
    sigma: float = _MODEL.sigma
    races: int = 0
    steps: tuple[Step, ...] = ()
    rivals: dict[str, Score] = {}
    """Each of whom has this player among theirs, which is how `forget` finds them."""
    absent: bool = False
    refunds: dict[str, int] = {}
    """The points given back for each banned rival, by the digest of their id."""

    @property
    def rating(self) -> int:
        return round(_FIRST_RATING + _POINTS_FOR_A_UNIT * (self.mu - _MODEL.mu))

    @property
    def provisional(self) -> bool:
        return self.races < ESTABLISHED_RACES

    @property
    def on_table(self) -> bool:
        return not (self.provisional or self.absent)

    def step_of(self, race: str) -> Step | None:
        return next((step for step in self.steps if step.race == race), None)

    def has_counted(self, race: str, at: int) -> bool:
        older_than_all = len(self.steps) == _RACES_KEPT and at < min(s.at for s in self.steps)
        return older_than_all or self.step_of(race) is not None


def rated(
    skills: Mapping[str, Skill], counts: Mapping[str, Counts], *, race: str, at: int
) -> dict[str, Skill]:
    """The skills that a race changes. `counts` is best first."""

    @cache
    def outcome(order: tuple[str, ...]) -> dict[str, PlackettLuceRating]:
        teams = _MODEL.rate([[_MODEL.rating(skills[who].mu, skills[who].sigma)] for who in order])
        return {player: estimate for player, [estimate] in zip(order, teams, strict=True)}

    after = {}
    for player, own in counts.items():
        if not own.rated_duels:
            continue
        old = skills[player]
        estimates = [outcome(order)[player] for order in _orders(player, counts)]
        mu, sigma = fmean(each.mu for each in estimates), fmean(each.sigma for each in estimates)
        mu = mu if own.may_gain else min(mu, old.mu)
        new = replace(old, mu=mu, sigma=sigma, races=old.races + 1, absent=False)
        step = Step(race, at, new.rating, new.rating - old.rating)
        after[player] = replace(new, steps=(*old.steps, step)[-_RACES_KEPT:])
    return _with_rivalries(after, counts) if len(after) <= _MOST_PEOPLE_FOR_RIVALRY else after


def _orders(player: str, counts: Mapping[str, Counts]) -> Iterator[tuple[str, ...]]:
    """A player's finishing order among the rivals who count; with a tie, in each of its places.

    The model is never shown a tie, since it would give a shared first less than the place behind.
    """
    duels = counts[player].rated_duels | {player: Duel.DRAWN}
    ahead, level, behind = ([who for who in counts if duels.get(who) is duel] for duel in Duel)
    for turn in range(len(level)):
        yield (*ahead, *level[turn:], *level[:turn], *behind)


def with_refund(skill: Skill, rival_digest: str, points: int) -> Skill:
    """Give back this much in all for one rival; 0 takes it away again."""
    refunds = {**skill.refunds, rival_digest: points}
    mu = skill.mu + (points - skill.refunds.get(rival_digest, 0)) / _POINTS_FOR_A_UNIT
    return replace(skill, mu=mu, refunds={who: each for who, each in refunds.items() if each})


def without_rival(skill: Skill, player: str) -> Skill:
    return replace(
        skill, rivals={who: score for who, score in skill.rivals.items() if who != player}
    )


def _with_rivalries(skills: Mapping[str, Skill], counts: Mapping[str, Counts]) -> dict[str, Skill]:
    has_room = {player: len(skill.rivals) < _MOST_RIVALS for player, skill in skills.items()}
    after = {}
    for player, skill in skills.items():
        rivals = dict(skill.rivals)
        for rival, duel in counts[player].rated_duels.items():
            if rival in rivals or (has_room[player] and has_room[rival]):
                old = rivals.get(rival, Score())
                rivals[rival] = Score(
                    old.wins + (duel is Duel.WON),
                    old.losses + (duel is Duel.LOST),
                    old.draws + (duel is Duel.DRAWN),
                )
        after[player] = replace(skill, rivals=rivals)
    return after
