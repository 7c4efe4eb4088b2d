import pytest

from milligan_client import Address, BadAddress, Invitation
from milligan_client.app.guest import Guest
from milligan_client.app.profile import Profile

RACE = "0a" * 17


@pytest.mark.parametrize(
    ("typed", "dialled"),
    [
        ("example.org", "wss://example.org/"),
        ("  Example.ORG/ ", "wss://example.org/"),
        ("example.org/cards/", "wss://example.org/cards/"),
        ("example.org:443", "wss://example.org/"),
        ("example.org:8765", "ws://example.org:8765/"),
        ("host:8765", "ws://host:8765/"),
        ("localhost", "ws://localhost:8765/"),
        ("attic.local", "ws://attic.local:8765/"),
        ("192.168.1.5", "ws://192.168.1.5:8765/"),
        ("[::1]:8765", "ws://[::1]:8765/"),
        ("::1", "ws://[::1]:8765/"),
        ("https://example.org/", "wss://example.org/"),
        ("HTTPS://example.org:8443/a/b", "wss://example.org:8443/a/b/"),
        ("wss://example.org", "wss://example.org/"),
        ("http://example.org", "ws://example.org/"),
        ("ws://127.0.0.1:9000/", "ws://127.0.0.1:9000/"),
        ("bücher.example", "wss://xn--bcher-kva.example/"),
    ],
)
def test_addresses_work_as_people_type_them(typed, dialled):
    address = Address.parse(typed)
    assert address.websocket_url == dialled
    assert Address.parse(str(address)) == address


@pytest.mark.parametrize(
    "typed",
    ["", "ftp://host", "host:port", "host:0", "host:70000", "a b", "[::1", "me:pw@host", "a..b"],
)
def test_what_is_no_address_is_refused_in_a_sentence(typed):
    with pytest.raises(BadAddress, match="is not a server's address"):
        Address.parse(typed)


@pytest.mark.parametrize(
    ("pasted", "server", "code", "race"),
    [
        ("k7m-q4x", None, "K7MQ4X", None),
        ("K7M Q4X", None, "K7MQ4X", None),
        ("https://example.org/r/K7MQ4X", "https://example.org", "K7MQ4X", None),
        ("<example.org/r/cards/r/k7m-q4x/>", "https://example.org/r/cards", "K7MQ4X", None),
        ("milligan join http://[::1]:99/r/K7MQ4X?from=chat", "http://[::1]:99", "K7MQ4X", None),
        (f"https://example.org/cards/c/{RACE}.", "https://example.org/cards", None, RACE),
        (RACE, None, None, RACE),
    ],
)
def test_invitations_work_as_people_paste_them(pasted, server, code, race):
    invitation = Invitation.parse(pasted)
    assert invitation == Invitation(server and Address.parse(server), code, race)
    assert Invitation.parse(str(invitation)) == invitation


@pytest.mark.parametrize("pasted", ["K7M", "https://example.org/", "example.org/c/0a0a"])
def test_a_broken_invitation_is_refused(pasted):
    with pytest.raises(BadAddress):
        Invitation.parse(pasted)


def test_a_server_is_remembered_by_the_name_on_its_certificate():
    guest = Guest(Profile())
    assert guest.key_for("https://localhost:8443") == "https://localhost:8443"
    assert guest.key_for("http://localhost:8443") == guest.key_for("http://127.0.0.1:8443")
