"""Command-line options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from milligan_server.app.settings import StoreSettings, default_data_dir

RedisOption = Annotated[
    str | None,
    typer.Option(
        "--redis",
        envvar="MILLIGAN_REDIS",
        metavar="URL",
        help="Use this Redis instead of running a private one.",
    ),
]
DataDirOption = Annotated[
    Path | None,
    typer.Option(
        "--data-dir",
        envvar="MILLIGAN_DATA_DIR",
        metavar="DIR",
        help="Where the private Redis keeps its files; the user's data folder by default.",
    ),
]


def store_settings(redis: str | None, data_dir: Path | None) -> StoreSettings:
    return StoreSettings(redis=redis, data_dir=data_dir or default_data_dir())
