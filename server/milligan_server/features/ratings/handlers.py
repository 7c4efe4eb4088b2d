"""The requests for ratings."""

from milligan_protocol import messages, requests
from milligan_protocol.vocabulary import PlayerKind
from milligan_server.features.ratings.ratings import Ratings
from milligan_server.features.ratings.skill import Skill
from milligan_server.live.session import Identity, Session
from milligan_server.room.views import label_entries


class Handlers:
    def __init__(self, ratings: Ratings) -> None:
        self._ladders = ratings.ladders

    async def table(self, session: Session, request: requests.GetRatings) -> None:
        ladder, me = self._ladders[request.format], session.me
        total, entries, place = await ladder.page(
            me=me.player, offset=request.offset, limit=request.limit
        )
        label_entries(entries)
        own = _own_entry(me, (await ladder.skills([me.player]))[me.player], place)
        session.answer(request, messages.Ratings(request.format, total, entries, own))

    async def of_room(self, session: Session, request: requests.GetRoomRatings) -> None:
        room = session.require_member().state().room
        race = room.race
        kinds = {who: each.kind for who, each in race.racers.items()}
        kinds |= {who: seat.kind for who, seat in room.seats.items()}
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
        session.answer(request, messages.RoomRatings(race.id, race.deal.format, players))

    async def history(self, session: Session, request: requests.GetRatingHistory) -> None:
        ladder, me = self._ladders[request.format], session.me
        skill = (await ladder.skills([me.player]))[me.player]
        *_, place = await ladder.page(me=me.player, offset=0, limit=0)
        rivals = []
        for rival, name in (await ladder.names(list(skill.rivals))).items():
            score = skill.rivals[rival]
            rivals.append(
                messages.Rivalry(
                    id=rival, name=name, wins=score.wins, losses=score.losses, draws=score.draws
                )
            )
        rivals.sort(key=lambda each: -(each.wins + each.losses + each.draws))
        label_entries(rivals)
        races = [
            messages.RatedRace(race=step.race, at=step.at, rating=step.rating, change=step.change)
            for step in skill.steps
        ]
        own = _own_entry(me, skill, place)
        session.answer(request, messages.RatingHistory(request.format, own, races, rivals))


def _own_entry(me: Identity, skill: Skill, place: int | None) -> messages.RatingEntry:
    return messages.RatingEntry(
        id=me.player, name=me.name, place=place, rating=skill.rating, races=skill.races
    )
