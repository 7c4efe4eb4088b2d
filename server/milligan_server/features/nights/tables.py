"""A night's table, kept after every round so that it outlives its room."""

from milligan_protocol import messages, requests
from milligan_protocol.vocabulary import ErrorCode, PlayerKind
from milligan_server.features.scorecards import Card, Row, Scorecards
from milligan_server.features.sheets import Table
from milligan_server.live.finishing import FinishedRace
from milligan_server.live.session import Session
from milligan_server.room import results
from milligan_server.room.files import is_player_id
from milligan_server.room.refusal import Refusal
from milligan_server.store.ranking import Among


class NightTables:
    def __init__(self, cards: Scorecards, among: Among) -> None:
        self._cards = cards
        self._among = among

    async def keep(self, finished: FinishedRace) -> None:
        room, table = finished.room, finished.night
        if table is None or not table.standings:
            return
        new = Card(
            variant=room.race.deal.variant,
            format=room.race.deal.format,
            began_at=room.series.began_at,
            changed_at=finished.finished_at,
            rounds=table.rounds,
            over=isinstance(table, messages.Final),
            club=room.club,
            rows={row.id: _row(row, room.series.began_at) for row in table.standings},
        )

        def later(old: Card) -> Card:
            return max(old, new, key=lambda card: (card.rounds, card.over))

        await self._cards.change("night", room.series.id, new, later)

    async def summaries(self, owner: str, me: str | None = None) -> list[messages.NightSummary]:
        """The latest nights of a player or a club."""
        found = []
        for night, card in (await self._cards.latest("night", owner)).items():
            placed = await self._cards.placed(card)
            found.append(
                messages.NightSummary(
                    id=night,
                    at=card.changed_at,
                    rounds=card.rounds,
                    over=card.over,
                    players=len(placed),
                    winners=[each.label for each in placed if each.place == 1],
                    place=next((each.place for each in placed if each.id == (me or owner)), None),
                )
            )
        return found

    async def night(self, session: Session, request: requests.GetNight) -> None:
        session.answer(request, await self._night(request.id, session.me.player))

    async def sheet(self, session: Session, request: requests.GetSheet) -> Table:
        if request.id is not None:
            return Table.of_rounds(
                "night", (await self._night(request.id, session.me.player)).standings
            )
        if (table := results.night_table(session.require_member().state())) is None:
            raise Refusal(ErrorCode.WRONG_PHASE, "This room has had no night.")
        return Table.of_rounds("night", table.standings)

    async def _night(self, night: str, me: str) -> messages.Night:
        card = await self._cards.get("night", night)
        if card is None or (me not in card.rows and await self._among(card.club, me) is None):
            raise Refusal(ErrorCode.FORBIDDEN, "A night's table is for its players and its club.")
        standings = [
            messages.NightStanding(
                id=each.id,
                name=each.name,
                label=each.label,
                kind=each.row.kind,
                place=each.place,
                points=each.row.score,
                firsts=-each.row.tiebreak,
                rounds=list(each.row.rounds),
            )
            for each in await self._cards.placed(card)
        ]
        return messages.Night(
            night, card.changed_at, card.variant, card.format, card.rounds, card.over, standings
        )


def _row(standing: messages.NightStanding, began_at: int) -> Row:
    return Row(
        score=standing.points,
        tiebreak=-standing.firsts,
        at=began_at,
        kind=PlayerKind(standing.kind),
        name=None if is_player_id(standing.id) else standing.label,
        rounds=tuple(standing.rounds),
    )
