"""The commands for members and other players. Each imports its work only when it runs."""

from typing import Annotated

import typer

from milligan_server.app.cli.data_commands import run
from milligan_server.app.cli.options import (
    DataDirOption,
    RedisOption,
    option,
    store_for_command,
    typed_for,
)
from milligan_server.app.environment import read
from milligan_server.app.errors import OperatorError
from milligan_server.app.settings import Settings

_Player = Annotated[
    str, typer.Argument(metavar="PLAYER", help="An id, or the name of just one player.")
]
_PublicUrl = Annotated[str | None, option("public_url")]
_Port = Annotated[str | None, option("port")]


def invite(
    context: typer.Context,
    uses: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="People it admits.")] = 1,
    days: Annotated[int, typer.Option(min=1, max=3650, metavar="N", help="Days it lasts.")] = 7,
    room: Annotated[
        str | None, typer.Option(metavar="CODE", help="Make it a link to this room.")
    ] = None,
    public_url: _PublicUrl = None,
    port: _Port = None,
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
) -> None:
    """Print a link that makes whoever opens it a member."""
    from milligan_server.app.admin import membership

    store = store_for_command(context, redis, data_dir)
    settings = Settings(store=store, **read(typed_for(context, public_url=public_url, port=port)))
    run(membership.invite(settings, uses=uses, days=days, room=room))


def members(
    context: typer.Context,
    as_json: Annotated[bool, typer.Option("--json", help="For a program to read.")] = False,
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
) -> None:
    """List the members, and the players who are banned."""
    from milligan_server.app.admin import membership

    run(membership.show(store_for_command(context, redis, data_dir), as_json=as_json))


def invites(
    context: typer.Context,
    revoke: Annotated[
        str | None, typer.Option(metavar="INVITATION", help="End one, by its id, code or link.")
    ] = None,
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
) -> None:
    """List the invitations that can still be used."""
    from milligan_server.app.admin import membership

    store = store_for_command(context, redis, data_dir)
    run(membership.show_invitations(store) if revoke is None else membership.revoke(store, revoke))


def players(
    context: typer.Context,
    find: Annotated[str, typer.Option(metavar="NAME", help="Any part of a name.")] = "",
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
) -> None:
    """List the players, guests too, with their ids."""
    from milligan_server.app.admin import membership

    run(membership.show_players(store_for_command(context, redis, data_dir), find))


def ban(
    context: typer.Context,
    player: _Player,
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
) -> None:
    """Put a player out of every room and off the tables, and keep them out."""
    from milligan_server.app.admin import membership

    run(membership.set_banned(store_for_command(context, redis, data_dir), player, True))


def unban(
    context: typer.Context,
    player: _Player,
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
) -> None:
    """Let a banned player back, with their scores."""
    from milligan_server.app.admin import membership

    run(membership.set_banned(store_for_command(context, redis, data_dir), player, False))


def rename(
    context: typer.Context,
    player: _Player,
    name: Annotated[str, typer.Argument(metavar="NAME")],
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
) -> None:
    """Change a player's name in rooms, tables and race files."""
    from milligan_server.app.admin import membership

    run(membership.rename(store_for_command(context, redis, data_dir), player, name))


def link_code(
    context: typer.Context,
    player: _Player,
    public_url: _PublicUrl = None,
    port: _Port = None,
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
) -> None:
    """Print a code with which a player gets their record back, and shuts out a lost device."""
    from milligan_server.app.admin import membership

    store = store_for_command(context, redis, data_dir)
    settings = Settings(store=store, **read(typed_for(context, public_url=public_url, port=port)))
    run(membership.link_code(settings, player))


def clubs(
    context: typer.Context, redis: RedisOption = None, data_dir: DataDirOption = None
) -> None:
    """List the clubs."""
    from milligan_server.app.admin import clubs

    run(clubs.show(store_for_command(context, redis, data_dir)))


def club_chat(
    context: typer.Context,
    club: Annotated[str, typer.Argument(metavar="CLUB", help="An id, or the name of just one.")],
    url: Annotated[str | None, typer.Argument(metavar="URL", help="As for --announce.")] = None,
    off: Annotated[bool, typer.Option("--off", help="Stop posting.")] = False,
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
) -> None:
    """Post a club's openings, last calls and results to its chat."""
    from milligan_server.app.admin import clubs

    if off == (url is not None):
        raise OperatorError("Give either the chat's URL, or --off.")
    run(clubs.tie_to_chat(store_for_command(context, redis, data_dir), club, url))
