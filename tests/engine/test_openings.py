import pytest

from milligan_protocol.deals import deck_for
from milligan_seeds import practice_deals
from milligan_server.engine import RULES, Game, IllegalMove, position_after

DEAL = practice_deals("millie")[0]
RULES_AND_DECK = RULES[DEAL.variant], deck_for(DEAL.seed)
OPENING = DEAL.line[:-40]


@pytest.mark.parametrize("space", [" ", "  ", "\r\n", "\t", "\u00a0"])
def test_an_opening_leads_to_its_position_however_it_is_spaced(space):
    game = Game(*RULES_AND_DECK)
    for move in OPENING:
        game.replay(move)
    assert position_after(*RULES_AND_DECK, space + space.join(OPENING) + space) == game.position


@pytest.mark.parametrize(
    ("opening", "words"),
    [
        ("d d 1r", 'Move 3 of the opening, "1r", cannot be played. This game has no reserve.'),
        ("d " * 13, 'Move 13 of the opening, "d", cannot be played. The stock is empty.'),
        ("d d,", 'Move 2 of the opening, "d,", cannot be played. A move is d'),
        ("d 1*", 'Move 2 of the opening, "1*", cannot be played. An opening is written in full'),
        (" ".join([*OPENING, "u"]), f'Move {len(OPENING) + 1} of the opening, "u", cannot'),
        ("z", 'Move 1 of the opening, "z", cannot be played. An opening takes no move back.'),
        ("d" * 5000, 'Move 1 of the opening, "dddddddddddd...", cannot'),
        ("d \x1b[2J\ud800", "Move 2 of the opening"),
        ("", "leaves 12 rows to deal."),
        ("d " * 11, "leaves 1 row to deal."),
        (" ".join(DEAL.line), "must leave cards to play"),
    ],
    ids=lambda text: ascii(text[:16]),
)
def test_a_bad_opening_is_refused_with_its_cause(opening, words):
    with pytest.raises(IllegalMove) as refused:
        position_after(*RULES_AND_DECK, opening)
    assert words in str(refused.value)
    assert str(refused.value).isprintable()
