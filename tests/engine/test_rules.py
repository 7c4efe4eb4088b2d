import pytest

from milligan_protocol.cards import card_names, card_numbers
from milligan_protocol.deals import deck_for
from milligan_protocol.notation import parse_move
from milligan_server.engine import RULES, Game, IllegalMove, Position


def game(columns, *, variant="miss-milligan", reserve="", foundations="0 0 0 0 0 0 0 0", rows=0):
    """Columns are separated by bars, each with its exposed card last."""
    piles = [card_numbers(column.split()) for column in columns.split("|")]
    piles += [b""] * (8 - len(piles))
    heights = bytes(map(int, foundations.split()))
    position = Position((*piles, card_numbers(reserve.split())), heights, rows)
    return Game(RULES[variant], deck_for("1"), position=position)


def play(game, move, **options):
    return " ".join(game.play(parse_move(move), **options).moves)


def drawn(game):
    return " | ".join(" ".join(card_names(pile)) for pile in game.position.columns).rstrip(" |")


def test_the_published_example_of_waiving():
    example = game("3D 5D 4C | 6S", foundations="0 0 2 0 0 0 0 0")
    for move in ("1rx2", "1f", "r2x2"):
        play(example, move)
    assert drawn(example) == " | 6S 5D 4C"
    assert example.position.reserve == b""
    assert list(example.position.foundations) == [0, 0, 3, 0, 0, 0, 0, 0]

    with pytest.raises(IllegalMove, match="The reserve opens when the stock is empty"):
        play(game("3D 5D 4C | 6S", rows=1), "1rx2")


@pytest.mark.parametrize(
    ("table", "move", "reason"),
    [
        (game("QH"), "12", "Only a king can fill an empty column."),
        (game("QH"), "12*", "Only a king can fill an empty column."),
        (game("QH", variant="millie"), "1r", "This game has no reserve."),
        (game("QH"), "21", "Column 2 is empty."),
        (game("QH"), "2*", "Column 2 is empty."),
        (game("QH"), "r1", "The reserve is empty."),
        (game("QH"), "11", "Those cards are already there."),
        (game("QH | KS"), "12x2", "Column 1 does not have 2 cards."),
        (game("QH JH | KS"), "12x2", "Only a run going down in alternating colours"),
        (game("QH | KD"), "12", "the queen of hearts cannot go on the king of diamonds."),
        (game("KH | AS"), "12", "the king of hearts cannot go on the ace of spades."),
        (game("2S AH"), "1fx2", "Cards go to a foundation one at a time."),
        (game("TS"), "1f", "No foundation is ready for the 10 of spades."),
        (game("QH", reserve="5D"), "1r", "The reserve holds one card or run at a time."),
        (game("5H", reserve="5D 4C"), "r1", "returns to a column whole."),
        (game("QH", rows=3), "1*", "There is nowhere to put the queen of hearts."),
        (game("QH"), "d", "The stock is empty."),
        (game("QH"), "u", "There is nothing to undo: you are at the start of the sprint."),
        (game("QH"), "z", "There is nothing to undo: you are at the start of the sprint."),
        (game("QH", rows=1), "u", "There is nothing to undo: undo stops at the latest deal."),
        (game("QH", rows=1), "z", "Only a sprint can be started again."),
    ],
)
def test_an_illegal_move_gets_its_reason_in_a_players_words(table, move, reason):
    with pytest.raises(IllegalMove) as refused:
        play(table, move)
    assert reason in str(refused.value)


@pytest.mark.parametrize(
    ("table", "shorthand", "move"),
    [
        (game("2C 9H 8S 7D | TS"), "12*", "12x3"),
        (game("2C 9H 8S 7D | 9D"), "12*", "12x2"),
        (game("2C 9H 8S 7D", variant="millie"), "13*", "13x3"),
        (game("2C 9H 8S 7D"), "1r*", "1rx3"),
        (game("2S AH | 2C"), "1*", "1f"),
        (game("2C 9H 8S 7D | 8C | TS"), "1*", "13x3"),
        (game("2C 9H | | TS", variant="millie"), "1*", "13"),
        (game("2C KH QS"), "1*", "12x2"),
        (game("2C 9H"), "1*", "1r"),
        (game("6S", reserve="5D 4C"), "r*", "r1x2"),
    ],
)
def test_a_shorthand_becomes_the_best_legal_move(table, shorthand, move):
    assert play(table, shorthand) == move


def test_the_first_of_two_willing_foundations_takes_the_card():
    table = game("3H | 3H", foundations="0 0 0 0 2 2 0 0")
    play(table, "2f")
    assert list(table.position.foundations[4:6]) == [3, 2]


@pytest.mark.parametrize(
    ("card", "foundations", "safe"),
    [
        ("AH", "0 0 0 0 0 0 0 0", True),
        ("AH", "0 0 0 0 5 0 0 0", True),
        ("2H", "0 0 0 0 1 1 0 0", True),
        ("2H", "0 0 0 0 1 0 0 0", False),
        ("3H", "2 2 0 0 2 2 2 2", True),
        ("3H", "2 2 0 0 7 2 2 2", True),
        ("3H", "2 2 0 0 2 2 2 1", False),
        ("3H", "2 2 0 0 2 1 2 2", False),
        ("3S", "0 0 2 2 2 2 2 2", True),
        ("3S", "2 2 1 2 2 2 2 2", False),
    ],
)
def test_only_safe_cards_go_up_by_themselves(card, foundations, safe):
    table = game(f"{card} 9C | TD", foundations=foundations)
    assert play(table, "12", auto=True) == ("12 1f" if safe else "12")


def test_undo_takes_back_a_move_with_its_automatic_followers_and_triggers_none():
    table = game("2H AH AH 9C | TD | AS")
    before = table.position
    assert play(table, "12", auto=True) == "12 1f 1f 1f 3f"
    assert play(table, "u", auto=True) == "u"
    assert table.position == before


def test_undo_never_goes_through_a_deal_or_what_followed_it():
    table = game("AH 9C | TD", rows=12)
    play(table, "12")
    play(table, "d", auto=True)
    with pytest.raises(IllegalMove, match="stops at the latest deal"):
        play(table, "u")


def test_a_room_can_switch_undo_off():
    table = Game(RULES["miss-milligan"], deck_for("1"), undo=False)
    play(table, "65")
    with pytest.raises(IllegalMove, match="switched off"):
        play(table, "u")


def test_a_restart_goes_back_to_the_start_in_one_move_and_triggers_none():
    table = game("2H AH AH 9C | TD | AS | JC")
    start = table.position
    play(table, "12", auto=True)
    play(table, "24x2")
    assert play(table, "z", auto=True) == "z"
    assert table.position == start
    for move in ("u", "z"):
        with pytest.raises(IllegalMove, match="nothing to undo"):
            play(table, move)
    play(table, "24")
    play(table, "u")
    assert table.position == start


@pytest.mark.parametrize("move", ["u", "z"])
def test_no_recorded_move_can_follow_going_back(move):
    table = game("9C | TD | AS")
    table.replay("12")
    with pytest.raises(IllegalMove, match="cannot follow"):
        table.replay(f"{move} 3f")


def test_a_game_that_began_with_a_stock_cannot_be_restarted_once_that_is_empty():
    table = game("9C", rows=1)
    play(table, "d")
    play(table, "1r")
    with pytest.raises(IllegalMove, match="Only a sprint"):
        play(table, "z")


def test_a_sprint_without_undo_cannot_be_restarted():
    table = game("9C | TD")
    table.undo = False
    play(table, "12")
    with pytest.raises(IllegalMove, match="switched off"):
        play(table, "z")
