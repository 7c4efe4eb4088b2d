"""The `milligan-server` command. Anything slow to import is imported by the command that runs."""

import sys
from typing import Annotated, Any, cast

import typer

from milligan_protocol.text import printable
from milligan_protocol.vocabulary import Variant
from milligan_server.app.cli import data_commands, offline, player_commands
from milligan_server.app.cli.environment import DOCTOR, SettingsGroup, check_environment
from milligan_server.app.cli.options import (
    DataDirOption,
    RedisOption,
    data_folder,
    setting,
    store_settings,
)
from milligan_server.app.errors import OperatorError
from milligan_server.app.logs import LogFormat, LogLevel, configure_logging
from milligan_server.app.settings import Settings
from milligan_server.version import version

app = typer.Typer(
    cls=SettingsGroup, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
app.command()(offline.solve)
app.command()(offline.verify)
app.command()(data_commands.backup)
app.command()(data_commands.restore)
app.command()(data_commands.rooms)
app.command()(data_commands.close_room)
app.command()(data_commands.leaderboard)
app.command()(data_commands.remove_entry)
app.command()(player_commands.invite)
app.command()(player_commands.members)
app.command()(player_commands.ban)
app.command()(player_commands.unban)
app.command()(player_commands.rename)
app.command()(player_commands.link_code)

_DEFAULT = Settings()


def _print_version(asked: bool) -> None:
    if asked:
        print(f"milligan-server {version()}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def serve(
    context: typer.Context,
    host: Annotated[str, setting("host", "HOST", "The address to listen on.")] = _DEFAULT.host,
    port: Annotated[int, setting("port", "PORT", "0 picks a free one.")] = _DEFAULT.port,
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
    replicas: Annotated[
        int, setting("replicas", "N", "Acknowledge nothing until this many replicas hold it.")
    ] = 0,
    password: Annotated[
        str | None, setting("password", "TEXT", "Admit only those who know this.")
    ] = None,
    members_only: Annotated[
        bool, setting("members-only", None, "Admit only those who have used an invitation.")
    ] = False,
    contact: Annotated[
        str | None, setting("contact", "TEXT", "Whom a stranger should ask for an invitation.")
    ] = None,
    no_public_play: Annotated[
        bool, setting("no-public-play", None, "Offer no quick matches, and list no rooms.")
    ] = False,
    no_talk: Annotated[bool, setting("no-talk", None, "Allow no talk or reactions.")] = False,
    announce: Annotated[
        list[str] | None,
        setting("announce", "URL", "Post podiums and final tables to this chat; repeatable."),
    ] = None,
    public_url: Annotated[
        str | None, setting("public-url", "URL", "The address to put in invitations.")
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        setting("allow-origin", "URL", "Refuse other sites' pages but this one's; repeatable."),
    ] = None,
    trusted_proxies: Annotated[
        str, setting("trusted-proxies", "LIST", "Addresses whose X-Forwarded-For is believed.")
    ] = _DEFAULT.trusted_proxies,
    no_rate_limit: Annotated[
        bool, setting("no-rate-limit", None, "Lift the rate and per-address limits.")
    ] = False,
    time_zone: Annotated[
        str, setting("time-zone", "ZONE", "Where the daily's midnight is.")
    ] = _DEFAULT.time_zone,
    daily_variant: Annotated[
        Variant, setting("daily-variant", None, "The daily for players who name no variant.")
    ] = _DEFAULT.daily_variant,
    deal_pool: Annotated[
        int, setting("deal-pool", "N", "Proven deals kept for each variant and grade.")
    ] = _DEFAULT.deal_pool,
    room_idle: Annotated[
        int, setting("room-idle", "SECONDS", "How long an empty room is kept.")
    ] = _DEFAULT.room_idle,
    keep_races_days: Annotated[
        int, setting("keep-races-days", "N", "How long race files are kept.")
    ] = _DEFAULT.keep_races_days,
    keep_races_mib: Annotated[
        int, setting("keep-races-mib", "N", "The most that race files take, compressed.")
    ] = _DEFAULT.keep_races_mib,
    forget_after_days: Annotated[
        int,
        setting("forget-after-days", "N", "Forget players who have not been seen for this long."),
    ] = _DEFAULT.forget_after_days,
    exit_when_idle: Annotated[
        int, setting("exit-when-idle", "SECONDS", "Stop after this long with nobody connected.")
    ] = _DEFAULT.exit_when_idle,
    log_format: Annotated[
        LogFormat, setting("log-format", None, "For people or for machines.")
    ] = LogFormat.TEXT,
    log_level: Annotated[LogLevel, setting("log-level", None, "The least to log.")] = LogLevel.INFO,
    _version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Serve Milligan races; or, with a command, look after a server's data."""
    configure_logging(log_format, log_level)
    group = cast(SettingsGroup, context.command)
    with group.checking():
        check_environment(group.variables, group.used)
    given: dict[str, Any] = {
        "host": host,
        "port": port,
        "password": password,
        "members_only": members_only,
        "contact": contact,
        "public_play": not no_public_play,
        "talk": not no_talk,
        "announce": tuple(announce or ()),
        "public_url": public_url,
        "allow_origin": tuple(",".join(allow_origin or ()).replace(",", " ").split()),
        "trusted_proxies": trusted_proxies,
        "rate_limit": not no_rate_limit,
        "time_zone": time_zone,
        "daily_variant": daily_variant,
        "deal_pool": deal_pool,
        "room_idle": room_idle,
        "keep_races_days": keep_races_days,
        "keep_races_mib": keep_races_mib,
        "forget_after_days": forget_after_days,
        "exit_when_idle": exit_when_idle,
    }
    if group.complaints is not None:
        context.obj = (
            given | {"redis": redis, "data_dir": data_folder(data_dir), "replicas": replicas},
            group.complaints,
        )
    elif context.invoked_subcommand is None:
        settings = Settings(store=store_settings(redis, data_dir, replicas), **given)
        from milligan_server.app.serve import serve

        serve(settings, plain_output=log_format is LogFormat.TEXT)


@app.command(DOCTOR)
def doctor(context: typer.Context) -> None:
    """Check a set-up, and print each problem with its cure.

    Give it the server's own flags or variables. With --public-url it checks the page and a
    WebSocket at that address too. It changes nothing, and exits with 1 if there is a problem.
    """
    import asyncio

    from milligan_server.app.doctor import examine

    if not asyncio.run(examine(*context.obj)):
        raise typer.Exit(1)


def main() -> None:
    try:
        app(prog_name="milligan-server")
    except OperatorError as error:
        sys.exit(printable(str(error)))
