"""Gathers what is written to a socket in one turn of the event loop into one send."""

import asyncio
from typing import Protocol


class Socket(Protocol):
    def flush(self) -> None: ...


class Outbox:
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
