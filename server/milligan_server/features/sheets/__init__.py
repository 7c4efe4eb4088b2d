"""Sheets: the whole of any table, as a file for a spreadsheet."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Final, NamedTuple, Protocol, TypeVar

from msgspec.structs import replace

from milligan_protocol import limits, messages, requests
from milligan_protocol.names import labels
from milligan_protocol.vocabulary import ErrorCode
from milligan_server.features.sheets.spreadsheets import Cell, as_csv
from milligan_server.live.feature import Feature
from milligan_server.live.peer import Budget
from milligan_server.live.routing import repeatable
from milligan_server.live.session import Session
from milligan_server.room import results
from milligan_server.room.refusal import Refusal
from milligan_server.store.ranking import Page

__all__ = ["Sheets", "Table", "every_row", "feature"]

_Row = TypeVar("_Row", messages.Entry, messages.RatingEntry)

_PAGE_COST: Final = 10


class Table(NamedTuple):
    name: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]


class _Pages(Protocol[_Row]):
    async def __call__(self, *, offset: int, limit: int) -> Page[_Row]: ...


class Sheets:
    def __init__(self) -> None:
        self.tables: dict[str, Callable[[Session, requests.GetSheet], Awaitable[Table]]] = {
            "night": _night
        }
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


async def _night(session: Session, request: requests.GetSheet) -> Table:
    state = session.require_member().state()
    if (table := results.night_table(state)) is None:
        raise Refusal(ErrorCode.WRONG_PHASE, "This room has had no night.")
    rounds = [f"Round {number}" for number in range(1, table.rounds + 1)]
    rows = [(row.place, row.label, row.points, *row.rounds) for row in table.standings]
    return Table("night", ("Place", "Player", "Points", *rounds), rows)
