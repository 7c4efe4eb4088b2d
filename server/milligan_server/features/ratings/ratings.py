"""Keeping the ratings: counting races, and following what happens to players."""

from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import Final

import msgspec
from msgspec.structs import replace

from milligan_protocol.vocabulary import RaceFormat, SeedSource
from milligan_server.features.ratings.backup import RatingLine
from milligan_server.features.ratings.ladder import UNRATED, Ladder
from milligan_server.features.ratings.skill import Skill, rated, without_rival
from milligan_server.live.finishing import FinishedRace
from milligan_server.room.model import Race
from milligan_server.room.runs import placings_of_people
from milligan_server.store.bulk import each
from milligan_server.store.clock import Clock
from milligan_server.store.database import Database

_ABSENCE_MS: Final = 90 * 86_400_000


class Ratings:
    def __init__(self, database: Database, clock: Clock) -> None:
        self.ladders = {race_format: Ladder(database, race_format) for race_format in RaceFormat}
        self._clock = clock

    async def rating_of(self, player: str, race_format: RaceFormat) -> int:
        return (await self.ladders[race_format].skills([player]))[player].rating

    async def count(self, finished: FinishedRace) -> None:
        """Once, however often it is called: everybody's history gains the race in one write."""
        race, at, forgotten = finished.race, finished.finished_at, finished.forgotten
        places = _places(race)
        if len(places) < 2 or race.deal.source is not SeedSource.SERVER:
            return
        if not finished.settings.rated:
            return

        def edit(skills: dict[str, Skill]) -> dict[str, Skill]:
            if any(skill.has_counted(race.id, at) for skill in skills.values()):
                return skills
            after = rated(skills, places, race=race.id, at=at)
            return {who: replace(new, name=race.racers[who].name) for who, new in after.items()}

        ladder = self.ladders[race.deal.format]
        await ladder.change(places, edit)
        for player in forgotten & places.keys():
            await _remove(ladder, player)

    async def retire_absent(self) -> None:
        long_ago = self._clock.now() - _ABSENCE_MS

        def retire(skill: Skill) -> Skill:
            return replace(skill, absent=bool(skill.steps) and skill.steps[-1].at <= long_ago)

        for ladder in self.ladders.values():
            for player in await ladder.not_raced_since(long_ago):
                await _change_one(ladder, player, retire)

    async def rename(self, player: str, name: str) -> None:
        for ladder in self.ladders.values():
            await _change_one(ladder, player, lambda old: replace(old, name=old.name and name))

    async def set_banned(self, player: str, banned: bool) -> None:
        for ladder in self.ladders.values():
            await _change_one(ladder, player, lambda old: replace(old, banned=banned))

    async def forget(self, player: str) -> None:
        for ladder in self.ladders.values():
            await _remove(ladder, player)

    async def export(self) -> AsyncIterator[RatingLine]:
        for race_format, ladder in self.ladders.items():
            async for record in each(partial(self._record, race_format), await ladder.players()):
                yield record

    async def restore(self, record: RatingLine) -> None:
        skill = msgspec.convert(msgspec.to_builtins(record), Skill)
        await _change_one(self.ladders[record.format], record.player, lambda _: skill)

    async def _record(self, race_format: RaceFormat, player: str) -> RatingLine | None:
        skill = (await self.ladders[race_format].skills([player]))[player]
        fields = msgspec.to_builtins(skill) | {"format": race_format, "player": player}
        return None if skill == UNRATED else msgspec.convert(fields, RatingLine)


def _places(race: Race) -> dict[str, int]:
    """The people who began the race. Whoever left during the countdown had seen no card."""
    return {
        placing.player: placing.place
        for placing in placings_of_people(race)
        if not (racer := race.racers[placing.player]).closed or racer.closed_ms
    }


async def _change_one(ladder: Ladder, player: str, edit: Callable[[Skill], Skill]) -> None:
    await ladder.change([player], lambda skills: {player: edit(skills[player])})


async def _remove(ladder: Ladder, player: str) -> None:
    def edit(skills: dict[str, Skill]) -> dict[str, Skill]:
        if not skills[player].rivals.keys() <= skills.keys():  # A new rival since we looked.
            return skills
        return {who: without_rival(old, player) for who, old in skills.items()} | {player: UNRATED}

    while (skill := (await ladder.skills([player]))[player]) != UNRATED:
        await ladder.change([player, *skill.rivals], edit)
