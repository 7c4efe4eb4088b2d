"""The sockets that a server listens on: one for each address of its host, all on one port."""

import errno
import os
import socket
from contextlib import ExitStack
from typing import Final

_EVERYWHERE: Final = ("0.0.0.0", "::")
# What `localhost` resolves to differs between machines, and between programs on one machine.
_BOTH_FAMILIES: Final = {"": _EVERYWHERE, "::": _EVERYWHERE, "localhost": ("127.0.0.1", "::1")}
_FAMILY_IS_OFF: Final = (errno.EAFNOSUPPORT, errno.EADDRNOTAVAIL)


def bind(host: str, port: int) -> list[socket.socket]:
    """Sockets that are not listening yet. A family that this machine lacks is left out."""
    places = dict.fromkeys(
        (family, address)
        for name in _BOTH_FAMILIES.get(host, (host,))
        for family, _, _, _, address in socket.getaddrinfo(name, port, type=socket.SOCK_STREAM)
    )
    bound: list[socket.socket] = []
    failures: list[OSError] = []
    for family, address in places:
        try:
            bound.append(_bound_to(family, (address[0], port, *address[2:])))
            port = bound[0].getsockname()[1]
        except OSError as error:
            failures.append(error)
    fatal = [error for error in failures if not bound or error.errno not in _FAMILY_IS_OFF]
    if fatal:
        for listener in bound:
            listener.close()
        raise fatal[0]
    return bound


def _bound_to(family: socket.AddressFamily, address: tuple[object, ...]) -> socket.socket:
    with ExitStack() as on_failure:
        listener = on_failure.enter_context(socket.socket(family))
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
        if family == socket.AF_INET6:
            listener.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, True)
        listener.bind(address)
        on_failure.pop_all()
    return listener
