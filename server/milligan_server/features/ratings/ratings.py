"""Keeping the ratings: counting races, and following what happens to players."""

from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Mapping
from functools import partial
from typing import Final

import msgspec
from msgspec.structs import replace

from milligan_protocol.racefile import RaceFile
from milligan_protocol.vocabulary import RaceFormat
from milligan_server.features.ratings.backup import RatingLine
from milligan_server.features.ratings.ladder import UNRATED, Ladder
from milligan_server.features.ratings.skill import Skill, rated, with_refund, without_rival
from milligan_server.features.records import RaceFiles
from milligan_server.live.finishing import FinishedRace
from milligan_server.room.counting import judge
from milligan_server.room.files import is_player_id
from milligan_server.room.runs import placings
from milligan_server.store.bulk import each
from milligan_server.store.clock import Clock
from milligan_server.store.database import Database
from milligan_server.store.keys import digest
from milligan_server.store.ranking import Rankings

_ABSENCE_MS: Final = 90 * 86_400_000
_REFUNDED_MS: Final = 30 * 86_400_000


class Ratings:
    def __init__(
        self, database: Database, clock: Clock, rankings: Rankings, files: RaceFiles
    ) -> None:
        self.ladders = {each: Ladder(database, rankings, each) for each in RaceFormat}
        self._files = files
        self._clock = clock

    async def rating_of(self, player: str, race_format: RaceFormat) -> int:
        return (await self.ladders[race_format].skills([player]))[player].rating

    async def count(self, finished: FinishedRace) -> None:
        """Once, however often it is called: everybody's history gains the race in one write."""
        race, at, judged = finished.room.race, finished.finished_at, judge(finished.room)
        best_first = (placing.player for placing in placings(race))
        counts = {player: judged[player] for player in best_first if judged[player].rated_duels}

        def edit(skills: dict[str, Skill]) -> dict[str, Skill]:
            if any(skill.has_counted(race.id, at) for skill in skills.values()):
                return skills
            return rated(skills, counts, race=race.id, at=at)

        ladder = self.ladders[race.deal.format]
        await ladder.change(counts, edit)
        for player in finished.forgotten & counts.keys():
            await _remove(ladder, player)

    async def retire_absent(self) -> None:
        long_ago = self._clock.now() - _ABSENCE_MS

        def retire(skill: Skill) -> Skill:
            return replace(skill, absent=bool(skill.steps) and skill.steps[-1].at <= long_ago)

        for ladder in self.ladders.values():
            for player in await ladder.not_raced_since(long_ago):
                await _change_one(ladder, player, retire)

    async def refund(self, player: str, banned: bool) -> None:
        """Give back what others have lately lost to a banned player; take it again on an unban."""
        since = self._clock.now() - _REFUNDED_MS if banned else 0
        for ladder in self.ladders.values():
            shares: defaultdict[str, dict[str, float]] = defaultdict(dict)
            for step in (await ladder.skills([player]))[player].steps:
                if step.at >= since:
                    beaten = await self._files.peek(step.race, partial(_beaten_by, player))
                    for loser, share in (beaten or {}).items():
                        shares[loser][step.race] = share if banned else 0
            for loser, by_race in shares.items():
                await _change_one(ladder, loser, partial(_refunded, digest(player), by_race))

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


def _beaten_by(player: str, file: RaceFile) -> dict[str, float]:
    """The people placed behind a player, and the share of each one's loss that is down to them."""
    places = {run.id: run.place for run in file.players if is_player_id(run.id)}
    return {
        loser: 1 / sum(other < place for other in places.values())
        for loser, place in places.items()
        if place > places.get(player, place)
    }


def _refunded(rival_digest: str, shares: Mapping[str, float], skill: Skill) -> Skill:
    lost = sum(max(-step.change, 0) * shares.get(step.race, 0) for step in skill.steps)
    return with_refund(skill, rival_digest, round(lost))


async def _change_one(ladder: Ladder, player: str, edit: Callable[[Skill], Skill]) -> None:
    await ladder.change([player], lambda skills: {player: edit(skills[player])})


async def _remove(ladder: Ladder, player: str) -> None:
    def edit(skills: dict[str, Skill]) -> dict[str, Skill]:
        if not skills[player].rivals.keys() <= skills.keys():  # A new rival since we looked.
            return skills
        return {who: without_rival(old, player) for who, old in skills.items()} | {player: UNRATED}

    while (skill := (await ladder.skills([player]))[player]) != UNRATED:
        await ladder.change([player, *skill.rivals], edit)
