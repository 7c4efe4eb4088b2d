"""When to collect cyclic garbage, so that no racer waits long for it.

Python collects when allocations outnumber releases. On a steady server they hardly do, so young
objects pile up for a minute, and looking through them all stops everybody for 100 ms or more.
"""

import asyncio
import gc
import sys
from typing import Final

_YOUNG_SECONDS: Final = 0.1
_LOOKS_BETWEEN_COUNTS: Final = 100
_GROWTH: Final = 1.5


async def collect_garbage() -> None:
    """Look at young objects often, and at all of them only once the heap has grown by half."""
    gc.freeze()
    gc.disable()
    blocks = sys.getallocatedblocks()
    while True:
        for _ in range(_LOOKS_BETWEEN_COUNTS):
            await asyncio.sleep(_YOUNG_SECONDS)
            gc.collect(generation=1)
        if sys.getallocatedblocks() > _GROWTH * blocks:
            gc.collect()
            blocks = sys.getallocatedblocks()
