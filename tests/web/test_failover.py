"""A failover can take back moves, a result, or the start of a race. The page plays on."""

from playwright.async_api import expect

from tests.support.data import winning_line

LINE = winning_line("miss-milligan", "1")


async def test_lost_moves_a_lost_resignation_and_a_lost_result_are_played_again(
    race, owl, replicate
):
    fox = await race()
    opening = owl.board
    fail_over = await replicate()

    await fox.type_moves(LINE[:2])
    await fox.press("Menu", "Resign", "Resign", "Watch Owl")
    await fox.sees("Owl\u2019s table")
    await fail_over()
    await fox.sees("The server lost")
    await expect(fox.page.locator("#race-title")).to_have_text("Miss Milligan")
    await fox.shows(opening)

    await fox.type_moves(LINE[:2])
    await expect(fox.cards).to_have_count(16)
    await owl.end()
    await expect(fox.page.locator("#result")).to_be_visible()
    await fail_over()
    await expect(fox.button("Deal, 12 rows left")).to_be_visible()

    await fox.type_moves(LINE[:5])
    await owl.wait_until(lambda: owl.playing)
    for move in LINE[:5]:
        await owl.move(move)
    await fox.shows(owl.board)


async def test_a_lost_start_returns_to_the_lobby_and_the_race_begins_afresh(
    server, owl, open_tab, replicate
):
    room = await owl.create(seed="1", countdown=5)
    fox = await open_tab(f"{server.http_url}/r/{room.code}")
    await fox.accept("Fox")
    fail_over = await replicate()
    await owl.start()
    await server.advance(5)
    await expect(fox.cards).to_have_count(8)
    await fox.type_moves(["d"])
    await expect(fox.cards).to_have_count(16)

    await fail_over()
    await fox.sees("Owl starts the race")
    await owl.wait_until(lambda: owl.room.phase == "lobby")
    await owl.start()
    await expect(fox.page.locator("#countdown")).to_be_visible()
    assert await fox.cards.count() == 0

    await server.advance(5)
    await fox.press("Deal")
    await expect(fox.button("Deal, 11 rows left")).to_be_visible()
