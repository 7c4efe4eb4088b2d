"""What every command shares: its options, and the two ways of running."""

import asyncio
import functools
import getpass
import inspect
import os
import sys
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, is_dataclass
from importlib.metadata import version
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

import typer

from milligan_client.app.profile import Profile
from milligan_client.app.prompter import Prompter
from milligan_client.app.user import User
from milligan_client.app.visit import Visit

if TYPE_CHECKING:
    from milligan_client.ui.app import Activity

_Result = TypeVar("_Result")

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


class _LinePrompter(Prompter):
    async def ask_password(self, question: str) -> str | None:
        return getpass.getpass(f"{question} Password: ")

    async def confirm(self, question: str) -> bool | None:
        return typer.confirm(question, err=True)


@dataclass
class Common:
    """The options that every command takes, before its name or after it."""

    server: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS",
            help="The server or a link to it, or 'local' for this machine's; remembered.",
        ),
    ] = None
    name: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The name that others see; remembered.")
    ] = None
    profile: Annotated[
        str | None, typer.Option(metavar="NAME", help="Another identity, with its own settings.")
    ] = None
    password: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="A private server's password; asked for if left out."),
    ] = None
    ascii_only: Annotated[
        bool | None,
        typer.Option("--ascii/--unicode", help="Cards as QH and 10S; by default, outside UTF-8."),
    ] = None
    theme: Annotated[
        Literal["auto", "dark", "light", "terminal"] | None,
        typer.Option(help="The colours; remembered."),
    ] = None

    def user(self) -> User:
        user = User(Profile(self.profile or "default"), server=self.server, password=self.password)
        if sys.stdin.isatty():
            user.prompter = _LinePrompter()
        if self.name is not None:
            user.rename(self.name)
        if self.theme:
            with user.profile.editing() as saved:
                saved.theme = self.theme
        return user

    def draw(self, activity: "Activity") -> None:
        """Run an activity on the whole terminal."""
        from milligan_client.ui.app import MilliganApp
        from milligan_client.ui.look import Look

        user = self.user()
        look = Look.detect(user.profile.saved.theme, self.ascii_only)
        # Without a terminal it runs up to the first page, so that a wrong address is still told.
        app = MilliganApp(user, look, activity, has_terminal=os.isatty(0) and os.isatty(2))
        asyncio.run(app.run_in_terminal())
        for text in app.parting_words:
            print("\n".join(map(look.spell, text.splitlines())))
        if app.failure:
            raise app.failure
        if seat := user.unfinished_seat():
            command = f"milligan --profile {self.profile}" if self.profile else "milligan"
            print(look.spell(f"Your seat is kept ({seat.title}). To go back: {command}"))
        raise typer.Exit(app.return_code or 0)


def on_server(user: User, server: str, work: Callable[[Visit], Awaitable[_Result]]) -> _Result:
    """Do something on a server, with no screen."""

    async def run() -> _Result:
        async with user.visit(server) as visit:
            return await work(visit)

    return asyncio.run(run())


def with_common(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of a command's dataclass arguments, such as `Common`, as options."""
    arguments = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {a.name: a.annotation for a in arguments if is_dataclass(a.annotation)}
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}
    keyword = inspect.Parameter.KEYWORD_ONLY
    shown = [inspect.Parameter("context", keyword, annotation=typer.Context)]
    for argument in sorted(arguments, key=lambda each: each.name == "common"):
        members = fields[argument.name].values() if argument.name in groups else [argument]
        shown += [member.replace(kind=keyword) for member in members]

    @functools.wraps(command)
    def run(context: typer.Context, **values: Any) -> None:
        given = {name: {field: values.pop(field) for field in fields[name]} for name in groups}
        # The common options may also come before the command's name.
        common = {field: value for field, value in given["common"].items() if value is not None}
        context.obj = given["common"] = (context.obj or {}) | common
        if context.invoked_subcommand is None:
            command(**{name: group(**given[name]) for name, group in groups.items()}, **values)

    run.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in shown}
    return run


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"milligan {version('milligan')}")
        raise typer.Exit


@cli.callback(invoke_without_command=True)
@with_common
def open_menu(
    common: Common,
    show_version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Race your friends at Miss Milligan solitaire. With no command, opens a menu."""
    from milligan_client.ui.menu import menu

    common.draw(menu)
