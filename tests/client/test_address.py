import pytest

from milligan_client import Address, BadAddress, Client, Invitation
from milligan_client.app.profile import Profile
from milligan_client.app.user import User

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


@pytest.mark.parametrize(
    ("pasted", "found"),
    [
        ("k7mq-4xw2", {"link": "K7MQ4XW2"}),
        (" “K7MQ 4XW2”.", {"link": "K7MQ4XW2"}),
        ("ABCD-EFGH-JKMN-PQRS", {"invite": "ABCDEFGHJKMNPQRS"}),
        ("at K7MQ4X", {"code": "K7MQ4X"}),
        ("https://example.org/tv/K7MQ4X", {"code": "K7MQ4X"}),
        (f"<https://example.org/#token={'0A' * 32}>", {"token": "0a" * 32}),
    ],
)
def test_one_reader_takes_every_code_and_link(pasted, found):
    server = Address.parse("example.org") if "/" in pasted else None
    invitation = Invitation.parse(pasted)
    assert invitation == Invitation(server, **found) == Invitation.parse(str(invitation))


def full_width(text):
    return "".join(chr(ord(character) + 0xFEE0) for character in text)


@pytest.mark.parametrize(
    "link",
    [
        "https://example.org/cards/r/K7MQ4X",
        "http://[::1]:99/r/K7MQ4X",
        "my_host:8765/r/k7m-q4x",
        f"example.org/c/{RACE}",
        "K7M-Q4X",
    ],
)
@pytest.mark.parametrize(
    "message",
    [
        *("Join me: {}", "({})", "{}!", "{}).", "“{}”", "`{}`", "*{}*", "_{}_", "||{}||", "{}…"),
        *("[come]({})", "[{0}]({0})", "<{}|the race>", '<a href="{}">', "{}/", "{}🎉"),
        *("\u202a{}\u202c", "\ufeff{}\r\n", "Racers:\n{}\nsee you there", "{}\u2014hurry"),
        *("「{}」", "来玩 {}吧。", "milligan join {} --profile owl"),
    ],
)
def test_an_invitation_is_found_in_a_message(link, message):
    assert Invitation.parse(message.format(link)) == Invitation.parse(link)


@pytest.mark.parametrize(
    "pasted",
    [
        "https://example.org/r/K7MQ4X?fbclid=x&next=/r/AAAAAA",
        "https://example.org/r/K7MQ4X#top",
        "https://example.org/r/K7M%20Q4X",
        "https://example.org/r/K7MQ4X%29",
        "https://example.org//r/K7MQ4X",
        "HTTPS://EXAMPLE.ORG/R/K7MQ4X",
        "来玩https://example.org/r/K7MQ4X",
        "Link:example.org/r/K7MQ4X",
        "From reddit.com/r/solitaire: https://example.org/r/K7M\u200bQ4X",
        "https://mail.example.com/?url=https%3A%2F%2Fexample.org%2Fr%2FK7MQ4X&data=05",
        f"https://example.org/r/{full_width('K7MQ4X')}",
        full_width("https://example.org/r/K7MQ4X"),
    ],
)
def test_a_mangled_link_still_leads_to_its_room(pasted):
    assert str(Invitation.parse(pasted)) == "https://example.org/r/K7MQ4X"


@pytest.mark.parametrize(
    ("pasted", "cause"),
    [
        ("K7M", "six letters"),
        ("the racers are here", "six letters"),
        ("https://example.org/", "ends in /r/"),
        ("ftp://example.org/r/K7MQ4X", "ends in /r/"),
        ("http://host:port/r/K7MQ4X", "ends in /r/"),
        ("example.org/c/0a0a", "cut short"),
        ("example.org/r/K7MQ4", "names no room"),
        ("example.org/r/K7MQ4XX", "names no room"),
        ("a.org/r/K7MQ4X or b.org/r/K7MQ4X", "more than one"),
        ("a/" * 5000, "too long"),
    ],
    ids=lambda text: text[:30],
)
def test_a_broken_invitation_is_refused(pasted, cause):
    with pytest.raises(BadAddress, match=cause):
        Invitation.parse(pasted)


@pytest.mark.parametrize("tail", ["", "/r/K7MQ4X", "/r/k7m-q4x/.", f"/c/{RACE}?x=1"])
def test_a_link_given_as_the_server_means_its_server(tail):
    server = "https://example.org/r/cards"
    assert User(Profile(), server=server + tail).server == server
    assert str(Client(server + tail, "Fox").address) == server


def test_a_server_is_remembered_by_the_name_on_its_certificate():
    user = User(Profile())
    assert user.key_for("https://localhost:8443") == "https://localhost:8443"
    assert user.key_for("http://localhost:8443") == user.key_for("http://127.0.0.1:8443")
