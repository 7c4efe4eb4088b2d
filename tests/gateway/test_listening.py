import errno
import socket

import pytest

from milligan_server.gateway import listening
from tests.support.wire import Wire


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


needs_ipv6 = pytest.mark.skipif(not has_ipv6(), reason="IPv6 is switched off")


def places(host, port=0):
    """Where a server would listen. Nothing does, so nothing is open to the network."""
    sockets = listening.bind(host, port)
    names = [bound.getsockname()[:2] for bound in sockets]
    for bound in sockets:
        bound.close()
    assert len({port for _, port in names}) == 1
    return [address for address, _ in names]


@needs_ipv6
@pytest.mark.parametrize(
    ("host", "addresses"),
    [
        ("::", ["0.0.0.0", "::"]),
        ("localhost", ["127.0.0.1", "::1"]),
        ("0.0.0.0", ["0.0.0.0"]),
        ("::1", ["::1"]),
    ],
)
def test_a_host_means_these_addresses_on_one_port(host, addresses):
    assert places(host) == addresses


@needs_ipv6
async def test_players_of_both_families_reach_one_server(start_server):
    server = await start_server(host="localhost")
    for host in ("127.0.0.1", "[::1]"):
        wire = await Wire.open(f"ws://{host}:{server.port}")
        await wire.hello("Fox")
        await wire.close()


def test_a_family_that_the_machine_lacks_is_left_out_unless_it_is_the_only_one(monkeypatch):
    monkeypatch.setitem(listening._BOTH_FAMILIES, "localhost", ("127.0.0.1", "2001:db8::1"))
    assert places("localhost") == ["127.0.0.1"]
    with pytest.raises(OSError, match=r"assign|not supported"):
        places("2001:db8::1")


@needs_ipv6
def test_a_port_that_is_taken_in_one_family_is_taken():
    with (
        socket.create_server(("::1", 0), family=socket.AF_INET6) as taken,
        pytest.raises(OSError, check=lambda error: error.errno == errno.EADDRINUSE),
    ):
        places("localhost", taken.getsockname()[1])
