"""Reading settings as they arrive: as text, with stray white space, or under a misspelt name."""

import difflib
import logging
import os
import re
from collections.abc import Collection, Mapping
from enum import Enum
from pathlib import Path
from typing import Any, Final

from milligan_server.app.errors import OperatorError
from milligan_server.app.flags import PREFIX, Flag, wrong
from milligan_server.app.settings import FLAGS

log = logging.getLogger(__name__)

# How like a setting's name another variable's must be, to count as a slip or as a possible one.
_MISSPELT: Final = 0.8
_ALIKE: Final = 0.65
# With white space go the byte order mark of a saved file, and the zero-width space of a paste.
_UNSEEN_ENDS: Final = re.compile(r"\A[\s\ufeff\u200b]+|[\s\ufeff\u200b]+\Z")
_YES: Final = ("true", "1", "yes", "on", "t", "y")
_NO: Final = ("false", "0", "no", "off", "f", "n")


def read(typed: Mapping[str, Any]) -> dict[str, Any]:
    """The value of each of these fields, from its flag or else its variable, if either is set."""
    _check_spelling({FLAGS[field].variable for field in typed})
    values = {}
    for field, given in typed.items():
        flag = FLAGS[field]
        if isinstance(given, list | tuple):
            given = " ".join(given) or None
        if given is None or given is False:
            text = _tidy(flag, os.environ.get(flag.variable, ""), typed=False)
        else:
            text = _tidy(flag, str(given), typed=True)
        # An empty `--password "$UNSET"` must be refused, and an empty `--host` is every address.
        if text or (given == "" and flag.kind in (str, str | None)):
            values[field] = _convert(flag, text)
    return values


def _tidy(flag: Flag, text: str, *, typed: bool) -> str:
    tidied = _UNSEEN_ENDS.sub("", text)
    if flag.metavar == "DIR" and os.path.isdir(os.path.expanduser(text)):  # noqa: PTH111, PTH112
        return text  # However odd its name is, the data is in it.
    # A blank variable is an unset one, but a blank secret must not open the server to all.
    if text and not tidied and (typed or flag.name == "password"):
        raise wrong(flag.name, "must not be blank")
    if len(tidied.splitlines()) > 1 and flag.metavar != "LIST":
        raise wrong(flag.name, "must be one line")
    return tidied


def _convert(flag: Flag, text: str) -> Any:
    kind = flag.kind
    if kind is bool:
        return (_one_of(flag, text.lower(), _YES + _NO) in _YES) != flag.default
    if kind in (int, int | None):
        try:
            return int(text)
        except ValueError:
            raise wrong(flag.name, "must be a whole number") from None
    if kind in (Path, Path | None):
        return Path(text).expanduser()
    if kind == tuple[str, ...]:
        return tuple(text.split())
    if isinstance(flag.default, Enum):
        return kind(_one_of(flag, text, list(kind)))
    return text


def _one_of(flag: Flag, text: str, choices: Collection[str]) -> str:
    if text not in choices:
        raise wrong(flag.name, f"must be one of {', '.join(choices)}")
    return text


def _check_spelling(wanted: Collection[str]) -> None:
    """Catch a misspelt variable, which could otherwise leave a server without its password."""
    variables = {flag.variable for flag in FLAGS.values()}
    unset = [name.removeprefix(PREFIX) for name in variables - os.environ.keys()]
    for name in sorted(os.environ.keys() - variables):
        if not (seen := _UNSEEN_ENDS.sub("", name).upper()).startswith(PREFIX):
            continue
        word = seen.removeprefix(PREFIX)
        meant = difflib.get_close_matches(word, unset, 1, _ALIKE)
        if meant and PREFIX + meant[0] in wanted:
            shown = name if name.upper() == seen else ascii(name)
            slip = f"{shown} is not a setting; did you mean {PREFIX}{meant[0]}?"
            if difflib.get_close_matches(word, meant, 1, _MISSPELT):
                raise OperatorError(slip)
            log.warning("%s", slip)
