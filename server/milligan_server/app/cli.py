"""The `milligan-server` command. Anything slow to import is imported by the command that runs."""

import sys
from typing import Annotated

import typer

from milligan_protocol.text import printable
from milligan_protocol.vocabulary import Variant
from milligan_server.app import commands, offline
from milligan_server.app.errors import OperatorError
from milligan_server.app.logs import LogFormat, LogLevel, configure_logging
from milligan_server.app.options import (
    DataDirOption,
    RedisOption,
    check_environment,
    setting,
    store_settings,
)
from milligan_server.app.settings import Settings
from milligan_server.version import version

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(offline.solve)
app.command()(offline.verify)
app.command()(commands.backup)
app.command()(commands.restore)
app.command()(commands.rooms)
app.command()(commands.close_room)
app.command()(commands.leaderboard)
app.command()(commands.remove_entry)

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
    password: Annotated[
        str | None, setting("password", "TEXT", "Admit only those who know this.")
    ] = None,
    public_url: Annotated[
        str | None, setting("public-url", "URL", "The address to put in invitations.")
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
    check_environment({str(option.envvar) for option in context.command.params if option.envvar})
    if context.invoked_subcommand is not None:
        return
    settings = Settings(
        store=store_settings(redis, data_dir),
        host=host,
        port=port,
        password=password,
        public_url=public_url,
        trusted_proxies=trusted_proxies,
        rate_limit=not no_rate_limit,
        time_zone=time_zone,
        daily_variant=daily_variant,
        deal_pool=deal_pool,
        room_idle=room_idle,
        keep_races_days=keep_races_days,
        keep_races_mib=keep_races_mib,
        exit_when_idle=exit_when_idle,
    )
    from milligan_server.app.serve import serve

    serve(settings, plain_output=log_format is LogFormat.TEXT)


def main() -> None:
    try:
        app(prog_name="milligan-server")
    except OperatorError as error:
        sys.exit(printable(str(error)))
