"""How a field of a settings class becomes a flag and an environment variable."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Final, get_type_hints

from milligan_server.app.errors import OperatorError

PREFIX: Final = "MILLIGAN_"


@dataclass(frozen=True, slots=True)
class Flag:
    """Annotates a field. `flags_of` fills in `name`, `kind` and `default` from the field itself."""

    help: str
    metavar: str | None = None
    allowed: range | None = None
    name: str = ""
    kind: Any = None
    default: Any = None

    @property
    def variable(self) -> str:
        return variable_for(self.name)


@cache
def flags_of(settings: type) -> Mapping[str, Flag]:
    """By field. A switch that is on by default gets a flag that begins with `no-`."""
    flags = {}
    for field, hint in get_type_hints(settings, include_extras=True).items():
        for flag in getattr(hint, "__metadata__", ()):
            default = vars(settings)["__dataclass_fields__"][field].default
            name = ("no-" if default is True else "") + field.replace("_", "-")
            flags[field] = replace(flag, name=name, kind=hint.__origin__, default=default)
    return flags


def check_ranges(settings: Any) -> None:
    for field, flag in flags_of(settings.__class__).items():
        value, allowed = getattr(settings, field), flag.allowed
        if allowed and value is not None and value not in allowed:
            raise wrong(flag.name, f"must be from {allowed[0]} to {allowed[-1]}, not {value}")


def variable_for(flag: str) -> str:
    return PREFIX + flag.upper().replace("-", "_")


def wrong(flag: str, problem: str) -> OperatorError:
    return OperatorError(f"--{flag} ({variable_for(flag)}) {problem}.")
