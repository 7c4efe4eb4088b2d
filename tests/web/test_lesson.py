"""The lesson and the help."""

import json

from playwright.async_api import expect

from milligan_client.app.lesson import lesson as lesson_of
from milligan_server.app.features import assemble
from milligan_server.app.settings import Settings
from milligan_server.engine import RULES
from tests.web.tab import PHONE, SMALL_PHONE


async def learn(tab):
    """Do as the lesson says, to its end. Its words never move the table."""
    lesson = tab.page.get_by_role("dialog", name="Learn by playing")
    await tab.sees("Send up the 9 of diamonds")
    table = await lesson.locator(".table").bounding_box()
    for step, _ in lesson_of("miss-milligan")[:-1]:
        await tab.sees(step.task)
        assert await lesson.locator(".table").bounding_box() == table
        lit = lesson.locator(".picked, .primary:visible").first
        await lit.tap(position={"x": 12, "y": 6})
    await tab.sees("You cleared the table!")
    await expect(lesson.locator('[data-pile^="f"] .card')).to_have_count(104)


async def test_a_newcomers_lesson_ends_in_an_easy_short_sprint_with_the_coach(server, open_tab):
    fox = await open_tab(server.http_url, device=SMALL_PHONE)
    frames = []
    fox.page.on("websocket", lambda socket: socket.on("framereceived", lambda f: frames.append(f)))
    await fox.press("New to this? Learn by playing, in two minutes")
    await learn(fox)
    await fox.press("Play an easy sprint")
    await fox.page.get_by_role("dialog").get_by_label("Your name").fill("Fox")
    await fox.press("Play")
    await expect(fox.cards).to_have_count(104)
    room = next(message for message in map(json.loads, frames) if message["t"] == "room")
    assert (room["length"], room["grade"], room["coach"]) == ("short", "easy", True)


async def test_a_guest_learns_in_a_members_lobby_and_is_there_for_the_start(
    start_server, connect, open_tab
):
    club = await start_server(members_only=True)
    invite = await assemble(club.store, Settings()).admin.invitations.issue(uses=2, life_ms=60_000)
    owl = await connect(club, "Owl", invite=invite)
    room = await owl.do("create", seed="1", countdown=0)
    fox = await open_tab(f"{club.http_url}/r/{room['code']}#invite={invite}", device=PHONE)
    await fox.accept("Fox")
    await fox.press("New to this? Learn by playing, in two minutes")
    lesson = fox.page.get_by_role("dialog", name="Learn by playing")

    await lesson.locator('[data-pile="8"] .card').last.tap()
    await fox.sees("Not that one")
    await fox.type_moves(["3f"])
    await learn(fox)
    await fox.press("Got it")
    await expect(fox.page.locator("#lobby .first-visit")).to_be_hidden()

    await fox.press("How to play", "Learn by playing, in two minutes")
    await fox.sees("Send up the 9 of diamonds")
    await owl.do("start")
    await expect(lesson).to_be_hidden()
    await expect(fox.cards).to_have_count(8)
    token = await fox.page.evaluate("JSON.parse(localStorage['milligan:1:/']).token")
    assert (await (await connect(club, "Fox", token=token)).do("stats"))["recent"] == []


async def test_each_games_help_names_only_what_it_has(server, open_tab):
    fox = await open_tab(server.http_url)
    for variant, rules in RULES.items():
        await fox.page.locator("#home-variant").select_option(variant)
        await fox.press("How to play")
        keys = fox.page.locator("#help kbd").filter(visible=True)
        named = set(await keys.all_inner_texts()) & set("rdz")
        assert named == ({"r", "z"} if rules.has_reserve else {"z"})
        assert ("reserve" in await fox.page.locator(".keys").inner_text()) == rules.has_reserve
        await fox.press("Got it")
