"""The requests about clubs. Each is guard clauses, then the change, then the answer."""

import hmac
import re
import secrets
from typing import Final

from msgspec.structs import replace

from milligan_protocol import messages, requests
from milligan_protocol.names import is_visible
from milligan_protocol.text import bare_code, normalise_title
from milligan_protocol.vocabulary import ErrorCode
from milligan_server.features.clubs import roster
from milligan_server.features.clubs.members import Members
from milligan_server.features.clubs.model import Club, Member
from milligan_server.features.clubs.stored import Stored
from milligan_server.features.nights import NightTables
from milligan_server.features.sheets import Table
from milligan_server.live.peer import Budget
from milligan_server.live.players import Players
from milligan_server.live.session import Session
from milligan_server.room.people import name_and_label
from milligan_server.room.refusal import Refusal
from milligan_server.store.clock import Clock
from milligan_server.store.receipts import Receipt

CLUB_IN_RUNS: Final = 10
_ID_LENGTH: Final = 16


class ClubRequests:
    def __init__(
        self, stored: Stored, members: Members, players: Players, nights: NightTables, clock: Clock
    ) -> None:
        self._stored = stored
        self._members = members
        self._players = players
        self._nights = nights
        self._clock = clock

    async def found(self, session: Session, request: requests.NewClub) -> None:
        me, name = session.me.player, read_title(request.name)
        session.peer.spend(Budget.RUNS, CLUB_IN_RUNS)
        founder = {me: Member(self._clock.now(), organiser=True)}
        club = Club(id=new_id(session), name=name, secret=_new_secret(), members=founder)
        await self._prepare(session, club.id)
        await self._answer(session, request, await self._stored.add_club(club))

    async def found_again(
        self, session: Session, request: requests.Request, receipt: Receipt
    ) -> None:
        await self._answer(
            session, request, await self._stored.club_for(receipt.id, session.me.player)
        )

    async def join(self, session: Session, request: requests.JoinClub) -> None:
        me, typed = session.me.player, bare_code(request.invite).lower()
        invite = found[0] if (found := re.search(r"[0-9a-f]{36}(?=\W*\Z)", typed)) else ""

        def admit(club: Club) -> Club:
            if not invite or not hmac.compare_digest(club.secret, invite[_ID_LENGTH:]):
                session.peer.charge(Budget.WRONG_SECRETS)
                problem = "That link to a club is wrong, or has been replaced; ask for a new one."
                raise Refusal(ErrorCode.FORBIDDEN, problem)
            return roster.join(club, me, self._clock.now())

        session.peer.check(Budget.WRONG_SECRETS)
        if admit(club := await self._stored.club(invite[:_ID_LENGTH])) != club:
            session.peer.spend(Budget.RUNS)
            await self._prepare(session, club.id)
            club = await self._members.change(
                club.id, lambda old, banned: roster.with_an_organiser(admit(old), banned)
            )
        await self._answer(session, request, club)

    async def show(self, session: Session, request: requests.GetClub) -> None:
        await self._answer(
            session, request, await self._stored.club_for(request.id, session.me.player)
        )

    async def show_all(self, session: Session, request: requests.Request) -> None:
        me = session.me.player
        summaries = [
            messages.ClubSummary(
                id=club.id,
                name=club.name,
                members=len(club.members),
                organiser=club.is_organiser(me),
            )
            for club in await self._members.clubs_of(me)
        ]
        session.answer(request, messages.Clubs(summaries))

    async def leave(self, session: Session, request: requests.LeaveClub) -> None:
        me = session.me.player
        await self._stored.club_for(request.club, me)
        await self._members.change(
            request.club, lambda club, banned: roster.leave(club, me, banned)
        )
        await self.show_all(session, request)

    async def leave_again(self, session: Session, request: requests.Request, _: Receipt) -> None:
        await self.show_all(session, request)

    async def edit(self, session: Session, request: requests.EditClub) -> None:
        me = session.me.player

        def edit(club: Club, banned: frozenset[str]) -> Club:
            roster.require_organiser(club, me)
            if request.name is not None:
                club = replace(club, name=read_title(request.name))
            if request.new_invite:
                club = replace(club, secret=_new_secret(), removed=())
            if request.appoint is not None:
                club = roster.appoint(club, request.appoint, True, banned)
            if request.dismiss is not None:
                club = roster.appoint(club, request.dismiss, False, banned)
            if request.remove == me:
                raise Refusal(ErrorCode.BAD_MESSAGE, "To give up your own place, leave the club.")
            return club if request.remove is None else roster.remove(club, request.remove, banned)

        await self._stored.club_for(request.club, me)
        await self._answer(session, request, await self._members.change(request.club, edit))

    async def edit_again(self, session: Session, request: requests.Request, _: Receipt) -> None:
        assert isinstance(request, requests.EditClub)
        await self._answer(
            session, request, await self._stored.club_for(request.club, session.me.player)
        )

    async def sheet(self, session: Session, request: requests.GetSheet) -> Table:
        me = session.me.player
        view = await self._view(await self._stored.club_for(request.id or "", me), me)
        rows = [(each.label, "yes" if each.organiser else "") for each in view.members]
        return Table("club", ("Member", "Organiser"), rows)

    async def _prepare(self, session: Session, club: str) -> None:
        await self._members.note_joining(session.me.player, club)
        await session.introduce()
        await self._players.keep(session.me.player)

    async def _answer(self, session: Session, request: requests.Request, club: Club) -> None:
        session.answer(request, await self._view(club, session.me.player))

    async def _view(self, club: Club, me: str) -> messages.Club:
        winners = (player for listing in club.contests.values() for player in listing.winners)
        profiles = await self._players.profiles.fresh({*club.members, *winners})
        named, organiser = name_and_label(profiles), club.is_organiser(me)
        contests = [
            messages.ContestSummary(
                id=contest,
                name=listing.name,
                kind=listing.kind,
                season=listing.season,
                over=listing.over,
                winners=[messages.Named(player, *named[player]) for player in listing.winners],
            )
            for contest, listing in reversed(club.contests.items())
        ]
        return messages.Club(
            id=club.id,
            name=club.name,
            organiser=organiser,
            invite=club.id + club.secret if organiser else None,
            members=[
                messages.ClubMember(player, *named[player], member.organiser)
                for player, member in club.members.items()
                if not profiles[player].banned
            ],
            contests=sorted(contests, key=lambda contest: contest.over),
            nights=await self._nights.summaries(club.id, me),
        )


def new_id(session: Session) -> str:
    """The same on every try of a request that carries `once`."""
    return session.receipt.id if session.receipt else secrets.token_hex(_ID_LENGTH // 2)


def read_title(typed: str) -> str:
    try:
        title = normalise_title(typed)
    except ValueError as error:
        raise Refusal(ErrorCode.BAD_NAME, str(error)) from None
    if not is_visible(title):
        raise Refusal(ErrorCode.BAD_NAME, "A name must have something in it that others can see.")
    return title


def _new_secret() -> str:
    return secrets.token_hex(10)
