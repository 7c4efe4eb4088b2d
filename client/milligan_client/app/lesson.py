"""The lesson's script, which is the page's: a way into a dead end, out of it, and to the win."""

from importlib.resources import files
from typing import Any, Final

import msgspec

from milligan_client.app.replays import play_from
from milligan_protocol.messages import Board

_SCRIPT: Final = "static/screens/lesson/script.json"


class Step(msgspec.Struct):
    turn: str
    """As in a race file. The last step has none."""
    task: str
    why: str
    only: list[str] | None = None
    """The variants that have this step."""


class _Script(msgspec.Struct):
    start: dict[str, Any]
    steps: list[Step]


def lesson(variant: str) -> list[tuple[Step, Board]]:
    """Each step, with the board that it is shown on."""
    script = msgspec.json.decode(files("milligan_web").joinpath(_SCRIPT).read_bytes(), type=_Script)
    steps = [step for step in script.steps if step.only is None or variant in step.only]
    turns = [step.turn for step in steps[:-1]]
    boards = play_from(Board("", 0, **script.start), [], turns, "the lesson")
    return list(zip(steps, boards, strict=True))
