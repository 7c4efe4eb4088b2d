"""Settings as they arrive: with stray white space, misspelt, or meant for another command."""

import difflib
import logging
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Final

from typer import BadParameter
from typer.core import TyperGroup

from milligan_server.app.errors import OperatorError
from milligan_server.app.settings import PREFIX, variable_for, wrong

log = logging.getLogger(__name__)

DOCTOR: Final = "doctor"

# How like a setting's name another variable's must be, to count as a slip or as a possible one.
_MISSPELT: Final = 0.8
_ALIKE: Final = 0.65
_FOR_EVERY_COMMAND: Final = {variable_for("log-format"), variable_for("log-level")}
# With white space go the byte order mark of a saved file, and the zero-width space of a paste.
_UNSEEN_ENDS: Final = re.compile(r"\A[\s\ufeff\u200b]+|[\s\ufeff\u200b]+\Z")


class SettingsGroup(TyperGroup):
    """Tidies the settings before they are parsed, and reads only those that the command uses."""

    variables: set[str]
    used: set[str]
    complaints: list[str] | None = None
    """For `doctor`, which goes on after a bad variable so as to report them all."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        settings = [option for option in self.params if option.envvar]
        flags = {option.opts[0] for option in settings if not getattr(option, "is_flag", False)}
        args, position = _tidy_arguments(args, flags)
        name = "" if position is None else args[position]
        command = self.commands.get(name, self)
        if name == DOCTOR and "--help" not in args:  # It takes the server's own flags, anywhere.
            args.append(args.pop(position or 0))
            command, self.complaints = self, []
        self.variables = _variables(settings)
        self.used = _variables(command.params) | _FOR_EVERY_COMMAND
        for option in settings:
            if (variable := str(option.envvar)) not in self.used:
                option.envvar = None
            elif variable in os.environ:
                with self.checking():
                    text = os.environ.pop(variable)  # A bad one stays out.
                    text = _tidy(option.opts[0], text, typed=False)
                    if self.complaints is not None and text and not option.multiple:
                        _require_its_type(option, text, ctx)
                    os.environ[variable] = text
        try:
            return super().parse_args(ctx, args)
        except BadParameter as error:
            if self.complaints is None:
                raise
            raise OperatorError(error.format_message()) from None

    @contextmanager
    def checking(self) -> Iterator[None]:
        try:
            yield
        except OperatorError as error:
            if self.complaints is None:
                raise
            self.complaints.append(str(error))


def check_environment(variables: Collection[str], used: Collection[str]) -> None:
    """Catch a misspelt variable, which could otherwise leave a server without its password."""
    unset = [name.removeprefix(PREFIX) for name in variables if name not in os.environ]
    for name in sorted(os.environ.keys() - variables):
        if not (seen := _UNSEEN_ENDS.sub("", name).upper()).startswith(PREFIX):
            continue
        word = seen.removeprefix(PREFIX)
        meant = difflib.get_close_matches(word, unset, 1, _ALIKE)
        if meant and PREFIX + meant[0] in used:
            shown = name if name.upper() == seen else ascii(name)
            slip = f"{shown} is not a setting; did you mean {PREFIX}{meant[0]}?"
            if difflib.get_close_matches(word, meant, 1, _MISSPELT):
                raise OperatorError(slip)
            log.warning("%s", slip)


def _require_its_type(option: Any, text: str, ctx: Any) -> None:
    try:
        option.process_value(ctx, text)
    except BadParameter as error:
        problem = f"must be changed: {error.message.rstrip('.')}"
        raise wrong(option.opts[0].removeprefix("--"), problem) from None


def _variables(options: Iterable[Any]) -> set[str]:
    return {option.envvar for option in options if option.envvar}


def _tidy_arguments(arguments: list[str], flags: set[str]) -> tuple[list[str], int | None]:
    """The arguments with the value of each of `flags` tidied, and where their command is."""
    tidied, command, words = [], None, iter(arguments)
    for word in words:
        flag, equals, value = word.partition("=")
        if flag in flags and (given := value if equals else next(words, None)) is not None:
            tidied += [flag, _tidy(flag, given, typed=True)]
        else:
            tidied.append(word)
            if command is None and not word.startswith("-"):
                command = len(tidied) - 1
    return tidied, command


def _tidy(flag: str, text: str, *, typed: bool) -> str:
    name, tidied = flag.removeprefix("--"), _UNSEEN_ENDS.sub("", text)
    if name == "data-dir" and os.path.isdir(os.path.expanduser(text)):  # noqa: PTH111, PTH112
        return text  # However odd its name is, the data is in it.
    # A blank variable is an unset one, but a blank secret must not open the server to all.
    if text and not tidied and (typed or name == "password"):
        raise wrong(name, "must not be blank")
    if len(tidied.splitlines()) > 1 and name != "trusted-proxies":
        raise wrong(name, "must be one line")
    return tidied
