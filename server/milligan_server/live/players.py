"""What can be done to a player as a whole, across every feature that keeps something of them."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from milligan_server.store.forgotten import Forgotten


@dataclass(frozen=True, slots=True, kw_only=True)
class Keeper:
    """A feature's part in each of them. Each must be safe to repeat."""

    forget: Callable[[str], Awaitable[None]]
    rename: Callable[[str, str], Awaitable[None]] | None = None
    """Show a new name on the tables."""
    correct_name: Callable[[str, str], Awaitable[None]] | None = None
    """Replace the name in what is past, too."""
    set_banned: Callable[[str, bool], Awaitable[None]] | None = None
    """Keep the player off the tables, or put them back."""


class Players:
    def __init__(self, forgotten: Forgotten) -> None:
        self.keepers: list[Keeper] = []
        self._forgotten = forgotten

    async def forget(self, player: str) -> None:
        """Remove all that lasts of a player, and keep nothing of a race that they are in now."""
        await self._forgotten.mark(player)
        for keeper in self.keepers:
            await keeper.forget(player)

    async def rename(self, player: str, name: str, *, in_the_past: bool = False) -> None:
        for keeper in self.keepers:
            if keeper.rename:
                await keeper.rename(player, name)
            if keeper.correct_name and in_the_past:
                await keeper.correct_name(player, name)

    async def set_banned(self, player: str, banned: bool) -> None:
        for keeper in self.keepers:
            if keeper.set_banned:
                await keeper.set_banned(player, banned)
