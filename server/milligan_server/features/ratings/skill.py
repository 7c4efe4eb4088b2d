"""What a race does to its people's ratings. Pure."""

from collections.abc import Mapping
from typing import Final

from msgspec import Struct
from msgspec.structs import replace
from openskill.models import PlackettLuce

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

    name: str = ""
    mu: float = _MODEL.mu
    sigma: float = _MODEL.sigma
    races: int = 0
    steps: tuple[Step, ...] = ()
    rivals: dict[str, Score] = {}
    """Each of whom has this player among theirs, which is how `forget` finds them."""
    absent: bool = False
    banned: bool = False

    @property
    def rating(self) -> int:
        return round(_FIRST_RATING + _POINTS_FOR_A_UNIT * (self.mu - _MODEL.mu))

    @property
    def provisional(self) -> bool:
        return self.races < ESTABLISHED_RACES

    @property
    def on_table(self) -> bool:
        return not (self.provisional or self.absent or self.banned)

    def step_of(self, race: str) -> Step | None:
        return next((step for step in self.steps if step.race == race), None)

    def has_counted(self, race: str, at: int) -> bool:
        older_than_all = len(self.steps) == _RACES_KEPT and at < min(s.at for s in self.steps)
        return older_than_all or self.step_of(race) is not None


def rated(
    skills: Mapping[str, Skill], places: Mapping[str, int], *, race: str, at: int
) -> dict[str, Skill]:
    """Everyone's skill after a race. Equal places are a draw."""
    teams = [[_MODEL.rating(skills[player].mu, skills[player].sigma)] for player in places]
    outcome = _MODEL.rate(teams, ranks=list(map(float, places.values())))
    after = {}
    for player, [estimate] in zip(places, outcome, strict=True):
        old = skills[player]
        new = replace(old, mu=estimate.mu, sigma=estimate.sigma, races=old.races + 1, absent=False)
        step = Step(race, at, new.rating, new.rating - old.rating)
        after[player] = replace(new, steps=(*old.steps, step)[-_RACES_KEPT:])
    return _with_rivalries(after, places) if len(places) <= _MOST_PEOPLE_FOR_RIVALRY else after


def without_rival(skill: Skill, player: str) -> Skill:
    return replace(
        skill, rivals={who: score for who, score in skill.rivals.items() if who != player}
    )


def _with_rivalries(skills: Mapping[str, Skill], places: Mapping[str, int]) -> dict[str, Skill]:
    has_room = {player: len(skill.rivals) < _MOST_RIVALS for player, skill in skills.items()}
    after = {}
    for player, mine in places.items():
        rivals = dict(skills[player].rivals)
        for rival, theirs in places.items():
            if rival != player and (rival in rivals or (has_room[player] and has_room[rival])):
                old = rivals.get(rival, Score())
                rivals[rival] = Score(
                    old.wins + (mine < theirs),
                    old.losses + (mine > theirs),
                    old.draws + (mine == theirs),
                )
        after[player] = replace(skills[player], rivals=rivals)
    return after
