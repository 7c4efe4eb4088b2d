"""Running the steps that a store still needs.

The store is stamped with the new format before anything changes, so no older server starts on it
again. Until the last step is done, `keys.MIGRATION` holds the number of the next.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import chain
from time import monotonic
from typing import Any, Final, TypeVar

from msgspec.msgpack import decode, encode

from milligan_server.store import keys
from milligan_server.store.bulk import for_each, scan_keys
from milligan_server.store.database import Argument, Database, Lane, Script

log = logging.getLogger(__name__)

_Item = TypeVar("_Item")
Command = Sequence[Argument]

_POLL_SECONDS: Final = 0.25
_REPORT_SECONDS: Final = 2.0
_OLDER: Final = Script(__package__, "stamp_unless_older")
_WRITE_IF: Final = Script(__package__, "write_if")


class _Overtaken(Exception):
    """Another process has finished this step, and may be serving by now."""


class Work:
    """What a step is given."""

    def __init__(self, database: Database, number: int, doing: str) -> None:
        self.database = database
        self._number = number
        self._doing = doing
        self._reported_at = monotonic()

    async def keys(self, pattern: str) -> list[str]:
        return await scan_keys(self.database, keys.PREFIX + pattern)

    async def each(
        self, handle: Callable[[_Item], Awaitable[object]], items: Collection[_Item]
    ) -> None:
        """Handle a few items at a time, and log how far that has got."""
        done = 0

        async def counted(item: _Item) -> None:
            nonlocal done
            await handle(item)
            done += 1
            if monotonic() - self._reported_at >= _REPORT_SECONDS:
                self._reported_at = monotonic()
                log.info("%s: %d of %d.", self._doing, done, len(items))
                await self._require_turn()

        await self._require_turn()
        await for_each(counted, items)

    async def rewrite(self, key: str, edit: Callable[[Any], Any]) -> None:
        """Edit a msgpack value, keeping its expiry. `edit` returns `None` to leave it alone."""
        if (old := await self.database.call("GET", key)) and (new := edit(decode(old))) is not None:
            write = ("SET", key, encode(new), "KEEPTTL") if new else ("DEL", key)
            await self.write_if(("GET", key), old, write)

    async def write_if(self, read: Command, expected: Argument, *writes: Command) -> None:
        """Write if `read` gives `expected` (empty for nil), all at once and even to a full Redis.

        A command's first argument is its key, and all the keys must share a slot.
        """
        commands = (read, *writes)
        key_names = [str(command[1]) for command in commands]
        flat = chain.from_iterable((len(command), *command) for command in commands)
        await self.database.run(_WRITE_IF, key_names, expected, *flat)

    async def _require_turn(self) -> None:
        if await self.database.call("GET", keys.MIGRATION) != b"%d" % self._number:
            raise _Overtaken


@dataclass(frozen=True, slots=True)
class Step:
    format: int
    """The format that it leads to."""
    doing: str
    run: Callable[[Work], Awaitable[None]]


class Migration:
    def __init__(self, database: Database, steps: Sequence[Step]) -> None:
        self._database = database
        self._steps = steps

    async def old_format(self) -> int | None:
        """The format of a store on which no step has been begun, if it needs any."""
        stored = int(
            await self._database.call("GET", keys.FORMAT, lane=Lane.UPKEEP) or keys.DATA_FORMAT
        )
        return stored if stored < keys.DATA_FORMAT else None

    async def older_is_running(self) -> bool:
        return bool(
            await self._database.run(
                _OLDER, [keys.PROCESSES], keys.PROCESS_PREFIX, lane=Lane.UPKEEP
            )
        )

    async def begin(self, old_format: int) -> None:
        """Claim the store for this format, as soon as no process of an older one is alive."""
        first_step = sum(step.format <= old_format for step in self._steps)
        key_names = [keys.PROCESSES, keys.FORMAT, keys.MIGRATION]
        arguments = (keys.PROCESS_PREFIX, old_format, keys.DATA_FORMAT, first_step)
        if await self.older_is_running():
            log.warning(
                "Waiting to migrate the data: a server of an older release is still using it. "
                "Stop every one of those, and this one will go on by itself."
            )
        while await self._database.run(_OLDER, key_names, *arguments):
            await asyncio.sleep(_POLL_SECONDS)

    async def repeat_from(self, old_format: int) -> None:
        """For data that has just been restored from a backup of that format."""
        first_step = sum(step.format <= old_format for step in self._steps)
        if first_step < len(self._steps):
            await self._database.call("SET", keys.MIGRATION, first_step)
            await self.finish()

    async def finish(self) -> None:
        """Run whichever steps are left."""
        while stored := await self._database.call("GET", keys.MIGRATION, lane=Lane.UPKEEP):
            step = self._steps[number := int(stored)]
            log.info("Migrating the data to format %d. %s.", step.format, step.doing)
            work, is_last = Work(self._database, number, step.doing), number + 1 == len(self._steps)
            try:
                await step.run(work)
            except _Overtaken:
                continue
            advance = ("DEL", keys.MIGRATION) if is_last else ("SET", keys.MIGRATION, number + 1)
            await work.write_if(("GET", keys.MIGRATION), stored, advance)
