"""Links and codes, as chat programs and people mangle them."""

import json
from urllib.parse import urlsplit

import pytest
from playwright.async_api import expect

from tests.support.waiting import until
from tests.web.tab import PHONE

CODE, RACE = "K7MQ4X", "0123456789abcdef" * 2 + "01"
ENDINGS = [".", ")", "!", "//", "_", "%", "%E2%80%8B", "%20see%20you", "&fbclid=x"]
NOTHING = {"code": "", "challenge": ""}
ROOM, CHALLENGE = NOTHING | {"code": CODE}, NOTHING | {"challenge": RACE}
PASTED = {
    **{f"/r/{CODE}{ending}": ROOM for ending in ENDINGS},
    "k7m q4x": ROOM,
    "K7M\N{MINUS SIGN}Q4X.": ROOM,
    "K7M\u200bQ4X": ROOM,
    "\uff2b\uff17\uff2d\u30fc\uff31\uff14\uff38": ROOM,
    "Room K7M-Q4X, come on": ROOM,
    f"Join me: http://host/games/r/{CODE} thanks": ROOM,
    f"(HTTP://HOST/R/{CODE}/?fbclid=x/r/)": ROOM,
    f"http://host/r/{CODE}?id={RACE}": ROOM,
    f"[race](http://host/r/{CODE})": ROOM,
    f"milligan join http://host/c/games/r/{CODE}": ROOM,
    f"https://safe.example/?url=http%3A%2F%2Fhost%2Fr%2F{CODE}&data=1": ROOM,
    f"Beat this: <http://host/c/{RACE.upper()}>!": CHALLENGE,
    RACE: CHALLENGE,
    "http://host/r/K7MQ4": NOTHING,
    f"http://host/r/{CODE}9": NOTHING,
    f"http://host/c/{RACE[:6]}": NOTHING,
    "": NOTHING,
}


async def test_a_pasted_invitation_is_found_in_whatever_surrounds_it(server, open_tab):
    fox = await open_tab(server.http_url)
    read = await fox.page.evaluate(
        "async (texts) => texts.map((await import('/static/address.js')).readInvitation)",
        list(PASTED),
    )
    assert dict(zip(PASTED, read, strict=True)) == PASTED


@pytest.mark.parametrize("base", ["", "/games"])
async def test_a_mangled_link_opens_its_room_or_challenge_as_the_same_player(
    server, owl, open_tab, base
):
    room = await owl.create(seed="1")
    link = f"{server.http_url}{base}/r/{room.code}"
    fox = await open_tab(link)
    await fox.accept("Fox")

    for ending in ("/", ".", "/)."):
        await fox.page.goto(link + ending)
        await fox.sees("Owl starts the race")
        assert fox.page.url == link
    for ending in ("/", ")!"):
        await fox.page.goto(f"{server.http_url}{base}/c/{RACE}{ending}")
        await fox.sees("You have been challenged")

    assert len(owl.room.players) == 2
    assert await fox.page.evaluate("Object.keys(localStorage)") == [f"milligan:1:{base}/"]


async def test_a_sub_path_that_looks_like_a_link_is_still_a_sub_path(server, open_tab):
    fox = await open_tab("about:blank")
    await fox.page.route(
        lambda url: not urlsplit(url).path.startswith("/c/games/"),
        lambda route: route.fulfill(body="Another site.", content_type="text/html"),
    )
    await fox.page.goto(f"{server.http_url}/c/games/")
    await fox.give_name("Fox")
    await fox.choose_race("Classic")
    await fox.press("Practise alone")
    await expect(fox.cards).to_have_count(8)
    await fox.page.goto(f"{fox.page.url}/")
    await expect(fox.cards).to_have_count(8)
    assert "/c/games/r/" in fox.page.url


async def test_a_link_that_names_no_room_says_so_and_takes_a_code(server, owl, open_tab):
    room = await owl.create(seed="1")
    fox = await open_tab("about:blank", device=PHONE)
    box, problem = fox.page.get_by_label("Code or link"), fox.page.locator("#dead-link")
    for path in ("/r/K7M", "/r/", f"/c/{RACE[:20]}"):
        await fox.page.goto(server.http_url + path)
        await expect(problem).to_contain_text("names no room")
        await expect(box).to_be_focused()

    await fox.page.goto(f"{server.http_url}/r/222222")
    await fox.give_name("Fox")
    await fox.press("Join the race")
    await expect(problem).to_be_visible()
    await expect(problem).to_contain_text("222-222")
    await box.fill(f"Join me: ({owl.invitation()}).")
    await box.press("Enter")
    await fox.sees(f"Room {room.code[:3]}")


@pytest.mark.parametrize("saved_at", ["/", f"/r/{CODE}/", "/c/"])
async def test_storage_of_the_released_page_is_the_same_player(server, connect, open_tab, saved_at):
    wire = await connect(server)
    welcome = await wire.do("hello", v=1, name="Fox")
    code = (await wire.do("create", seed="1"))["code"]
    await wire.close()
    saved = {"name": "Fox", "token": welcome["token"], "seat": {"code": code, "tab": "x1"}}
    entry = [f"milligan:1:{saved_at}", json.dumps(saved)]
    fox = await open_tab("about:blank")
    await fox.page.add_init_script(f"localStorage.setItem(...{json.dumps(entry)})")
    await fox.page.goto(server.http_url)

    await fox.press(f"Return to room {code[:3]}-{code[3:]}")

    await expect(fox.button("Start the race")).to_be_visible()
    await expect(fox.page.locator("#seats li")).to_have_count(1)


async def test_the_friends_room_is_still_offered_after_games_alone(server, owl, open_tab):
    await server.stock("2")
    room = await owl.create(seed="1")
    fox = await open_tab(f"{server.http_url}/r/{room.code}")
    await fox.accept("Fox")
    await fox.page.goto(server.http_url)
    await fox.choose_race("Classic")
    await fox.press("Practise alone")
    await expect(fox.cards).to_have_count(8)
    await fox.page.goto(server.http_url)
    await fox.press("Daily challenge and leaderboards")
    await fox.choose_race("Classic")
    await fox.press("Play today\u2019s deal", "Start")
    await fox.press("Menu", "Resign", "Resign")
    await fox.sees("1 day in a row")

    await fox.page.goto(server.http_url)

    friends = f"Return to room {room.code[:3]}-{room.code[3:]}"
    offers = fox.page.locator("#returns button")
    await expect(offers).to_have_text(["Return to your practice", friends])
    await fox.press(friends)
    await until(lambda: [player.online for player in owl.room.players] == [True, True])
