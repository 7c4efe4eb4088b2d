"""One connection's requests, taking effect in the order sent.

A move that fits the cached run goes straight to the store, even behind others still on their way.
Anything else waits until no move is in flight, and is then handled alone.
"""

from collections import deque
from collections.abc import Awaitable, Callable
from typing import Protocol

from milligan_protocol import messages, requests
from milligan_server.tasks import Tasks

Item = requests.Request | messages.Error | Callable[[], Awaitable[None]]
"""A request to handle, an error to send, or work of the server's own that must keep its turn."""


class Owner(Protocol):
    def play_at_once(self, item: Item) -> bool:
        """Start a move on its way to the store, if it is one that needs no more thought."""

    async def handle(self, item: Item) -> None: ...


class Inbox:
    __slots__ = ("_on_idle", "_owner", "_returned", "_tasks", "_waiting", "_working", "in_flight")

    def __init__(self, owner: Owner, tasks: Tasks) -> None:
        self.in_flight = 0
        """How many moves are on their way to the store."""
        self._owner = owner
        self._tasks = tasks
        self._waiting: deque[Item] | None = None  # An empty deque weighs more than all the rest.
        self._returned: list[Item] | None = None
        self._working = False
        self._on_idle: Callable[[], None] | None = None

    @property
    def backlog(self) -> int:
        return self.in_flight + self._working + (len(self._waiting) if self._waiting else 0)

    @property
    def has_unstored_move(self) -> bool:
        """Whether one of the moves that are in flight together has come back unstored."""
        return self._returned is not None

    def receive(self, request: requests.Request) -> None:
        if self._working or self._waiting or not self._owner.play_at_once(request):
            self.defer(request)

    def defer(self, item: Item) -> None:
        if self._waiting is None:
            self._waiting = deque()
        self._waiting.append(item)
        self._resume()

    def withdraw(self, item: Item) -> bool:
        """Take an item out of its turn. False if that has come already."""
        for index, waiting in enumerate(self._waiting or ()):
            if waiting is item and self._waiting:
                del self._waiting[index]
                return True
        return False

    def when_idle(self, callback: Callable[[], None]) -> None:
        """Call back once, when the backlog is next empty."""
        self._on_idle = callback

    def landed(self, returned: Item | None = None) -> None:
        """A move is no longer in flight. What is `returned` in its place is handled first."""
        self.in_flight -= 1
        if returned is not None:
            self._returned = [*(self._returned or ()), returned]
        if self.in_flight:
            return
        if self._returned:
            self._waiting = deque([*self._returned, *(self._waiting or ())])
            self._returned = None
        if self._waiting or self._on_idle:
            self._resume()

    def _resume(self) -> None:
        if self._working or self.in_flight:
            return
        if self._waiting:
            self._working = True
            self._tasks.spawn(self._work(self._waiting))
            return
        self._waiting = None
        if callback := self._on_idle:
            self._on_idle = None
            callback()

    async def _work(self, waiting: deque[Item]) -> None:
        try:
            while waiting:
                if self._owner.play_at_once(waiting[0]):
                    waiting.popleft()
                elif self.in_flight:
                    break
                else:
                    await self._owner.handle(waiting.popleft())
        finally:
            self._working = False
            self._resume()
