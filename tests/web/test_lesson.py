"""The lesson and the help."""

from playwright.async_api import expect

from milligan_protocol.cards import card_numbers
from milligan_server.app.features import assemble
from milligan_server.app.settings import Settings
from milligan_server.engine import RULES, Game, Position
from tests.web.tab import PHONE

SCRIPT = "async (game) => (await import('/static/screens/lesson/script.js')).lessonFor(game)"


async def test_a_guest_learns_in_a_members_lobby_and_is_there_for_the_start(
    start_server, connect, open_tab
):
    club = await start_server(members_only=True)
    invite = await assemble(club.store, Settings()).admin.invitations.issue(uses=2, life_ms=60_000)
    owl = await connect(club, "Owl", invite=invite)
    room = await owl.do("create", seed="1", countdown=0)
    fox = await open_tab(f"{club.http_url}/r/{room['code']}#invite={invite}", device=PHONE)
    await fox.accept("Fox")
    await fox.press("New to this? Learn by playing, in a minute")
    lesson = fox.page.get_by_role("dialog", name="Learn by playing")

    await lesson.get_by_role("button", name="Deal, 1 row left").tap()
    await lesson.locator('[data-pile="8"] .card').tap()
    await fox.sees("Not that one")
    await fox.type_moves(["3f"])
    for task in ("8 of hearts", "black 10", "9 of hearts", "red jack", "reserve", "9 of spades"):
        await expect(lesson.locator("#lesson-step b")).to_contain_text(task)
        await lesson.locator(".picked").last.tap()
    await fox.sees("You cleared the table!")
    await expect(lesson.locator('[data-pile^="f"] .card')).to_have_count(104)
    await fox.press("Got it")
    await expect(fox.page.locator("#lobby .first-visit")).to_be_hidden()

    await fox.press("How to play", "Learn by playing, in a minute")
    await fox.sees("Tap the stock")
    await owl.do("start")
    await expect(lesson).to_be_hidden()
    await expect(fox.cards).to_have_count(8)
    token = await fox.page.evaluate("JSON.parse(localStorage['milligan:1:/']).token")
    assert (await (await connect(club, "Fox", token=token)).do("stats"))["recent"] == []


async def test_each_games_lesson_is_a_legal_win_and_its_help_names_only_what_it_has(
    server, open_tab
):
    fox = await open_tab(server.http_url)
    for variant, rules in RULES.items():
        lesson = await fox.page.evaluate(SCRIPT, {"deals": False, "hasReserve": rules.has_reserve})
        piles = map(card_numbers, [*lesson["start"]["columns"], []])
        start = Position(tuple(piles), bytes(lesson["start"]["foundations"]), 0)
        game = Game(rules, b"", position=start)
        for step in lesson["steps"]:
            game.replay(step["turn"])
        assert game.won

        await fox.page.locator("#home-variant").select_option(variant)
        await fox.press("How to play")
        keys = fox.page.locator("#help kbd").filter(visible=True)
        named = set(await keys.all_inner_texts()) & set("rdz")
        assert named == ({"r", "z"} if rules.has_reserve else {"z"})
        assert ("reserve" in await fox.page.locator(".keys").inner_text()) == rules.has_reserve
        await fox.press("Got it")
