"""The commands that look after a server's data. Each imports its work only when it runs."""

from collections.abc import Coroutine
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from milligan_protocol.vocabulary import Period, RaceFormat, Variant
from milligan_server.app.cli.options import DataDirOption, RedisOption, store_for_command
from milligan_server.app.errors import OperatorError

_VariantOption = Annotated[Variant | None, typer.Option(help="Every variant by default.")]
_FormatOption = Annotated[RaceFormat | None, typer.Option("--format", help="Both by default.")]


def _date_option(description: str) -> Any:
    return typer.Option("--date", formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help=description)


def backup(
    context: typer.Context,
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A file, a folder for a dated file, or - .")
    ],
    keep_days: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Then delete the folder's older dated backups."),
    ] = None,
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
) -> None:
    """Save everything lasting. The server may be running."""
    from milligan_server.app.admin import backups

    run(backups.save(store_for_command(context, redis, data_dir), file, keep_days=keep_days))


def restore(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A backup, or - .")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Discard the data that is there.")
    ] = False,
    check: Annotated[bool, typer.Option("--check", help="Only check the file.")] = False,
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
) -> None:
    """Check a backup and load it. Stop the server first."""
    from milligan_server.app.admin import backups

    if check:
        backups.check(file)
    else:
        run(backups.load(store_for_command(context, redis, data_dir), file, replace=replace))


def rooms(
    context: typer.Context,
    ids: Annotated[bool, typer.Option("--ids", help="List every person, with their id.")] = False,
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
) -> None:
    """List the rooms, and who is in them."""
    from milligan_server.app.admin import moderation

    run(moderation.show_rooms(store_for_command(context, redis, data_dir), ids=ids))


def close_room(
    context: typer.Context,
    code: Annotated[str, typer.Argument(metavar="CODE")],
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
) -> None:
    """Close a room. A race under way gets its result first."""
    from milligan_server.app.admin import moderation

    run(moderation.close_room(store_for_command(context, redis, data_dir), code))


def leaderboard(
    context: typer.Context,
    variant: _VariantOption = None,
    race_format: _FormatOption = None,
    day: Annotated[datetime | None, _date_option("The latest day played by default.")] = None,
    period: Annotated[Period, typer.Option(help="The table that holds that day.")] = Period.DAY,
    limit: Annotated[int, typer.Option(min=1, max=10_000, metavar="N", help="Rows to show.")] = 50,
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
) -> None:
    """Show the daily's tables, with each player's id."""
    from milligan_server.app.admin import moderation

    store = store_for_command(context, redis, data_dir)
    run(
        moderation.show_tables(
            store, _chosen(variant), day and day.date(), period, limit, race_format
        )
    )


def remove_entry(
    context: typer.Context,
    player: Annotated[
        str, typer.Argument(metavar="PLAYER", help="An id, or the name of just one player.")
    ],
    day: Annotated[datetime | None, _date_option("The day of the entry.")] = None,
    every_day: Annotated[bool, typer.Option("--all", help="Every day's entry.")] = False,
    variant: _VariantOption = None,
    race_format: _FormatOption = None,
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
) -> None:
    """Take a player's entry off a day's table, its week's and its month's."""
    from milligan_server.app.admin import moderation

    if every_day == (day is not None):
        raise OperatorError("Give either --date YYYY-MM-DD or --all.")
    store = store_for_command(context, redis, data_dir)
    run(moderation.remove_entries(store, player, _chosen(variant), day and day.date(), race_format))


def _chosen(variant: Variant | None) -> list[Variant]:
    return [variant] if variant else list(Variant)


def run(work: Coroutine[Any, Any, None]) -> None:
    """Treat SIGTERM as Ctrl-C, so that neither a half-written file nor a Redis is left behind."""
    import asyncio
    import signal

    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:  # As in a shell's background job.
        signal.signal(signal.SIGINT, signal.default_int_handler)
    asyncio.run(work)
