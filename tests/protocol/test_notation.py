import pytest
from hypothesis import given
from hypothesis import strategies as st

from milligan_protocol.notation import Action, NotationError, Shorthand, Transfer, parse_move


@pytest.mark.parametrize(
    ("text", "move"),
    [
        ("d", Action.DEAL),
        ("u", Action.UNDO),
        ("z", Action.RESTART),
        ("35", Transfer(2, 4, 1)),
        ("35x13", Transfer(2, 4, 13)),
        ("4rx2", Transfer(3, 8, 2)),
        ("rf", Transfer(8, 9, 1)),
        ("35*", Shorthand(2, 4)),
        ("31*", Shorthand(2, 0)),
        ("r*", Shorthand(8)),
    ],
)
def test_a_move_means_what_it_says(text, move):
    assert parse_move(text) == move


@pytest.mark.parametrize(
    "text", ["", "3", "35x1", "35x0", "35x02", "f3", "09", "D", "35 ", "35\n", "35x2*", "d*", "٣٥"]
)
def test_anything_else_is_not_a_move(text):
    with pytest.raises(NotationError):
        parse_move(text)


@given(st.text("0123456789rfduzx* \n", max_size=6) | st.text(max_size=6))
def test_text_is_either_refused_or_written_back_unchanged(text):
    try:
        move = parse_move(text)
    except NotationError:
        return
    assert str(move) == text
