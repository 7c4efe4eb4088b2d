"""The half of `Client` that is about clubs, and whatever else is played in one's own time."""

# `id` is the protocol's own word.
# ruff: noqa: A002

import secrets
from typing import Any, TypedDict, TypeVar, Unpack, cast

from msgspec.structs import replace

from milligan_protocol import messages, requests
from milligan_protocol.messages import Club, Clubs, Contest

Answer = TypeVar("Answer", bound=messages.Message)


class ContestSettings(TypedDict, total=False):
    variant: str
    format: str
    length: str
    time_limit: int | None
    time_zone: str | None


class ClubCalls:
    async def _read(self, kind: type[Answer], request: requests.Request) -> Answer:
        raise NotImplementedError

    async def new_club(self, name: str) -> Club:
        return await self._read(Club, once(requests.NewClub(name)))

    async def join_club(self, invite: str) -> Club:
        """`invite` is the club's code, or its link."""
        return await self._read(Club, requests.JoinClub(invite))

    async def club(self, id: str) -> Club:
        return await self._read(Club, requests.GetClub(id))

    async def clubs(self) -> Clubs:
        return await self._read(Clubs, requests.GetClubs())

    async def leave_club(self, club: str) -> Clubs:
        return await self._read(Clubs, once(requests.LeaveClub(club)))

    async def edit_club(
        self,
        club: str,
        *,
        name: str | None = None,
        new_invite: bool = False,
        remove: str | None = None,
        appoint: str | None = None,
        dismiss: str | None = None,
    ) -> Club:
        request = requests.EditClub(club, name, new_invite, remove, appoint, dismiss)
        return await self._read(Club, once(request))

    async def new_league(
        self,
        club: str,
        name: str,
        rounds: int,
        every: int,
        *,
        window: int | None = None,
        best: int | None = None,
        opens_at: int | None = None,
        **settings: Unpack[ContestSettings],
    ) -> Contest:
        """`every` and `window` are seconds, and `opens_at` is Unix milliseconds."""
        fields = cast(dict[str, Any], settings)  # The server judges the values.
        fields |= {"window": window, "best": best, "opens_at": opens_at}
        request = requests.NewLeague(club=club, name=name, rounds=rounds, every=every, **fields)
        return await self._read(Contest, once(request))

    async def new_cup(
        self, club: str, name: str, window: int, **settings: Unpack[ContestSettings]
    ) -> Contest:
        fields = cast(dict[str, Any], settings)
        request = requests.NewCup(club=club, name=name, window=window, **fields)
        return await self._read(Contest, once(request))

    async def new_season(self, id: str) -> Contest:
        return await self._read(Contest, once(requests.NewSeason(id)))

    async def contest(self, id: str) -> Contest:
        return await self._read(Contest, requests.GetContest(id))

    async def end_contest(self, id: str) -> Contest:
        return await self._read(Contest, once(requests.EndContest(id)))

    async def extend(self, event: str, seconds: int) -> Contest:
        return await self._read(Contest, once(requests.Extend(event, seconds)))

    async def void(self, event: str, player: str, void: bool = True) -> Contest:
        """Make an attempt count as a no-show or, with `False`, count again."""
        return await self._read(Contest, requests.Void(event, player, void))

    async def event_table(self, event: str) -> messages.EventTable:
        return await self._read(messages.EventTable, requests.GetEventTable(event))

    async def agenda(self) -> messages.Agenda:
        """What awaits this player, the most pressing first."""
        return await self._read(messages.Agenda, requests.GetAgenda())

    async def calendar(self, *, renew: bool = False) -> messages.Calendar:
        """This player's secret link. `renew` ends the one before."""
        return await self._read(messages.Calendar, requests.GetCalendar(renew))

    async def challenge_table(self, race: str) -> messages.ChallengeTable:
        return await self._read(messages.ChallengeTable, requests.GetChallengeTable(race))

    async def night(self, id: str) -> messages.Night:
        return await self._read(messages.Night, requests.GetNight(id))


def once(request: requests.Request) -> requests.Request:
    """Mark a request so that it takes effect once, however often it has to be sent."""
    return replace(request, once=secrets.token_hex(16))
