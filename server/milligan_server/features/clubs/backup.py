"""Clubs, memberships and contests, as the lines of a backup."""

from collections.abc import AsyncIterator
from zoneinfo import ZoneInfoNotFoundError

from milligan_server.features.clubs.model import Club, Contest, Membership
from milligan_server.features.clubs.referee import Referee
from milligan_server.features.clubs.stored import NO_CLUB, shard_of_contest
from milligan_server.store.bulk import each
from milligan_server.store.lasting import BackupLine, Count, PlayerId


class ClubLine(BackupLine, frozen=True, kw_only=True, tag="club"):
    club: Club


class MembershipLine(BackupLine, frozen=True, kw_only=True, tag="membership"):
    player: PlayerId
    membership: Membership


class ContestLine(BackupLine, frozen=True, kw_only=True, tag="contest"):
    contest: Contest
    as_of: Count
    """The time from then until a restored store is served counts as an outage."""

    def check(self) -> None:
        if [event.number for event in self.contest.events] != [*range(len(self.contest.events))]:
            raise ValueError("its events are not numbered in order")
        try:
            _ = self.contest.rules.zone
        except ZoneInfoNotFoundError:
            raise ValueError("its time zone is not known") from None


class Backup:
    def __init__(self, referee: Referee) -> None:
        self._referee = referee
        self._stored = referee.stored

    async def export_clubs(self) -> AsyncIterator[ClubLine]:
        async for club in each(self._stored.club, await self._stored.every("club")):
            if club is not NO_CLUB:
                yield ClubLine(club=club)

    async def restore_club(self, line: ClubLine) -> None:
        await self._stored.add_club(line.club)

    async def export_memberships(self) -> AsyncIterator[MembershipLine]:
        async def read(player: str) -> MembershipLine:
            return MembershipLine(player=player, membership=await self._stored.membership(player))

        async for line in each(read, await self._stored.every("membership")):
            yield line

    async def restore_membership(self, line: MembershipLine) -> None:
        await self._stored.change_membership(line.player, lambda _: line.membership)

    async def export_contests(self) -> AsyncIterator[ContestLine]:
        async def read(contest: str) -> ContestLine | None:
            if (loaded := await self._stored.contest(contest)) is None:
                return None
            now, outages_ms = await self._referee.outages.read(shard_of_contest(contest))
            return ContestLine(contest=loaded.contest, as_of=now - outages_ms + loaded.outages_ms)

        async for line in each(read, await self._stored.every("contest")):
            yield line

    async def restore_contest(self, line: ContestLine) -> None:
        await self._referee.outages.pulse()  # So that the wait for a server is counted too.
        await self._referee.add(line.contest, as_of=line.as_of)
