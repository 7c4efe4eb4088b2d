"""The requests for ratings."""

from functools import partial

from milligan_protocol import messages, requests
from milligan_protocol.names import shown
from milligan_protocol.vocabulary import Phase, PlayerKind, RaceFormat
from milligan_server.features.ratings.ratings import Ratings
from milligan_server.features.ratings.skill import Skill
from milligan_server.features.sheets import Table, every_row
from milligan_server.live.session import Identity, Session
from milligan_server.room.kinds import KINDS
from milligan_server.room.model import Room, State
from milligan_server.room.people import name_and_label
from milligan_server.store.profiles import Profiles
from milligan_server.store.ranking import Among


class Handlers:
    def __init__(self, ratings: Ratings, profiles: Profiles, among: Among) -> None:
        self._among = among
        self._ladders = ratings.ladders
        self._profiles = profiles

    async def table(self, session: Session, request: requests.GetRatings) -> None:
        me = session.me
        among = await self._among(request.club, me.player)
        total, entries, own = await self._ladders[request.format].page(
            me=me.player, offset=request.offset, limit=request.limit, among=among
        )
        own = own or _off_the_table(me, await self._skill(me, request.format))
        session.answer(request, messages.Ratings(request.format, total, entries, own))

    async def sheet(self, session: Session, request: requests.GetSheet) -> Table:
        among = await self._among(request.club, session.me.player)
        entries = await every_row(session, partial(self._ladders[request.format].page, among=among))
        rows = [(each.place, each.label, each.rating, each.races) for each in entries]
        return Table(f"ratings-{request.format}", ("Place", "Player", "Rating", "Races"), rows)

    async def of_room(self, session: Session, request: requests.GetRoomRatings) -> None:
        session.answer(request, await self._of_room(session.require_member().state().room))

    async def beside_room(self, state: State) -> messages.RoomRatings | None:
        room = state.room
        is_shown = room.race.phase in (Phase.LOBBY, Phase.FINISHED)
        return await self._of_room(room) if is_shown and not KINDS[room.kind].for_one else None

    async def history(self, session: Session, request: requests.GetRatingHistory) -> None:
        me = session.me
        skill = await self._skill(me, request.format)
        own = (await self._ladders[request.format].page(me=me.player, offset=0, limit=0)).me
        profiles = await self._profiles.fresh(skill.rivals)
        named = name_and_label(profiles)
        rivals = [
            messages.Rivalry(
                id=rival,
                name=named[rival][0],
                label=named[rival][1],
                wins=score.wins,
                losses=score.losses,
                draws=score.draws,
            )
            for rival, score in skill.rivals.items()
            if not profiles[rival].banned
        ]
        rivals.sort(key=lambda each: -(each.wins + each.losses + each.draws))
        races = [
            messages.RatedRace(race=step.race, at=step.at, rating=step.rating, change=step.change)
            for step in skill.steps
        ]
        own = own or _off_the_table(me, skill)
        session.answer(request, messages.RatingHistory(request.format, own, races, rivals))

    async def _skill(self, me: Identity, race_format: RaceFormat) -> Skill:
        return (await self._ladders[race_format].skills([me.player]))[me.player]

    async def _of_room(self, room: Room) -> messages.RoomRatings:
        race = room.race
        kinds = {who: seat.kind for who, seat in room.seats.items()}
        kinds |= {who: racer.kind for who, racer in race.racers.items()}
        people = [player for player, kind in kinds.items() if kind is PlayerKind.HUMAN]
        players = [
            messages.PlayerRating(
                id=player,
                rating=skill.rating,
                provisional=skill.provisional,
                change=step.change if (step := skill.step_of(race.id)) else None,
            )
            for player, skill in (await self._ladders[race.deal.format].skills(people)).items()
        ]
        return messages.RoomRatings(race.id, race.deal.format, players)


def _off_the_table(me: Identity, skill: Skill) -> messages.RatingEntry:
    return messages.RatingEntry(
        id=me.player,
        name=me.name,
        label=shown(me.name),
        place=None,
        rating=skill.rating,
        races=skill.races,
    )
