"""A challenge's table begins as its race's standings, and is stored from the first answer on."""

from typing import Final, NamedTuple

from msgspec.structs import replace

from milligan_protocol import limits, messages, requests
from milligan_protocol.messages import AgendaItem
from milligan_protocol.racefile import RaceFile
from milligan_protocol.vocabulary import PlayerKind
from milligan_server.features.records import RaceFiles
from milligan_server.features.scorecards import Card, Row, Scorecards
from milligan_server.features.sheets import Table
from milligan_server.live.finishing import FinishedRace
from milligan_server.live.peer import Peer
from milligan_server.live.session import Session
from milligan_server.room.counting import judge
from milligan_server.room.deals import deal_of
from milligan_server.room.files import is_player_id
from milligan_server.room.ghosts import Ghost
from milligan_server.room.model import Deal
from milligan_server.store.clock import Clock

_GHOSTS: Final = 7
_NEWS_MS: Final = 7 * 86_400_000
_MOST_NEWS: Final = 10


class Challenge(NamedTuple):
    deal: Deal
    undo: bool
    time_limit: int
    card: Card


class Challenges:
    def __init__(self, cards: Scorecards, files: RaceFiles, clock: Clock) -> None:
        self._cards = cards
        self._files = files
        self._clock = clock

    async def prepare(self, payer: Peer, race: str) -> tuple[Challenge, list[Ghost]]:
        """What to race, and the best of its table to race against."""
        challenge = await self._files.study(payer, race, _challenge_of)
        card = await self._cards.get("challenge", race) or challenge.card
        best = (await self._cards.placed(card))[:_GHOSTS]
        runs = {each.id: each.row.race or race for each in best}
        return challenge, await self._files.ghosts(challenge.deal, runs)

    async def enter(self, finished: FinishedRace) -> None:
        race = finished.room.race
        if race.origin.challenge is None or race.called_off:
            return
        answers = {
            player: Row(
                score=race.final[player].score,
                tiebreak=race.final[player].ms,
                at=race.called_at,
                race=race.id,
                counts=counts.on_tables,
            )
            for player, counts in judge(finished.room).items()
            # Whoever was stopped by somebody else may try again.
            if not race.racers[player].recorded and (counts.game or not race.racers[player].cut)
        }
        if card := await self._cards.get("challenge", race.origin.challenge):
            new = replace(card, rows=answers)
        elif challenge := await self._files.peek(race.origin.challenge, _challenge_of):
            new = replace(challenge.card, rows=answers | challenge.card.rows)
        else:
            return

        def with_first_attempts(old: Card) -> Card:
            rows = dict(old.rows)
            for player, row in sorted(new.rows.items(), key=lambda item: item[1].at):
                earlier = rows.get(player)
                if row.at < earlier.at if earlier else len(rows) < limits.CHALLENGE_ENTRIES:
                    rows[player] = row
            return replace(new, rows=rows)

        await self._cards.change("challenge", race.origin.challenge, new, with_first_attempts)

    async def table(self, session: Session, request: requests.GetChallengeTable) -> None:
        session.answer(request, await self._table(session, request.race))

    async def sheet(self, session: Session, request: requests.GetSheet) -> Table:
        return Table.of_runs("challenge", (await self._table(session, request.id or "")).entries)

    async def place_of(self, player: str, race: messages.RecentRace) -> tuple[int, int] | None:
        card = await self._cards.get("challenge", race.challenge) if race.challenge else None
        placed = await self._cards.placed(card) if card else []
        own = (each for each in placed if (each.id, each.row.race) == (player, race.race))
        return next(((each.place, len(placed)) for each in own), None)

    async def answers_for(self, player: str) -> list[AgendaItem]:
        """How others have lately done against races that the player was in."""
        items, since = [], self._clock.now() - _NEWS_MS
        for race, card in (await self._cards.latest("challenge", player)).items():
            own = card.rows.get(player)
            if own is None or own.race != race or all(r.at < since for r in card.rows.values()):
                continue
            for each in await self._cards.placed(card):
                if each.row.race != race and each.row.at >= since:
                    text = _verdict(each.row, own)
                    items.append(
                        AgendaItem(
                            kind="answer",
                            title="Your challenge",
                            text=text,
                            at=each.row.at,
                            who=each.label,
                            race=race,
                        )
                    )
        return sorted(items, key=lambda item: -(item.at or 0))[:_MOST_NEWS]

    async def _table(self, session: Session, race: str) -> messages.ChallengeTable:
        card = await self._cards.get("challenge", race)
        card = card or (await self._files.study(session.peer, race, _challenge_of)).card
        entries = [
            messages.Entry(
                id=each.id,
                name=each.name,
                label=each.label,
                place=each.place,
                score=each.row.score,
                ms=each.row.tiebreak,
                race=each.row.race,
            )
            for each in await self._cards.placed(card)
        ]
        own = next((entry for entry in entries if entry.id == session.me.player), None)
        return messages.ChallengeTable(race, card.variant, card.format, entries, own)


def _challenge_of(file: RaceFile) -> Challenge:
    """Little, however long the race was."""
    deal = deal_of(file)
    rows = {
        run.id: Row(
            score=run.score,
            tiebreak=run.ms,
            at=file.starts_at,
            kind=PlayerKind(run.kind),
            name=None if is_player_id(run.id) else run.name,
            race=file.race,
        )
        for run in file.players
    }
    card = Card(variant=deal.variant, format=deal.format, began_at=file.starts_at, rows=rows)
    return Challenge(deal, file.undo, file.time_limit, card)


def _verdict(answer: Row, own: Row) -> str:
    if answer.score != own.score:
        won = answer.score > own.score
        return f"{{who}} {'beat' if won else 'did not beat'} your {own.score}, with {answer.score}."
    pace = "faster" if answer.tiebreak < own.tiebreak else "but no faster"
    return f"{{who}} matched your {own.score}, {pace}."
