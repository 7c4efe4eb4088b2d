"""The requests about leagues and cups."""

from functools import cache, partial
from typing import Final
from zoneinfo import available_timezones

from msgspec.structs import replace

from milligan_protocol import limits, messages, requests
from milligan_protocol.messages import AgendaItem
from milligan_protocol.vocabulary import ContestKind, ErrorCode
from milligan_server.features.clubs import contests, roster, views, windows, wording
from milligan_server.features.clubs.club_requests import CLUB_IN_RUNS, new_id, read_title
from milligan_server.features.clubs.members import Members
from milligan_server.features.clubs.model import Club, Contest, Rules, Scene, club_of
from milligan_server.features.clubs.playing import parse_event
from milligan_server.features.clubs.referee import Referee, Transition, with_relisting
from milligan_server.features.ratings import Ratings
from milligan_server.features.sheets import Table
from milligan_server.live.peer import Budget
from milligan_server.live.session import Session
from milligan_server.room.formats import Course
from milligan_server.room.refusal import Refusal
from milligan_server.store.receipts import Receipt

_RECEIPTS_KEPT: Final = 8
_ENTRIES_FOR_A_UNIT_OF_WORK: Final = 400


class ContestRequests:
    def __init__(
        self, referee: Referee, members: Members, ratings: Ratings, time_zone: str
    ) -> None:
        self._referee = referee
        self._stored = referee.stored
        self._members = members
        self._ratings = ratings
        self._time_zone = time_zone

    async def new_league(self, session: Session, request: requests.NewLeague) -> None:
        club = await self._organised(session, request.club)
        if request.best and request.best > request.rounds:
            raise Refusal(ErrorCode.BAD_MESSAGE, "More rounds cannot count than are played.")
        rules = self._rules(request, ContestKind.LEAGUE, request.window or request.every)
        rules = replace(rules, every=request.every, rounds=request.rounds, best=request.best)
        await self._begin(session, request, club, read_title(request.name), rules, request.opens_at)

    async def new_cup(self, session: Session, request: requests.NewCup) -> None:
        club = await self._organised(session, request.club)
        rules = self._rules(request, ContestKind.CUP, request.window)
        await self._begin(session, request, club, read_title(request.name), rules)

    async def new_season(self, session: Session, request: requests.NewSeason) -> None:
        club = await self._organised(session, club_of(request.id))
        last = (await self._look(session, request.id)).contest
        if not last.over:
            raise Refusal(ErrorCode.WRONG_PHASE, "This season is not over yet.")
        await self._begin(session, request, club, last.name, last.rules)

    async def begin_again(
        self, session: Session, request: requests.Request, receipt: Receipt
    ) -> None:
        assert isinstance(request, requests.NewContest | requests.NewSeason)
        club = request.club if isinstance(request, requests.NewContest) else club_of(request.id)
        await self._answer(session, request, await self._look(session, f"{club}-{receipt.id}"))

    async def show(self, session: Session, request: requests.GetContest) -> None:
        await self._answer(session, request, await self._look(session, request.id))

    async def show_event(self, session: Session, request: requests.GetEventTable) -> None:
        session.answer(request, await self._event_table(session, request.event))

    async def end(self, session: Session, request: requests.EndContest) -> None:
        await self._change(session, request, request.id, contests.end)

    async def void(self, session: Session, request: requests.Void) -> None:
        contest, number = parse_event(request.event)
        void = partial(contests.void, number=number, player=request.player, is_void=request.void)
        await self._change(session, request, contest, void)

    async def extend(self, session: Session, request: requests.Extend) -> None:
        (contest, number), receipt = parse_event(request.event), new_id(session)

        def extend_once(scene: Scene) -> Contest:
            if receipt in scene.contest.receipts:
                return scene.contest
            receipts = (*scene.contest.receipts, receipt)[-_RECEIPTS_KEPT:]
            return replace(contests.extend(scene, number, request.seconds), receipts=receipts)

        await self._change(session, request, contest, extend_once)

    async def extend_again(self, session: Session, request: requests.Request, _: Receipt) -> None:
        assert isinstance(request, requests.Extend)
        await self._answer(
            session, request, await self._look(session, parse_event(request.event)[0])
        )

    async def agenda(self, player: str) -> list[AgendaItem]:
        items: list[AgendaItem] = []
        for scene in await self._members.scenes_of(player):
            ties = (event for event in scene.contest.events if player in event.entrants)
            named = await self._referee.profiles.named(who for tie in ties for who in tie.entrants)
            items += wording.agenda(scene, player, named)
        return items

    async def sheet(self, session: Session, request: requests.GetSheet) -> Table:
        view = await self._view(session, await self._look(session, request.id or ""))
        if view.kind == ContestKind.LEAGUE:
            return Table.of_rounds(view.kind, view.standings)
        rows = [(row.place, row.label, row.note) for row in view.standings]
        return Table(view.kind, ("Place", "Player", "Outcome"), rows)

    async def event_sheet(self, session: Session, request: requests.GetSheet) -> Table:
        return Table.of_runs("round", (await self._event_table(session, request.id or "")).entries)

    def _rules(self, request: requests.NewContest, kind: ContestKind, window: int) -> Rules:
        course = Course.nearest(request.variant, request.format, request.length)
        return Rules(
            kind=kind,
            variant=course.variant,
            format=course.format,
            length=course.length,
            time_limit=request.time_limit or course.time_limit,
            time_zone=_read_zone(request.time_zone) if request.time_zone else self._time_zone,
            window=window,
        )

    async def _begin(
        self,
        session: Session,
        request: requests.Request,
        club: Club,
        name: str,
        rules: Rules,
        opens_at: int | None = None,
    ) -> None:
        referee, contest_id = self._referee, f"{club.id}-{new_id(session)}"
        roster.require_room_for_a_contest(club)
        seeds = await self._draw(club, rules) if rules.kind is ContestKind.CUP else ()
        if opens_at is not None:
            _check_opening(rules, opens_at, await referee.outages.exact_time(club.id))
        session.peer.spend(Budget.RUNS, CLUB_IN_RUNS)
        session.peer.spend(Budget.NEW_DEALS, rules.rounds or len(seeds) - 1)
        deal = await referee.dealer.proven_secret(rules.course)  # Before its window begins.
        seasons = (each.season for each in club.contests.values() if each.name == name)
        now = await referee.outages.exact_time(club.id)
        contest = Contest(
            id=contest_id,
            name=name,
            season=1 + max(seasons, default=0),
            rules=rules,
            seeds=seeds,
            events=windows.league_rounds(rules, now if opens_at is None else opens_at),
        )
        await referee.add(with_relisting(contest))
        scene = await referee.change(contest_id, partial(contests.with_deal, number=0, deal=deal))
        await self._answer(session, request, scene)

    async def _draw(self, club: Club, rules: Rules) -> tuple[str, ...]:
        """By rating, and then by who joined first."""
        banned = await self._referee.profiles.banned()
        players = [player for player in club.members if player not in banned]
        if len(players) < 2:
            raise Refusal(
                ErrorCode.WRONG_PHASE, "A cup needs two members; send the club's link first."
            )
        skills = await self._ratings.ladders[rules.format].skills(players)
        return tuple(sorted(players, key=lambda player: -skills[player].rating))

    async def _organised(self, session: Session, club: str) -> Club:
        found = await self._stored.club_for(club, session.me.player)
        roster.require_organiser(found, session.me.player)
        return found

    async def _look(self, session: Session, contest: str) -> Scene:
        if (
            contest
            not in (await self._stored.club_for(club_of(contest), session.me.player)).contests
        ):
            raise roster.not_a_member()
        return await self._referee.look(contest)

    async def _change(
        self, session: Session, request: requests.Request, contest: str, transition: Transition
    ) -> None:
        if contest not in (await self._organised(session, club_of(contest))).contests:
            raise roster.not_a_member()
        await self._answer(session, request, await self._referee.change(contest, transition))

    async def _event_table(self, session: Session, event: str) -> messages.EventTable:
        contest, number = parse_event(event)
        scene = await self._look(session, contest)
        named, found = await self._named(session, scene), contests.event_of(scene.contest, number)
        return views.event_table(scene, found, session.me.player, named)

    async def _answer(self, session: Session, request: requests.Request, scene: Scene) -> None:
        session.answer(request, await self._view(session, scene))

    async def _view(self, session: Session, scene: Scene) -> messages.Contest:
        return views.contest(scene, session.me.player, await self._named(session, scene))

    async def _named(self, session: Session, scene: Scene) -> wording.Named:
        entries = sum(len(event.entries) for event in scene.contest.events)
        session.peer.charge(Budget.WORK, entries / _ENTRIES_FOR_A_UNIT_OF_WORK)
        return await self._referee.profiles.named(wording.people_in(scene))


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() - {"localtime"}}


def _read_zone(typed: str) -> str:
    if (zone := _zones().get("_".join(typed.lower().split()))) is None:
        raise Refusal(ErrorCode.BAD_MESSAGE, "The time zone must be a name such as Europe/Lisbon.")
    return zone


def _check_opening(rules: Rules, opens_at: int, now: int) -> None:
    if not now - 1000 * rules.window < opens_at <= now + 1000 * limits.MAX_WINDOW:
        raise Refusal(
            ErrorCode.BAD_MESSAGE,
            "A league opens within a year, and its first round cannot have closed already. "
            "The time is in Unix milliseconds.",
        )
