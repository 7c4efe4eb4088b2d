"""Settings as a command's options. They stay text until a command that uses them reads them."""

import inspect
from collections.abc import Callable
from dataclasses import MISSING
from enum import Enum
from typing import Annotated, Any

import typer

from milligan_server.app.environment import read
from milligan_server.app.errors import OperatorError
from milligan_server.app.settings import FLAGS, StoreSettings


def option(field: str) -> Any:
    flag = FLAGS[field]
    return typer.Option(
        f"--{flag.name}",
        metavar="|".join(flag.kind) if isinstance(flag.default, Enum) else flag.metavar,
        help=f"{flag.help}  [{flag.variable}{_shown(flag.default)}]",
    )


def _shown(default: Any) -> str:
    unset = isinstance(default, bool) or default in (MISSING, None, "", ())
    return "" if unset else f"; default: {default}"


RedisOption = Annotated[str | None, option("redis")]
DataDirOption = Annotated[str | None, option("data_dir")]


def with_every_setting(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command an option for each setting, which arrive as its keyword arguments."""
    signature = inspect.signature(command)
    *parameters, _ = signature.parameters.values()
    for field, flag in FLAGS.items():
        kind = {bool: bool, tuple[str, ...]: list[str] | None}.get(flag.kind, str | None)
        parameters.append(
            inspect.Parameter(
                field,
                inspect.Parameter.KEYWORD_ONLY,
                default=False if kind is bool else None,
                annotation=Annotated[kind, option(field)],
            )
        )
    vars(command)["__signature__"] = signature.replace(parameters=parameters)
    return command


def typed_for(context: typer.Context, **own: Any) -> dict[str, Any]:
    """A setting's flag may come after a command's name, or before it."""
    before = context.find_root().params
    return {field: value or before[field] or value for field, value in own.items()}


def store_for_command(
    context: typer.Context, redis: str | None, data_dir: str | None
) -> StoreSettings:
    typed = typed_for(context, redis=redis, data_dir=data_dir)
    store = StoreSettings(**read(typed))
    if store.redis and typed["data_dir"] and not typed["redis"]:
        raise OperatorError("--data-dir and MILLIGAN_REDIS name different stores; give only one.")
    return store
