"""What fits on the screen, and whether it can be read."""

import os
import subprocess
import sys
from dataclasses import fields

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from rich.cells import cell_len
from rich.color import ColorSystem
from rich.style import Style

from milligan_client.ui import cards, standings, tableau
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.look import Look
from milligan_protocol.cards import CARD_NAMES
from milligan_protocol.messages import Board, Player

LOOKS = [Look("dark"), Look("terminal"), Look("plain"), Look("light", ascii_only=True)]
BODY = Box(0, 1, 80, 21)


def lines_of(canvas):
    return ["".join(segment.text for segment in row) for row in canvas.segments()]


def racer(name, score=0, **changes):
    progress = {"foundation": score, "score": score, "ms": score, "rows_left": 5, "ended": False}
    seat = {"name": name, "label": name, "kind": "human", "ready": True, "online": True}
    return replace(Player(id=name, status="playing", points=0, **progress, **seat), **changes)


@settings(max_examples=40)
@given(st.lists(st.integers(0, 39), min_size=8, max_size=8), st.sampled_from(LOOKS))
@example([13] * 8, LOOKS[0])
@example([39, 39, 19, 3, 1, 1, 1, 1], LOOKS[3])
@example([19, 19, 19, 19, 19, 3, 3, 3], LOOKS[2])
def test_every_card_of_any_position_can_be_read_at_80x24(lengths, look):
    deck = iter(CARD_NAMES * 2)
    columns = [[card for _, card in zip(range(length), deck, strict=False)] for length in lengths]
    board = Board("r", 1, columns, [0] * 8, [], 0)
    read_off(board, look)


def read_off(board, look):
    """Checks that each card can be read where a click finds it. Returns those places."""
    canvas = Canvas(80, 24, look)
    table, panel = tableau.split(BODY, board, look)
    tableau.draw_table(canvas, table, board, tableau.Marks(), reserve=True)
    tableau.draw_panel(canvas, panel)

    lines, places = lines_of(canvas), {spot: box for box, spot in canvas._targets}
    for number, column in enumerate(board.columns):
        for depth, card in enumerate(reversed(column), 1):
            box = places[tableau.Spot(number, depth)]
            assert box.bottom <= BODY.bottom
            assert lines[box.y][box.x : box.right].strip(" ()") == look.spell(cards.name(card))
    return places


@pytest.mark.parametrize("look", LOOKS)
def test_long_runs_fold_and_leave_every_column_in_its_place(look):
    run = [rank + "SH"[place % 2] for place, rank in enumerate("KQJT98765432")]
    short, long = (
        read_off(Board("r", 1, [column, *[["AC"]] * 7], [0] * 8, [], 0), look)
        for column in (["2C"], [*run, "TD", *run[1:], *run[:6], "2C"])
    )
    exposed = [tableau.Spot(number, 1) for number in range(8)]
    assert [long[spot].x for spot in exposed] == [short[spot].x for spot in exposed]
    assert long[exposed[0]].y == BODY.bottom - 1


def test_only_the_cards_that_the_lowest_foundations_need_are_wanted():
    assert cards.most_wanted([5, 1, 6, 2, 7, 3, 1, 1]) == {"2C", "2S"}
    assert cards.most_wanted([13] * 8) == set()


@pytest.mark.parametrize(
    ("look", "red", "black"),
    [
        (Look("dark"), "Q♡", "10♠"),
        (Look("plain"), "( Q♡)", "10♠"),
        (Look("dark", ascii_only=True), "( QH)", "10S"),
    ],
)
def test_red_and_black_differ_by_more_than_colour(look, red, black):
    canvas = Canvas(5, 2, look)
    for y, card in enumerate(("QH", "TS")):
        cards.draw_card(canvas, Box(0, y, 5, 1), card, Style())
    assert [line.strip() for line in lines_of(canvas)] == [red, black]


def contrast(style, system):
    def luminance(colour):
        channels = [value / 255 for value in colour.downgrade(system).get_truecolor()]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    low, high = sorted(map(luminance, (style.color, style.bgcolor)))
    return high / low


@pytest.mark.parametrize("system", [ColorSystem.TRUECOLOR, ColorSystem.EIGHT_BIT])
@pytest.mark.parametrize("theme", ["dark", "light"])
def test_text_stands_out_from_its_ground(theme, system):
    palette = Look(theme).palette
    inks = (Style(), palette.strong, palette.quiet, palette.accent, palette.good, *palette.lines)
    pairs = [ground + ink for ground in (Style(), palette.band, palette.panel) for ink in inks[:5]]
    pairs += [*inks, palette.alarm, palette.chosen, palette.target, palette.back]
    faces = (palette.free, palette.chosen, *palette.buried)
    pairs += [face + ink for face in faces for ink in (palette.red, palette.black)]
    assert [str(pair) for pair in pairs if contrast(palette.page + pair, system) < 4] == []


def test_the_terminal_theme_uses_only_the_sixteen_colours():
    palette = Look("terminal").palette
    values = [getattr(palette, field.name) for field in fields(palette)]
    styles = [each for value in values for each in (value if type(value) is tuple else [value])]
    colours = {colour for style in styles for colour in (style.color, style.bgcolor) if colour}
    assert {colour.type.name for colour in colours} == {"DEFAULT", "STANDARD"}


@pytest.mark.parametrize(
    ("environment", "chosen"),
    [
        ({"LANG": "C.UTF-8", "TERM": "xterm-256color"}, "dark False"),
        ({"LANG": "C.UTF-8", "COLORTERM": "truecolor", "COLORFGBG": "0;15"}, "light False"),
        ({"LANG": "C", "TERM": "xterm"}, "terminal True"),
        ({"LC_ALL": "POSIX", "NO_COLOR": "1"}, "plain True"),
    ],
)
def test_the_look_follows_the_terminal(environment, chosen):
    code = (
        "from milligan_client.ui.look import Look; x = Look.detect(); print(x.theme, x.ascii_only)"
    )
    environment |= {"PATH": os.environ["PATH"]}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert printed.strip() == chosen


@given(st.text(max_size=24), st.integers(1, 12))
@example("猫猫猫猫", 4)
@example("\x1b[2J\u202e", 12)
def test_any_text_stays_in_its_box(text, width):
    canvas = Canvas(20, 1, Look())
    canvas.put(2 + width, 0, "|", Style(bold=True))
    canvas.put(2, 0, text, width=width)
    before, bar, _ = next(canvas.segments())
    assert (cell_len(before.text), bar.text) == (2 + width, "|")
    assert "\x1b" not in before.text


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("דנה: 2 cards left", "<דנה>: 2 cards left"),
        ("דנה כהן: שלום, עולם!", "<דנה כהן>: <שלום, עולם>!"),
        ("1  علي  104  ليلى", "1  <علي>  104  <ليلى>"),
    ],
)
def test_right_to_left_text_is_fenced_in(text, sent):
    canvas = Canvas(40, 1, Look())
    canvas.put(0, 0, text)
    (line,) = lines_of(canvas)
    assert line.rstrip() == sent.replace("<", "\u2067").replace(">", "\u2069")
    assert cell_len(line) == 40


def test_a_full_room_shows_the_leaders_and_me():
    canvas = Canvas(23, 20, Look())
    players = [racer(f"P{number}", 70 - number, place=number) for number in range(1, 65)]
    standings.draw_standings(canvas, Box(0, 0, 23, 20), players, me="P50")
    rows = [" ".join(line.split()) for line in lines_of(canvas)]
    assert {"1 P1 69", "8 P8 62", "50 P50 you 20", "and 55 more"} <= set(rows)


def test_bars_tell_low_counts_apart():
    canvas = Canvas(23, 20, Look(ascii_only=True))
    standings.draw_standings(canvas, Box(0, 0, 23, 20), [racer("A", 7), racer("B", 5)], me="A")
    assert [line.count("#") for line in lines_of(canvas) if "#" in line] == [9, 6]


def test_a_narrow_panel_keeps_the_name_of_someone_offline():
    canvas = Canvas(17, 20, Look())
    standings.draw_standings(
        canvas, Box(0, 0, 17, 20), [racer("Heron", 7, online=False, place=1)], me="A"
    )
    assert "1 Heron off 7" in [" ".join(line.split()) for line in lines_of(canvas)]


@pytest.mark.parametrize(("racers", "last_line"), [(11, "11 Slow 1"), (40, "and 31 more")])
def test_the_racer_whom_everyone_waits_for_is_shown(racers, last_line):
    done = [
        racer(f"P{n}", 70 - n, place=n, ended=True, status="resigned") for n in range(1, racers)
    ]
    canvas = Canvas(23, 20, Look())
    standings.draw_standings(
        canvas, Box(0, 0, 23, 20), [*done, racer("Slow", 1, place=racers)], me="P9"
    )
    rows = [" ".join(line.split()) for line in lines_of(canvas) if line.strip()]
    assert {"Cards up, of 104", f"{racers} Slow 1", "9 P9 you 61"} <= set(rows)
    assert rows[1].startswith("1 P1 ")
    assert rows[-1] == last_line
