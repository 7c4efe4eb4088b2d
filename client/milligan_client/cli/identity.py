"""Who the player is on a server: carrying that elsewhere, and giving it up."""

import asyncio
import getpass
import re
import sys
from typing import Annotated, Final

import typer

from milligan_client import Invitation, MilliganError
from milligan_client.app import words
from milligan_client.app.devices import link_device
from milligan_client.app.profile import Credentials, decode_text, server_name
from milligan_client.app.user import User
from milligan_client.app.visit import Visit
from milligan_client.cli.options import Common, on_server, with_common
from milligan_client.invitation import device_link_in
from milligan_protocol.text import printable

commands = typer.Typer(help="Show your identity, link another device, or remove it.")

_LONGEST_INPUT: Final = 4096
_RECOVERY_LINK: Final = re.compile(r"(https?://[^\s#]+)#token=")
_Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]


@commands.callback(invoke_without_command=True)
@with_common
def show(common: Common) -> None:
    user = common.user()
    print(f"Name:    {user.name}")
    print(f"Profile: {user.profile.name}, kept in {user.profile.path}")
    print(f"Server:  {server_name(user.server)}")
    for server in user.profile.saved.servers:
        print(f"Known on {server_name(server)}")


@commands.command()
@with_common
def link(
    common: Common,
    code: Annotated[
        list[str] | None,
        typer.Argument(metavar="[CODE_OR_LINK]", help="What the other device shows."),
    ] = None,
    yes: _Yes = False,
) -> None:
    """Be one player on two devices: show a code here, or enter the other's."""
    user = common.user()
    if code:
        print(asyncio.run(link_device(user, device_link_in(" ".join(code)), ask=not yes)))
        return
    _credentials(user, user.server)
    on_server(user, user.server, _show_link_code)


async def _show_link_code(visit: Visit) -> None:
    from milligan_client.app.qr import qr_lines
    from milligan_client.ui.look import Look

    issued = await visit.client.link()
    address = printable(str(Invitation(visit.public, link=issued.code)))
    if sys.stdout.isatty() and not (Look.detect().ascii_only or visit.public.is_loopback):
        for line in qr_lines(address):
            typer.secho(line, fg="bright_white", bg="black")
    until = words.local_time(issued.expires_at, "%H:%M")
    print(printable(f"Code: {issued.code[:4]}-{issued.code[4:]}"))
    print(f"In a browser:  {address}")
    print(f"In a terminal: milligan identity link '{address}'")
    print(f"It works once, until {until}. Whoever uses it is you on {visit.server_name}.")
    if visit.public.is_loopback:
        print("That address works only on this machine.")


@commands.command("sign-out")
@with_common
def sign_out(common: Common, yes: _Yes = False) -> None:
    """Sign out every device but this one."""
    user = common.user()
    where = server_name(user.key_for(user.server))
    _credentials(user, user.server)
    _confirm(f"This signs your other devices out of {where}, until you link them again.", yes)
    on_server(user, user.server, lambda visit: visit.client.sign_out())
    print(f"Every other linked device is signed out of {where}.")


@commands.command()
@with_common
def new(common: Common, yes: _Yes = False) -> None:
    """Give up your token for a server, and be a new player there."""
    user = common.user()
    key = user.key_for(user.server)
    _credentials(user, key)
    _confirm(f"This parts you from your record and any membership on {server_name(key)}.", yes)
    _drop_token(user, key)
    print(f"You will be a new player on {server_name(key)}.")


@commands.command()
@with_common
def export(common: Common) -> None:
    """Print your token for a server. Whoever has it is you there."""
    user = common.user()
    print(_credentials(user, user.server).token)


@commands.command("import")
@with_common
def import_(
    common: Common,
    token: Annotated[
        str | None,
        typer.Argument(help="From `identity export`, or a recovery link; asked for if left out."),
    ] = None,
    old_address: Annotated[
        str | None,
        typer.Option("--from", metavar="ADDRESS", help="Take it from the server's old address."),
    ] = None,
    yes: _Yes = False,
) -> None:
    """Be the same player on another machine, or at a server's new address."""
    user = common.user()
    text = "" if old_address else token or _read_token()
    recovery = None if user.named_server else _RECOVERY_LINK.search(text)
    key = user.key_for(User.read_server(recovery[1]) if recovery else user.server)
    known = user.profile.saved.servers.get(key, Credentials())
    if old_address:
        # A profile may hold an identity under an address that looks like an invitation.
        exact = old_address in user.profile.saved.servers
        new = _credentials(user, old_address if exact else User.read_server(old_address))
    else:
        new = Credentials(_token_in(text), known.password, rename=user.just_named)
    if known.token not in (None, new.token):
        _confirm(f"This replaces the identity that you have on {server_name(key)}.", yes)
    with user.profile.editing() as saved:
        saved.servers[key] = new
        saved.default_server = key
    print(f"Imported your identity on {server_name(key)}.")


@commands.command()
@with_common
def forget(common: Common, yes: _Yes = False) -> None:
    """Have a server remove your name and record, for good."""
    user = common.user()
    key = user.key_for(user.server)
    _credentials(user, key)
    _confirm(
        f"This removes your name, stats, ratings and leaderboard places from {server_name(key)}. "
        "It also ends any membership, and a members-only server will need a new invitation.",
        yes,
    )
    on_server(user, user.server, lambda visit: visit.client.forget())
    _drop_token(user, key)
    print(f"Your name and record are gone from {server_name(key)}.")


def _drop_token(user: User, key: str) -> None:
    with user.profile.editing() as saved:
        saved.servers[key].token = saved.servers[key].name = None
        saved.seats = [seat for seat in saved.seats if seat.server != key]


def _read_token() -> str:
    if sys.stdin.isatty():
        return getpass.getpass("Token: ")
    try:
        return decode_text(sys.stdin.buffer.read(_LONGEST_INPUT))
    except UnicodeError:
        raise MilliganError("The token's file is not UTF-8 or UTF-16 text.") from None


def _token_in(text: str) -> str:
    """The token alone, without the quotes, BOM or notes around it."""
    tokens = set(re.findall(r"(?<![0-9a-z])[0-9a-f]{64}(?![0-9a-z])", text.lower()))
    if len(tokens) > 1:
        raise MilliganError("That holds more than one token; give just one.")
    if not tokens:
        raise MilliganError("A token is 64 letters and digits, from `milligan identity export`.")
    return str(tokens.pop())


def _credentials(user: User, server: str) -> Credentials:
    known = user.profile.saved.servers.get(user.key_for(server))
    if known is None or known.token is None:
        raise MilliganError(f"This profile has no identity on {server_name(server)}.")
    return known


def _confirm(consequence: str, yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise MilliganError(f"{consequence.removesuffix('.')}; add --yes to go ahead.")
    typer.confirm(f"{consequence} Go ahead?", abort=True)
