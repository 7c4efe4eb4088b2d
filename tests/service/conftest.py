import pytest

from milligan_protocol.vocabulary import Grade, SeedSource, Variant
from milligan_server.race.model import Deal
from tests.support.data import winning_line


@pytest.fixture
def stock_daily():
    """Put deals whose wins we know into the pool, for the next dailies to take in order."""

    async def stock(server, *seeds, variant=Variant.MISS_MILLIGAN):
        for seed in seeds or ["1"]:
            proof = " ".join(winning_line(variant, seed)) if seed in "123" else "d"
            deal = Deal(variant, seed, SeedSource.SERVER, Grade.EASY, proof)
            await server.store.deals.stock(deal, Grade.EASY, most=100)

    return stock
