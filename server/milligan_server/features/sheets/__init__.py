"""Sheets: the whole of any table, as a file for a spreadsheet."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Final, NamedTuple, Protocol, TypeVar

from msgspec.structs import replace

from milligan_protocol import limits, messages, requests
from milligan_protocol.names import labels
from milligan_server.features.sheets.spreadsheets import Cell, as_csv
from milligan_server.live.feature import Feature
from milligan_server.live.peer import Budget
from milligan_server.live.routing import repeatable
from milligan_server.live.session import Session
from milligan_server.store.ranking import Page

__all__ = ["Sheets", "Table", "every_row", "feature"]

_Row = TypeVar("_Row", messages.Entry, messages.RatingEntry)

_PAGE_COST: Final = 10


class Table(NamedTuple):
    name: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    @classmethod
    def of_runs(cls, name: str, runs: Iterable[messages.Entry | messages.EventEntry]) -> "Table":
        rows = [(run.place, run.label, run.score, run.ms) for run in runs]
        return cls(name, ("Place", "Player", "Cards", "Milliseconds"), rows)

    @classmethod
    def of_rounds(
        cls, name: str, standings: Sequence[messages.NightStanding | messages.ContestStanding]
    ) -> "Table":
        rows = [(row.place, row.label, row.points, *(row.rounds or ())) for row in standings]
        rounds = range(1, len(standings[0].rounds or ()) + 1) if standings else ()
        return cls(name, ("Place", "Player", "Points", *(f"Round {n}" for n in rounds)), rows)


class _Pages(Protocol[_Row]):
    async def __call__(self, *, offset: int, limit: int) -> Page[_Row]: ...


class Sheets:
    def __init__(self) -> None:
        self.tables: dict[str, Callable[[Session, requests.GetSheet], Awaitable[Table]]] = {}
        """A feature that has a table adds it here."""

    async def sheet(self, session: Session, request: requests.GetSheet) -> None:
        name, headings, rows = await self.tables[request.table](session, request)
        session.answer(request, messages.Sheet(f"milligan-{name}.csv", as_csv([headings, *rows])))


def feature(sheets: Sheets) -> Feature:
    return Feature(routes=[repeatable(requests.GetSheet, sheets.sheet, cost=5)])


async def every_row(session: Session, read: _Pages[_Row]) -> list[_Row]:
    """Each with a label of its own. A row that slips to the next page meanwhile is kept once."""
    rows: dict[str, _Row] = {}
    for offset in range(0, limits.SHEET_ROWS, limits.LEADERBOARD_PAGE):
        await session.peer.take_turn()
        session.peer.spend(Budget.WORK, _PAGE_COST)
        page = await read(offset=offset, limit=limits.LEADERBOARD_PAGE)
        rows |= {row.id: row for row in page.entries}
        if len(page.entries) < limits.LEADERBOARD_PAGE:
            break
    apart = await asyncio.to_thread(labels, {player: row.label for player, row in rows.items()})
    return [replace(row, label=apart[player]) for player, row in rows.items()]
