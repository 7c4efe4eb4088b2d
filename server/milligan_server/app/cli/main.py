"""The `milligan-server` command. Anything slow to import is imported by the command that runs."""

import sys
from typing import Annotated, Any

import typer

from milligan_protocol.text import printable
from milligan_server.app.cli import data_commands, offline, player_commands
from milligan_server.app.cli.options import typed_for, with_every_setting
from milligan_server.app.environment import read
from milligan_server.app.errors import OperatorError
from milligan_server.app.logs import LogLevel, configure_logging
from milligan_server.app.settings import Settings
from milligan_server.version import version

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(offline.solve)
app.command()(offline.verify)
app.command()(data_commands.backup)
app.command()(data_commands.restore)
app.command()(data_commands.rooms)
app.command()(data_commands.close_room)
app.command()(data_commands.leaderboard)
app.command()(data_commands.remove_entry)
app.command()(player_commands.invite)
app.command()(player_commands.invites)
app.command()(player_commands.members)
app.command()(player_commands.players)
app.command()(player_commands.ban)
app.command()(player_commands.unban)
app.command()(player_commands.rename)
app.command()(player_commands.link_code)
app.command()(player_commands.clubs)
app.command()(player_commands.club_chat)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"milligan-server {version()}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
@with_every_setting
def serve(
    context: typer.Context,
    _version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
    **typed: Any,
) -> None:
    """Serve Milligan races; or, with a command, look after a server's data."""
    if context.invoked_subcommand == doctor.__name__:  # It reports wrong settings itself.
        return
    logs = Settings(**read({field: typed[field] for field in ("log_format", "log_level")}))
    configure_logging(logs.log_format, logs.log_level)
    if context.invoked_subcommand is None:
        settings = Settings.of(read(typed))
        from milligan_server.app.serve import serve

        serve(settings)


@app.command()
@with_every_setting
def doctor(context: typer.Context, **typed: Any) -> None:
    """Check a set-up, and print each problem with its cure.

    Give it the server's own flags or variables. With --public-url it checks the page and a
    WebSocket at that address too. It changes nothing, and exits with 1 if there is a problem.
    """
    import asyncio

    from milligan_server.app.doctor import examine

    configure_logging(level=LogLevel.ERROR)
    if not asyncio.run(examine(typed_for(context, **typed))):
        raise typer.Exit(1)


def main() -> None:
    try:
        app(prog_name="milligan-server")
    except OperatorError as error:
        sys.exit(printable(str(error)))
