"""Secret deals that the racers can recognise.

Only a deal of the server's is rated, and a racer plans its moves from the seed. So the run stocks
the pool with practice deals, marked as secret, and racers know each by its commitment.
"""

import contextlib
from functools import cache
from itertools import cycle, islice

from milligan_protocol.deals import commitment_for
from milligan_protocol.vocabulary import Grade, Length, RaceFormat, SeedSource, Variant
from milligan_seeds import practice_deals, practice_sprints
from milligan_server.features.deals import DealPool
from milligan_server.room.deals import sprint_deal
from milligan_server.room.formats import Course
from milligan_server.room.model import Deal
from milligan_server.store.database import Database

RATED_VARIANT = Variant.MISS_MILLIGAN


@cache
def deals_of(variant, race_format):
    if race_format == RaceFormat.CLASSIC:
        return [
            Deal(variant, each.seed, SeedSource.SERVER, each.grade, " ".join(each.line))
            for each in practice_deals(variant)
        ]
    course, sprints = Course(variant, race_format), practice_sprints(variant, Length.STANDARD)
    return [sprint_deal(course, each.seed, SeedSource.SERVER, each) for each in sprints]


def recognise(room):
    """The room's deal, unless the server has proved one by itself."""
    deals = deals_of(Variant(room.variant), RaceFormat(room.format))
    return next((d for d in deals if commitment_for(d.variant, d.seed) == room.commitment), None)


async def stock_the_pool(redis_url, size):
    """Bring each shelf that rated races draw on up to `size` deals."""
    async with contextlib.AsyncExitStack() as stack:
        database = Database(redis_url)
        stack.push_async_callback(database.close)
        pool = DealPool(database)
        counts = await pool.counts()
        for race_format in RaceFormat:
            deals = deals_of(RATED_VARIANT, race_format)
            for grade in Grade:
                graded = cycle(deal for deal in deals if deal.grade == grade)
                for deal in islice(graded, max(0, size - counts[deals[0].course, grade])):
                    await pool.stock(deal, grade, most=size)
