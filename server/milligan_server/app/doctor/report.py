"""What the doctor prints: a line for each finding, under its subject."""

from collections.abc import Iterator
from contextlib import contextmanager

from milligan_server.app.admin.words import counted, say
from milligan_server.app.errors import OperatorError


class Report:
    def __init__(self) -> None:
        self._subject = ""
        self._problems = 0

    @contextmanager
    def on(self, subject: str, if_well: str) -> Iterator[None]:
        """Checks of one subject. An `OperatorError` ends them, as a problem."""
        outer, self._subject, before = self._subject, subject, self._problems
        try:
            yield
        except OperatorError as error:
            self.problem(str(error))
        if self._problems == before:
            self._say("ok", f"{if_well}.")
        self._subject = outer

    def problem(self, with_cure: str) -> None:
        self._problems += 1
        self._say("PROBLEM", with_cure)

    def note(self, remark: str) -> None:
        """Something that may be wrong, but cannot be told from here."""
        self._say("note", remark)

    def conclude(self) -> bool:
        say(f"Found {counted(self._problems, 'problem')}." if self._problems else "All is well.")
        return not self._problems

    def _say(self, verdict: str, text: str) -> None:
        say(f"{verdict:<8}{self._subject}: {text}")
