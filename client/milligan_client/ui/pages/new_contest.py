"""The form that starts a league or a cup. It can be sent as it comes."""

from collections.abc import Callable
from typing import Any, Final, NamedTuple

from milligan_client import MilliganError
from milligan_client.app import typed, words
from milligan_client.app.visit import Visit
from milligan_client.ui.page import Note, Shell
from milligan_client.ui.pages.choice import Choice, choose
from milligan_client.ui.pages.prompt import prompt
from milligan_protocol.messages import Contest
from milligan_protocol.vocabulary import ContestKind


class _Field(NamedTuple):
    name: str
    title: str
    question: str
    read: Callable[[str], object]
    show: Callable[[Any], str] = str
    blank: str = ""
    """What it means to leave it empty, where that is allowed."""


_AS_IN: Final = "As in 7d, 36h or 90m."
_NAME: Final = _Field("name", "Name", "What is it called?", str)
_LEAGUE: Final = {
    "n": _NAME,
    "r": _Field("rounds", "Rounds", "How many rounds?", typed.rounds),
    "e": _Field("every", "One every", f"How often? {_AS_IN}", typed.duration, words.span),
    "w": _Field(
        "window",
        "Open for",
        f"How long is a round open? {_AS_IN}",
        typed.duration,
        words.span,
        "until the next",
    ),
    "b": _Field(
        "best",
        "Rounds that count",
        "How many of a player's best rounds count?",
        typed.rounds,
        blank="all",
    ),
    "o": _Field(
        "opens_at",
        "First opens",
        "When? As in 2027-01-31 19:00.",
        typed.instant,
        words.local_time,
        "now",
    ),
}
_CUP: Final = {
    "n": _NAME,
    "w": _Field(
        "window", "A tie is open for", f"For how long? {_AS_IN}", typed.duration, words.span
    ),
}


async def start_contest(shell: Shell, visit: Visit, club: str, kind: ContestKind) -> Contest | None:
    client, is_league = visit.client, kind == ContestKind.LEAGUE
    fields = _LEAGUE if is_league else _CUP
    values: dict[str, Any] = {"name": kind.capitalize(), "time_zone": typed.time_zone()}
    values |= words.USUAL_LEAGUE if is_league else words.USUAL_CUP
    race_format, variant, note = next(iter(words.FORMATS)), client.welcome.variants[0], Note("")
    intro = (
        "Each round is one deal, with one attempt each."
        if is_league
        else "It is drawn among today's members, seeded by rating."
    )
    while True:
        choices = [Choice("s", f"Start the {kind}")]
        for key, field in fields.items():
            value = values.get(field.name)
            choices.append(Choice(key, field.title, field.show(value) if value else field.blank))
        choices.append(Choice("f", "Format", words.format_name(*race_format)))
        choices.append(Choice("v", "Game", words.game(variant).title))
        chosen, note = await choose(shell, [f"A new {kind}"], intro, choices, None, note), Note("")
        if chosen is None:
            return None
        if chosen == "f":
            race_format = words.following(list(words.FORMATS), race_format)
        elif chosen == "v":
            variant = words.following(client.welcome.variants, variant)
        elif chosen in fields:
            values |= await _ask(shell, fields[chosen])
        else:
            values |= {"variant": variant, "format": race_format[0], "length": race_format[1]}
            try:
                return await (
                    client.new_league(club, **values)
                    if is_league
                    else client.new_cup(club, **values)
                )
            except MilliganError as error:
                note = Note(str(error), alarming=True)


async def _ask(shell: Shell, field: _Field) -> dict[str, object]:
    def read(text: str) -> dict[str, object]:
        return {field.name: None if field.blank and not text.strip() else field.read(text)}

    advice = f"Leave it empty for: {field.blank}." if field.blank else ""
    return await prompt(shell, field.question, read, advice=advice) or {}
