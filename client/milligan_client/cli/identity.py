"""Who the player is on a server: carrying that elsewhere, and giving it up."""

import getpass
import re
import sys
from typing import Annotated

import typer

from milligan_client import MilliganError
from milligan_client.app.guest import Guest, server_name
from milligan_client.app.profile import Credentials
from milligan_client.cli.options import Common, talk, with_common

commands = typer.Typer(help="Show, carry or remove your identity.")

_Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]


@commands.callback(invoke_without_command=True)
@with_common
def show(common: Common) -> None:
    guest = common.guest()
    print(f"Name:    {guest.name}")
    print(f"Profile: {guest.profile.name}, kept in {guest.profile.path}")
    print(f"Server:  {server_name(guest.server)}")
    for server in guest.profile.saved.servers:
        print(f"Known on {server_name(server)}")


@commands.command()
@with_common
def export(common: Common) -> None:
    """Print your token for a server. Whoever has it is you there."""
    guest = common.guest()
    print(_credentials(guest, guest.server).token)


@commands.command("import")
@with_common
def import_(
    common: Common,
    token: Annotated[
        str | None, typer.Argument(help="From `identity export`; asked for if left out.")
    ] = None,
    old_address: Annotated[
        str | None,
        typer.Option("--from", metavar="ADDRESS", help="Take it from the server's old address."),
    ] = None,
    yes: _Yes = False,
) -> None:
    """Be the same player on another machine, or at a server's new address."""
    guest = common.guest()
    key = guest.key_for(guest.server)
    known = guest.profile.saved.servers.get(key, Credentials())
    if old_address:
        new = _credentials(guest, Guest.read_server(old_address))
    else:
        token = token or (
            getpass.getpass("Token: ") if sys.stdin.isatty() else sys.stdin.readline()
        )
        new = Credentials(token.strip().lower(), known.password)
    if not re.fullmatch(r"[0-9a-f]{64}", new.token or ""):
        raise MilliganError("A token is 64 letters and digits, from `milligan identity export`.")
    if known.token not in (None, new.token):
        _confirm(f"This replaces the identity that you have on {server_name(key)}.", yes)
    with guest.profile.editing() as saved:
        saved.servers[key] = new
        saved.default_server = key
    print(f"Imported your identity on {server_name(key)}.")


@commands.command()
@with_common
def forget(common: Common, yes: _Yes = False) -> None:
    """Have a server remove your name and record, for good."""
    guest = common.guest()
    key = guest.key_for(guest.server)
    _credentials(guest, key)
    _confirm(f"This removes your name, stats and leaderboard places from {server_name(key)}.", yes)
    talk(guest, guest.server, lambda visit: visit.client.forget())
    with guest.profile.editing() as saved:
        saved.servers[key].token = None
        saved.seats = [seat for seat in saved.seats if seat.server != key]
    print(f"Your name and record are gone from {server_name(key)}.")


def _credentials(guest: Guest, server: str) -> Credentials:
    known = guest.profile.saved.servers.get(guest.key_for(server))
    if known is None or known.token is None:
        raise MilliganError(f"This profile has no identity on {server_name(server)}.")
    return known


def _confirm(consequence: str, yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise MilliganError(f"{consequence.removesuffix('.')}; add --yes to go ahead.")
    typer.confirm(f"{consequence} Go ahead?", abort=True)
