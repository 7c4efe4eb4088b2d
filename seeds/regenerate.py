"""Rewrite the practice games and the test vectors. The same code always writes the same bytes."""

import json
import math
from collections.abc import Iterator
from itertools import count, product
from pathlib import Path
from typing import Any, Final

from milligan_protocol.cards import card_names
from milligan_protocol.deals import commitment_for, deck_for
from milligan_protocol.notation import parse_move
from milligan_protocol.text import normalise_seed
from milligan_protocol.vocabulary import Grade, Length, Variant
from milligan_server.engine import RULES, Game, IllegalMove, Position, position_after
from milligan_server.solver import Sprint, find_sprint, looks_easy
from milligan_server.solver.solving import first_win

DATA: Final = Path(__file__).parent / "milligan_seeds"
FORMAT: Final = 1
DEALS_PER_GRADE: Final = 12
SPRINTS: Final = {Grade.EASY: 8, Grade.MEDIUM: 3, Grade.HARD: 3}  # Newcomers get only easy ones.
ATTEMPTS: Final = 9  # A bound in effort, not in time, so that a slow machine picks the same deals.

Entry = dict[str, Any]

TYPED_SEEDS: Final = (
    "1",
    " \t Friday Night\r\n",
    "two  spaces",
    "Cafe\u0301",  # composed
    "CAF\u00c9",  # only ASCII letters are lower-cased
    "J\u030c",  # composes only once it is lower case
    "\u212a",  # the Kelvin sign becomes an ASCII letter first
    "\u00a0padded\u00a0",  # only ASCII white space is trimmed
    "\u65e5\u672c\u8a9e",
    "\U0001f469\u200d\U0001f680",  # joiners are allowed
    "\U0001f0a1" * 64,  # length is in code points
    "PySol:617",
    "",
    " \t ",
    "x" * 65,
    "two\nlines",
    "escape\u001b",
    "line\u2028separator",
    "right\u202eto left",
    "pysol:",
    "pysol:0",
    "pysol:007",
    "pysol:12a",
    "pysol:\u0661",
)
DEALT_SEEDS: Final = (
    "1",
    "2",
    "friday night",
    "caf\u00e9",
    "\U0001f469\u200d\U0001f680",
    "pysol:1",
    "pysol:617",
    "pysol:31999",
    "pysol:32000",
    "pysol:12345678901234567890",
)

# What a client sends. A trailing "+" asks for automatic moves.
GAME_SEED: Final = "2"
GAME_MOVES: Final = "u 8f u 15+ u 1*+ d u 58 58 58* 35 4r 14 d 74+ 8* 53 45x2 u u"
SPRINT_OPENING: Final = "d d d d 4f d 7f d d d 2f 4f d d 1f d d 1f 2f"
SPRINT_MOVES: Final = "u z d 14 78 6r+ u 6*+ z+ u z 78 u u"


def practice_entries(variant: Variant) -> Iterator[Entry]:
    """The first deals of each grade among the seeds practice-1, practice-2 and so on."""
    found: dict[Grade, list[tuple[str, list[str]]]] = {grade: [] for grade in Grade}
    for number in count(1):
        seed = f"practice-{number}"
        deck = deck_for(seed)
        if proof := first_win(variant, deck, Position.opening(deck), range(ATTEMPTS), math.inf):
            found[proof.grade].append((seed, proof.line))
        if min(map(len, found.values())) >= DEALS_PER_GRADE:
            break
    for grade, deals in found.items():
        for number, (seed, line) in enumerate(deals[:DEALS_PER_GRADE], 1):
            name = f"{grade}-{number}"
            yield {
                "variant": variant,
                "name": name,
                "seed": seed,
                "grade": grade,
                "line": " ".join(line),
            }


def sprint_entries(variant: Variant, length: Length) -> Iterator[Entry]:
    """Sprints of each grade, from the seeds sprint-1, sprint-2 and so on."""
    found: dict[Grade, list[tuple[str, Sprint]]] = {grade: [] for grade in Grade}
    for number in count(1):
        seed = f"sprint-{number}"
        short_of = {grade for grade, wanted in SPRINTS.items() if len(found[grade]) < wanted}
        if not short_of:
            break
        if short_of == {Grade.EASY} and not looks_easy(variant, seed, length):
            continue
        if sprint := find_sprint(variant, seed, length, seconds=math.inf):
            found[sprint.grade].append((seed, sprint))
    for grade, sprints in found.items():
        for seed, sprint in sprints[: SPRINTS[grade]]:
            yield {
                "variant": variant,
                "length": length,
                "seed": seed,
                "grade": sprint.grade,
                "opening": " ".join(sprint.opening),
                "line": " ".join(sprint.line),
            }


def vectors() -> dict[str, list[Entry]]:
    return {
        "seeds": [{"typed": typed, "seed": _normalised(typed)} for typed in TYPED_SEEDS],
        "decks": [{"seed": seed, "cards": card_names(deck_for(seed))} for seed in DEALT_SEEDS],
        "commitments": [
            {"variant": variant, "seed": seed, "commitment": commitment_for(variant, seed)}
            for seed in ("1", "caf\u00e9", "pysol:617")
            for variant in Variant
        ],
        "games": [_game(Variant.MISS_MILLIGAN, GAME_SEED, GAME_MOVES)],
        "sprints": [_game(Variant.MISS_MILLIGAN, GAME_SEED, SPRINT_MOVES, SPRINT_OPENING)],
    }


def _normalised(typed: str) -> str | None:
    try:
        return normalise_seed(typed)
    except ValueError:
        return None


def _game(variant: Variant, seed: str, moves: str, opening: str | None = None) -> Entry:
    rules, deck = RULES[variant], deck_for(seed)
    game = Game(rules, deck, position=position_after(rules, deck, opening) if opening else None)
    entry: Entry = {"variant": variant, "seed": seed}
    if opening:
        entry["opening"] = opening
    entry["board"] = _board(game.position)
    steps = []
    seq = 1
    for typed in moves.split():
        move, auto = typed.removesuffix("+"), typed.endswith("+")
        step: Entry = {"send": {"t": "move", "seq": seq, "move": move, "auto": auto}}
        try:
            play = game.play(parse_move(move), auto=auto)
        except IllegalMove:
            step["answer"] = {"t": "error", "code": "illegal_move", "seq": seq}
        else:
            step["answer"] = {"t": "ack", "seq": seq, "moves": play.moves}
            if play.dealt:
                step["answer"]["dealt"] = card_names(play.dealt)
            step["answer"]["foundation"] = game.position.foundation_count
            seq += 1
        steps.append(step | {"board": _board(game.position)})
    return entry | {"steps": steps}


def _board(position: Position) -> Entry:
    return {
        "columns": [card_names(column) for column in position.columns],
        "foundations": list(position.foundations),
        "reserve": card_names(position.reserve),
        "rows_left": position.rows_left,
    }


def _write(name: str, sections: dict[str, list[Entry]]) -> None:
    """One entry to a line, which keeps differences readable."""
    parts = [f'"format": {FORMAT}']
    for section, entries in sections.items():
        lines = ",\n".join(json.dumps(entry).replace('{"send"', '\n  {"send"') for entry in entries)
        parts.append(f'"{section}": [\n{lines}\n]'.replace(", \n", ",\n"))
    (DATA / name).write_bytes(("{\n" + ",\n".join(parts) + "\n}\n").encode())
    print(f"Wrote {DATA / name}")


def main() -> None:
    _write("vectors.json", vectors())
    deals = [entry for variant in Variant for entry in practice_entries(variant)]
    sprints = [entry for kind in product(Variant, Length) for entry in sprint_entries(*kind)]
    _write("practice.json", {"deals": deals, "sprints": sprints})


if __name__ == "__main__":
    main()
