"""How the person at the keyboard is told and asked things while a server is being reached."""

import sys


class Prompter:
    """This base class asks nothing, for runs with no terminal."""

    def report(self, news: str) -> None:
        """Say what is being waited for."""

    def warn(self, warning: str) -> None:
        print(warning, file=sys.stderr)

    async def ask_password(self, question: str) -> str | None:
        return None

    async def confirm(self, question: str) -> bool | None:
        """`None` if there was no answer."""
        return None
