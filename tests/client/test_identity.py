"""One player on several devices, members-only servers, and servers that move."""

import re

import pytest

from milligan_client import Address, BadAddress, Invitation, MilliganError, Refused, Unreachable
from milligan_client.app.devices import link_device
from milligan_client.app.profile import Credentials, Profile
from milligan_client.app.prompter import Prompter
from milligan_client.app.user import User
from milligan_client.invitation import device_link_in
from milligan_client.ui import activities
from milligan_server.features.players.invitations import Invitations
from tests.client.test_cli import milligan, play_daily
from tests.client.test_rooms import hosted
from tests.support.proxy import TcpProxy
from tests.support.waiting import until

INVITE = "ABCDEFGHJKMNPQRS"
CLUB = Address.parse("example.org/cards")


class Answering(Prompter):
    def __init__(self, answer):
        self.answer, self.heard = answer, []

    def warn(self, warning):
        self.heard.append(warning)

    async def confirm(self, question):
        self.heard.append(question)
        return self.answer


def user_of(server, profile="default", *, answer=None):
    user = User(Profile(profile), server=server.url)
    user.prompter = Answering(answer)
    return user


async def welcome(user):
    async with user.visit(user.server) as visit:
        return visit.client.welcome


async def invitation_to(server):
    invitations = Invitations(server.store.database, server.store.clock)
    return await invitations.issue(uses=1, life_ms=600_000)


@pytest.mark.parametrize(
    "invitation",
    [
        Invitation(CLUB, invite=INVITE),
        Invitation(CLUB, "K7MQ4X", invite=INVITE),
        Invitation(CLUB, link="K7MQ4XW2"),
    ],
    ids=str,
)
def test_secret_codes_are_found_in_links_as_people_paste_them(invitation):
    link = str(invitation)
    for pasted in (
        f"Join us: {link.lower()}.",
        f"[example.org/cards/r/K7MQ4X]({link})" if invitation.code else f"<{link}>",
        link.replace("#", "?utm_source=x#"),
        "https://filter.example.net/?url=" + link.replace("/", "%2F").replace("#", "%23"),
    ):
        assert Invitation.parse(pasted) == invitation
    with pytest.raises(BadAddress, match="cut short"):
        Invitation.parse(link[:-1])
    assert (invitation.invite or invitation.link) not in repr(invitation)


async def test_a_device_is_linked_and_signed_out_and_never_silently_replaced(server):
    laptop, phone = user_of(server), user_of(server, "phone")
    laptop.rename("Fox")
    fox = await welcome(laptop)
    code = re.search(r"Code: (\S+)", (await milligan("identity", "link")).stdout)[1]

    assert "You are now Fox" in await link_device(phone, device_link_in(code.lower()))
    linked = await welcome(phone)
    assert (linked.player, phone.name) == (fox.player, "Fox")
    with pytest.raises(Refused, match="wrong, used or too old"):
        await link_device(user_of(server, "thief"), device_link_in(code))

    for user, other, name in ((phone, laptop, "Tod"), (laptop, phone, "Fox")):
        user.rename(name)
        await welcome(user)
        assert (await welcome(other)).name == other.name == name

    await milligan("identity", "sign-out", "--yes")
    with pytest.raises(Refused, match=r"signed out.*milligan identity link CODE"):
        await welcome(phone)
    assert Profile("phone").saved.servers[server.http_url].token == linked.token


async def test_a_link_asks_before_it_replaces_a_record(server, player):
    user, owl = user_of(server), await player(server, "Owl")
    async with user.visit(user.server) as visit:
        await play_daily(visit.client)
    link = Invitation(owl.address, link=(await owl.link()).code)

    with pytest.raises(MilliganError, match="--yes"):
        await link_device(user, link)
    user.prompter.answer = False
    await link_device(user, link)
    assert (await welcome(user)).player == visit.client.welcome.player
    user.prompter.answer = True
    await link_device(user, link)
    assert (await welcome(user)).player == owl.welcome.player


async def test_a_link_code_whose_answer_was_lost_works_again_on_that_device_only(server, player):
    fox = await player(server, "Fox")
    link = Invitation(None, link=(await fox.link()).code)
    async with TcpProxy(server.port) as proxy:
        proxy.filter = lambda data, upstream: None if b"welcome" in data else data
        with pytest.raises(Unreachable):
            await link_device(user_of(proxy), link)
        proxy.filter = None
        with pytest.raises(Refused, match="wrong, used or too old"):
            await link_device(user_of(proxy, "thief"), link)
        assert "You are now Fox" in await link_device(user_of(proxy), link)


async def test_a_linked_client_reconnects_as_itself(server, player):
    fox = await player(server, "Fox")
    phone = await player(server, "Guess", link=(await fox.link()).code, rename=False)
    before = phone.welcome
    phone._session._connection.abort()
    await phone.wait_until(lambda: phone.welcome is not before)
    assert (phone.welcome.token, phone.welcome.name) == (before.token, "Fox")


@pytest.mark.parametrize("answer", [True, False, None])
async def test_a_token_goes_to_a_new_address_only_when_the_player_says_so(start_server, answer):
    old, new = await start_server(), await start_server()
    before = await welcome(user_of(old))
    user = user_of(new, answer=answer)

    assert ((await welcome(user)).token == before.token) == bool(answer)
    assert f"you know as 127.0.0.1:{old.port}" in user.prompter.heard[0]
    user.prompter.heard.clear()
    await welcome(user)
    assert bool(user.prompter.heard) == (answer is None)


async def test_one_link_brings_a_newcomer_into_a_club(start_server, terminal):
    server = await start_server(members_only=True, contact="the secretary")
    with pytest.raises(Refused, match=r"members only\. Ask the secretary"):
        await welcome(user_of(server))
    await welcome(User(Profile("Fox"), server=f"{server.http_url}/i/{await invitation_to(server)}"))
    fox, _ = await hosted(terminal, server)
    await fox.sees("Only members can follow it")
    fox.type("i")
    await fox.sees(f"{server.http_url}/tv/", "█")
    fox.type("a")
    await fox.sees("Paste an invitation")
    fox.type(*await invitation_to(server), "enter")
    await fox.sees("It carries an invitation")
    fox.type("c")
    await until(lambda: fox.app.clipboard)

    owl = await terminal(None, "Owl", activities.join, Invitation.parse(fox.app.clipboard))
    await owl.sees("2 players")
    owl.type("q", "y")
    await owl.sees(f"Make 127.0.0.1:{server.port} your server?")
    owl.type("y")
    await owl.exits()
    assert Profile("Owl").saved.default_server == server.http_url


async def test_a_removed_player_is_let_back_in(server, terminal):
    fox, link = await hosted(terminal, server)
    owl = await terminal(None, "Owl", activities.join, link)
    await fox.sees("2 players")
    fox.type("down", "x", "y")
    await fox.sees("1 removed; j lets one back in")
    fox.type("j")
    await fox.sees("1 Owl")
    fox.type("1")
    await fox.sees("Owl can follow")
    await owl.sees("The host removed you.")
    owl.type("j")
    await owl.sees("2 players")


async def test_an_empty_local_server_names_the_club(server, monkeypatch):
    monkeypatch.setenv("MILLIGAN_PORT", str(server.port))
    with Profile().editing() as saved:
        saved.servers["https://example.org"] = Credentials("0a" * 32)
    assert "--server https://example.org" in (await milligan("stats")).stderr
