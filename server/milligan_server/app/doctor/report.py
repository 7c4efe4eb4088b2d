"""What the doctor prints: a line for each finding, under its subject."""

from collections.abc import Iterator
from contextlib import contextmanager

from milligan_server.app.admin.words import counted, say
from milligan_server.app.errors import OperatorError
from milligan_server.store.store import UnusableStore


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
        except (OperatorError, UnusableStore) as error:
            self.problem(str(error))
        if self._problems == before:
            self.say("ok", subject, f"{if_well}.")
        self._subject = outer

    def problem(self, with_cure: str) -> None:
        self._problems += 1
        self.say("PROBLEM", self._subject, with_cure)

    def note(self, remark: str) -> None:
        """Something that may be wrong, but cannot be told from here."""
        self.say("note", self._subject, remark)

    def conclude(self) -> bool:
        say(f"Found {counted(self._problems, 'problem')}." if self._problems else "All is well.")
        return not self._problems

    def say(self, verdict: str, subject: str, text: str) -> None:
        say(f"{verdict:<8}{subject}: {text}")
