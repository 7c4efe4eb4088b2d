"""The ratings of the people in a room, kept fresh."""

from contextlib import suppress

from milligan_client import Client, MilliganError
from milligan_client.app import words
from milligan_protocol.messages import PlayerRating, RoomRatings
from milligan_protocol.vocabulary import Phase, PlayerKind, RoomKind


class RatingsInRoom:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._answer: RoomRatings | None = None
        self._asked_about: object = None

    def are_stale(self) -> bool:
        return self._subject() not in (None, self._asked_about)

    async def read(self) -> None:
        self._asked_about = self._subject()
        with suppress(MilliganError):  # A room does well enough without them.
            self._answer = await self._client.room_ratings()

    @property
    def changed(self) -> bool:
        """Whether the room's race was rated."""
        return any(each.change is not None for each in self._current())

    def of(self, player: str) -> str:
        for each in self._current():
            if each.id == player:
                return words.rating(each.rating, provisional=each.provisional, change=each.change)
        return ""

    def _current(self) -> list[PlayerRating]:
        room, answer = self._client.room, self._answer
        return answer.players if room and answer and answer.race == room.race else []

    def _subject(self) -> object:
        """What an answer depends on, or `None` where ratings are not shown."""
        client, room = self._client, self._client.room
        if room is None or room.kind not in (RoomKind.RACE, RoomKind.QUICK):
            return None
        if not (client.result or room.phase == Phase.LOBBY):
            return None
        people = {each.id for each in room.players if each.kind == PlayerKind.HUMAN}
        return room.race, None if client.result else people
