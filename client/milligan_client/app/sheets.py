"""Tables as CSV files that a spreadsheet opens rightly."""

import csv
import datetime
import io
import itertools
import unicodedata
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Final, TypeVar

from milligan_client import Client
from milligan_client.app import words
from milligan_protocol import limits
from milligan_protocol.messages import Entry, Leaderboard, NightTable, RatingEntry
from milligan_protocol.names import labels
from milligan_protocol.text import printable

_Row = TypeVar("_Row", Entry, RatingEntry)

_FORMULA_STARTS: Final = ("=", "+", "-", "@")


def night(table: NightTable) -> bytes:
    rounds = [f"Round {number}" for number in range(1, table.rounds + 1)]
    rows = (
        (each.place, words.named(each.label, each.kind), each.points, *each.rounds)
        for each in table.standings
    )
    return _as_csv(("Place", "Player", "Points", *rounds), rows)


async def leaderboard(client: Client, like: Leaderboard) -> bytes:
    """All of the leaderboard of which `like` is a page."""

    async def read(offset: int) -> list[Entry]:
        page = await client.leaderboard(
            like.variant,
            datetime.date.fromisoformat(like.date),
            period=like.period,
            format=like.format,
            offset=offset,
            limit=limits.LEADERBOARD_PAGE,
        )
        return page.entries

    rows = ((each.place, name, each.score, each.ms) for name, each in await _every_row(read))
    return _as_csv(("Place", "Player", "Cards", "Milliseconds"), rows)


async def ratings(client: Client, race_format: str) -> bytes:
    async def read(offset: int) -> list[RatingEntry]:
        limit = limits.LEADERBOARD_PAGE
        return (await client.ratings(format=race_format, offset=offset, limit=limit)).entries

    rows = ((each.place, name, each.rating, each.races) for name, each in await _every_row(read))
    return _as_csv(("Place", "Player", "Rating", "Races"), rows)


async def _every_row(read: Callable[[int], Awaitable[list[_Row]]]) -> list[tuple[str, _Row]]:
    """Each with a name of its own. A row that slips to the next page meanwhile is kept once."""
    rows: dict[str, _Row] = {}
    for offset in itertools.count(0, limits.LEADERBOARD_PAGE):
        page = await read(offset)
        rows |= {each.id: each for each in page}
        if len(page) < limits.LEADERBOARD_PAGE:
            break
    names = labels({player: each.name for player, each in rows.items()})
    return [(names[player], each) for player, each in rows.items()]


def _as_csv(headings: Sequence[str], rows: Iterable[Sequence[str | int | None]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(headings)
    writer.writerows(
        [_inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel garbles accents.


def _inert(text: str) -> str:
    """Quotes do not stop a spreadsheet from running a formula, but an apostrophe does."""
    is_formula = unicodedata.normalize("NFKC", text).lstrip().startswith(_FORMULA_STARTS)
    return printable(f"'{text}" if is_formula else text)
