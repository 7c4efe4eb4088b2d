"""The lesson, a night, and a replay of it, at a phone's size and a desktop's."""

import pytest

from tests.support.data import sprint_of

LESSON = {
    "1f": "Move the red jack",
    "62": "the other red jack",
    "8r": "A dead end!",
    "u": "Now press Restart",
    "z": "9 of diamonds again",
    "11": "jack of hearts",
    "32": "Lift the red 10",
    "5r": "8 of hearts",
    "5f": "Bring the red 10 back",
    "r5": "Move the king",
}


@pytest.mark.parametrize("size", [(500, 800), (1366, 700)], ids=["phone", "desktop"])
async def test_a_guest_learns_races_a_night_and_sees_where_it_slipped(
    server, browser, connect, size
):
    async def photograph(name):
        await browser.photograph(f"{name}-{size[0]}")

    await server.stock_sprints("1")
    owl = await connect(server, "Owl")
    room = await owl.do("create", format="sprint", rounds=1, countdown=60)
    await browser.resize(*size)
    await browser.open(f"{server.http_url}/r/{room['code']}")
    await browser.fill("Your name", "Fox")
    await browser.press("Join the race")
    await browser.sees("Leave the room")
    await browser.press("New to this?")
    await browser.sees("9 of diamonds")
    for keys, next_task in LESSON.items():
        await browser.type(keys)
        await browser.sees(next_task)
    await photograph("lesson")
    await browser.type("73")
    await browser.sees("You cleared the table!")

    await owl.do("start")
    await browser.sees("First to put all 104")
    await photograph("countdown")
    await server.advance(60)
    await owl.expect("board")
    line = sprint_of()[1]
    await browser.sees("to go")
    await browser.type(line[0][:2])
    await owl.play(*line[:30])
    await server.advance(20)
    await photograph("night-race")
    await owl.play(*line[30:])
    await browser.sees("Owl finished!")
    await server.advance(90)
    await browser.sees("Owl wins the night")
    await browser.sees("Rating 1")
    await photograph("night-result")

    await browser.press("Where it slipped")
    await browser.sees("The solver:")
    await browser.press("Play")
    await browser.sees("move 4 of")
    await photograph("replay")
