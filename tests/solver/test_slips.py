from functools import cache

import pytest

from milligan_protocol.cards import card_numbers
from milligan_protocol.deals import deck_for
from milligan_protocol.notation import parse_move
from milligan_protocol.vocabulary import Grade, Variant
from milligan_seeds import practice_deals
from milligan_server.engine import Position
from milligan_server.solver import DEEP_CAP, Verdict, judge, review
from milligan_server.solver.reasons import why
from tests.solver.exhaustive import novice_losses, positions_of, started
from tests.support.data import new_game

DEAL = practice_deals(Variant.MISS_MILLIGAN, Grade.EASY)[0]


def reviewed(sprint, turns):
    game = started(sprint)
    found = review(sprint.variant, game.deck, game.position, turns, seconds=60)
    assert positions_of(sprint, turns[: found.seq])[-1] == found.position
    assert positions_of(sprint, turns[: found.seq] + found.line)[-1].foundation_count == 104
    return found


def is_lost(sprint, turns):
    return judge(sprint.variant, positions_of(sprint, turns)[-1], cap=DEEP_CAP).lost


@cache
def a_loss():
    for sprint, turns in novice_losses(Variant.MISS_MILLIGAN, tries=1):
        if (found := reviewed(sprint, turns)).slip and 2 < found.seq < len(turns) - 2:
            return sprint, turns, found.seq
    raise AssertionError("No novice slipped in the middle of a run.")


def review_deal(turns, **options):
    deck = deck_for(DEAL.seed)
    return review(DEAL.variant, deck, Position.opening(deck), turns, **options)


@pytest.mark.parametrize("variant", Variant)
def test_the_slip_is_the_move_from_a_position_that_wins_to_one_that_is_lost(variant):
    slips = 0
    for sprint, turns in novice_losses(variant, tries=1):
        found = reviewed(sprint, turns)
        if found.slip is None:
            assert found.seq == len(turns)
        elif found.slip.proved:
            assert found.line[0] != found.slip.move == turns[found.seq].split()[0]
            assert is_lost(sprint, turns[: found.seq + 1])
            slips += 1
    assert slips >= 2


def test_a_slip_that_was_undone_lost_nothing():
    sprint, turns, seq = a_loss()
    taken_back = [*turns[: seq + 2], "u", "u"]
    found = reviewed(sprint, taken_back)
    assert (found.seq, found.slip) == (len(taken_back), None)


def test_a_slip_that_was_made_again_is_the_second_one():
    sprint, turns, seq = a_loss()
    found = reviewed(sprint, [*turns[: seq + 1], "u", *turns[seq:], "u"])
    assert (found.seq, found.slip.proved) == (seq + 2, True)


def test_a_run_that_ends_winnable_after_restarts_has_the_slip_before_them():
    sprint, turns, seq = a_loss()
    assert reviewed(sprint, [*turns, "z", turns[0], "z", turns[0]]).seq == seq
    assert reviewed(sprint, [*turns, "z", *turns]).seq == len(turns) + 1 + seq
    assert reviewed(sprint, [turns[0], "z"]).slip is None


def test_a_slip_with_stock_left_is_not_proved_and_says_so():
    good = DEAL.line[:20]
    turns = good + ["d"] * (12 - good.count("d"))
    found = review_deal(turns, seconds=0.5, proof=DEAL.line)
    assert len(good) <= found.seq < len(turns)
    assert (found.slip.move, found.slip.proved) == ("d", False)
    assert found.slip.why == "No win was found after this move, though there may be one."
    game = new_game(DEAL.variant, DEAL.seed)
    for move in turns[: found.seq] + found.line:
        game.replay(move)
    assert game.won


def test_with_no_time_only_the_proof_is_known():
    assert review_deal([], seconds=60).line == DEAL.line
    assert review_deal([], seconds=0) is None
    assert review_deal(DEAL.line[:9], seconds=0, proof=DEAL.line).line == DEAL.line[9:]


def reason(move, win, **verdict):
    piles = [card_numbers(column.split()) for column in ("KS 7H", "8C", "2D 6S", "3D 7H")]
    before = Position((*piles, *[b""] * 5), bytes([7, 0, 0, 0, 6, 0, 0, 0]), 0)
    after = before.after(parse_move(move))
    return why(before, move, after, Verdict(**{"reach": 60} | verdict), win.split())


def test_a_reason_is_what_the_verdict_shows():
    stuck = reason("1r", "3r", reserve_is_stuck=True)
    assert stuck == "The reserve is now full, and the 7 of hearts can never leave it."
    assert reason("12", "35", reach=13) == "After this move, no more cards could go up."


def test_a_reason_is_what_the_win_does_with_the_place_that_was_taken():
    assert [reason("1r", "3r"), reason("12", "42"), reason("12", "2f"), reason("15", "35")] == [
        "This move fills the reserve, which the win needs for the 6 of spades.",
        "This move covers the 8 of clubs, which the win needs for the other 7 of hearts.",
        "This move covers the 8 of clubs, which the win sends up first.",
        "This move fills column 5, which the win needs for the 6 of spades.",
    ]


def test_a_reason_is_what_the_win_does_before_it_sends_the_card_up():
    assert [reason("1f", "31"), reason("1f", "4f")] == [
        "You sent the 7 of hearts up too soon: the win first builds the 6 of spades on it.",
        "You sent the 7 of hearts up too soon: the win first sends up the other one.",
    ]


@pytest.mark.parametrize(("move", "win"), [("12", "35 12"), ("12", "15 52"), ("1f", "12 32")])
def test_with_no_simple_reason_it_says_how_far_the_game_could_get(move, win):
    assert reason(move, win) == "After this move, at most 60 of the 104 cards could be up."
