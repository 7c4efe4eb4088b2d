"""The lesson that both clients teach, and taking it in the terminal."""

import pytest

from milligan_client.app.lesson import lesson
from milligan_client.ui.menu import menu
from milligan_protocol.cards import card_numbers
from milligan_server.engine import RULES, Game, Position
from milligan_server.solver import DEEP_CAP, judge
from tests.client.test_clubs import walk


def position_of(board):
    piles = tuple(map(card_numbers, [*board.columns, board.reserve]))
    return Position(piles, bytes(board.foundations), board.rows_left)


@pytest.mark.parametrize("variant", RULES)
def test_each_games_lesson_is_a_true_dead_end_and_then_a_win(variant):
    *steps, (_, cleared) = lesson(variant)
    game = Game(RULES[variant], b"", position=position_of(steps[0][1]))
    for step, board in steps:
        assert game.position == position_of(board)
        goal = game.position.foundation_count + 1
        is_dead = judge(variant, game.position, cap=DEEP_CAP, goal=goal).lost
        assert is_dead == ("dead end" in step.task)
        game.replay(step.turn)
    assert ("Only a king" in step.why) == RULES[variant].kings_only
    assert game.won
    assert game.position == position_of(cleared)


async def test_a_newcomer_s_next_step_is_the_lesson_and_then_an_easy_game(server, terminal):
    fox = await terminal(server, "Fox", menu)
    await fox.sees("Learn to play")
    await walk(fox, (["enter"], "Press 1, then f."), ("3", "Not that one"), ("u", "0 of 11"))
    for done, (step, _) in enumerate(lesson("miss-milligan")[:-1], 1):
        await fox.sees(step.task)
        await walk(fox, (step.turn[:2], f"{done} of 11 done"))
    await fox.sees("You cleared the table!")
    await walk(fox, (["enter"], "short sprint", "First to 104"))
    assert (fox.client.room.grade, fox.client.room.coach) == ("easy", True)
