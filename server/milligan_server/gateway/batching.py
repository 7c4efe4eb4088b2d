"""Handling many sockets' input, and then their output, together.

Moves that are handled together share one call to Redis, and find the CPU's caches warm. So the
busier the server, the longer input is gathered; a quiet server makes nobody wait.
"""

import asyncio
import logging
from typing import Final, Protocol

log = logging.getLogger(__name__)

_GATHER_SECONDS_FOR_A_SOCKET: Final = 0.0025
_LONGEST_GATHER_SECONDS: Final = 0.025


class Socket(Protocol):
    def read(self) -> None: ...

    def flush(self) -> None: ...

    def abort(self) -> None: ...


class Inbox:
    """The sockets that have input to `read`."""

    __slots__ = ("_due", "_sockets")

    def __init__(self) -> None:
        self._sockets: list[Socket] = []
        self._due = False

    def add(self, socket: Socket) -> None:
        self._sockets.append(socket)
        if not self._due:
            self._due = True
            asyncio.get_running_loop().call_soon(self._read_all)

    def _read_all(self) -> None:
        sockets, self._sockets = self._sockets, []
        self._due = len(sockets) > 1
        if self._due:
            seconds = min(len(sockets) * _GATHER_SECONDS_FOR_A_SOCKET, _LONGEST_GATHER_SECONDS)
            asyncio.get_running_loop().call_later(seconds, self._read_all)
        for socket in sockets:
            try:
                socket.read()
            except Exception:
                log.exception("Failed to read a client's message")
                socket.abort()


class Outbox:
    """The sockets to `flush` when this turn of the event loop ends, with one send for each."""

    __slots__ = ("_sockets",)

    def __init__(self) -> None:
        self._sockets: list[Socket] = []

    def add(self, socket: Socket) -> None:
        if not self._sockets:
            asyncio.get_running_loop().call_soon(self._flush_all)
        self._sockets.append(socket)

    def _flush_all(self) -> None:
        sockets, self._sockets = self._sockets, []
        for socket in sockets:
            socket.flush()
