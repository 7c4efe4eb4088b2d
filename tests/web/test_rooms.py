"""Getting into games, and what surrounds them: lobby, watching, results and the daily."""

import json
from urllib.parse import urlsplit

from playwright.async_api import expect

from milligan_client import Client
from tests.support.waiting import until
from tests.web.tab import PHONE

HOSTILE_NAME = "<img src=x onerror=a()>"


async def test_a_host_under_a_sub_path_invites_sets_up_races_and_rematches(server, owl, open_tab):
    fox = await open_tab("about:blank")
    addresses = []
    fox.page.on("request", lambda request: addresses.append(request.url))
    fox.page.on("websocket", lambda socket: addresses.append(socket.url))
    await fox.page.goto(f"{server.http_url}/games/")
    await fox.give_name("Fox")
    await fox.choose_race("Classic")
    await fox.press("Host a race")

    link = fox.page.get_by_label("Send this link")
    await expect(link).to_be_visible()
    base, _, code = (await link.input_value()).rpartition("/r/")
    assert base == f"{server.http_url}/games"
    await fox.sees("only on this computer")
    await owl.join(code)
    await fox.page.reload()
    await fox.page.get_by_role("combobox", name="Time").select_option("10 minutes")
    await fox.press("Add a bot")
    await fox.sees("regular bot")
    await until(lambda: owl.room.time_limit == 600)

    await fox.press("Start the race")
    await expect(fox.page.locator("#countdown")).to_be_visible()
    await server.advance(5)
    await expect(fox.cards).to_have_count(8)
    await fox.press("Menu", "End the race for everyone", "End the race")
    await expect(fox.page.locator("#standings-rows tr")).to_have_count(3)
    await expect(fox.page.locator("#standings .mine")).to_contain_text("stopped by the host")
    async with fox.page.expect_download() as download:
        await fox.press("Save the race file")
    saved = await (await download.value).path()
    assert json.loads(saved.read_text())["race"] == owl.room.race

    await fox.press("Rematch")
    await until(lambda: owl.room.number == 2)
    assert [url for url in addresses if not urlsplit(url).path.startswith("/games/")] == []


async def test_a_name_is_only_ever_text(server, owl, open_tab):
    room = await owl.create(seed="1", countdown=0)
    fox = await open_tab(f"{server.http_url}/r/{room.code}")
    await fox.accept(HOSTILE_NAME)
    await expect(fox.page.locator("#seats")).to_contain_text(HOSTILE_NAME)
    await owl.start()
    await expect(fox.page.locator("#rivals")).to_contain_text(HOSTILE_NAME)
    await owl.end()
    await expect(fox.page.locator("#standings")).to_contain_text(HOSTILE_NAME)
    assert await fox.page.locator("img").count() == 0


async def test_a_refused_name_can_be_changed_wherever_it_is_in_the_way(server, open_tab):
    fox = await open_tab(server.http_url)
    asked = fox.page.get_by_role("dialog").get_by_label("Your name")
    for name, button, content in [
        ("x" * 25, "Daily challenge and leaderboards", "no results"),
        ("x" * 5000, "Your record", "No finished games yet"),
        ("Fox\u202e", "Practise alone", "Tap a card"),
    ]:
        await fox.page.goto(server.http_url)
        await fox.give_name(name)
        await fox.choose_race("Classic")
        await fox.press(button)
        await fox.sees("A name ")
        await expect(asked).to_have_value(name)
        await asked.fill("Vixen")
        await asked.press("Enter")
        await fox.sees(content)
    await expect(fox.page.locator("#rivals .name")).to_have_text("Vixen")


async def test_blank_and_look_alike_names_show_and_differ(server, owl, connect, open_tab):
    room = await owl.create(seed="1")
    await (await connect(server, "O\u200bwl")).do("join", code=room.code)
    fox = await open_tab(f"{server.http_url}/r/{room.code}")
    await fox.accept("\u3164")
    await expect(fox.page.locator("#seats .name")).to_have_text(["Owl", "Owl #2", "Player"])


async def test_a_removed_records_name_leaves_an_open_result(race, owl):
    fox = await race()
    await owl.end()
    await expect(fox.page.locator("#standings")).to_contain_text("Owl")

    await owl.forget()

    await expect(fox.page.locator("#standings")).not_to_contain_text("Owl")


async def test_a_watcher_sees_bars_and_a_player_who_is_out_sees_a_rivals_cards(race, owl, open_tab):
    fox = await race()
    elk = await open_tab(fox.page.url, device=PHONE)
    await elk.press("Just watch")
    await owl.move("d")
    await expect(elk.page.locator("#rivals li", has_text="Owl")).to_contain_text("11 rows left")
    assert await elk.cards.count() == 0

    await fox.page.keyboard.press("q")
    await fox.press("Resign", "Watch Owl")
    await fox.shows(owl.board)
    await owl.move("d")
    await fox.shows(owl.board)

    await owl.resign()
    await expect(elk.page.locator("#standings-rows tr")).to_have_count(2)


async def test_a_player_who_keeps_others_waiting_is_warned_until_they_move(server, race, owl):
    fox = await race()
    await owl.resign()
    await server.advance(181)
    await fox.sees("Others are waiting")

    await fox.press("Deal")

    await expect(fox.page.get_by_text("Others are waiting")).to_be_hidden()


async def test_a_challenge_link_deals_the_same_cards_and_compares_the_runs(server, owl, open_tab):
    room = await owl.create(seed="1", countdown=0)
    await owl.start()
    opening = await owl.wait_for_board()
    for move in ("65", "d", "d", "d", "1f"):
        await owl.move(move)
    await owl.resign()
    await owl.wait_for_result()

    fox = await open_tab(f"{server.http_url}/c/{'0' * 34}")
    await fox.give_name("Fox")
    await fox.press("Take the challenge")
    await fox.sees("There is no such race")
    await fox.page.get_by_label("Code or link").fill(f"{server.http_url}/c/{room.race}")
    await fox.press("Join")
    await fox.sees("You have been challenged")
    await fox.page.reload()
    await fox.sees("The score to beat is 1 card in")
    await fox.press("Take the challenge")
    await expect(fox.page.locator("#countdown")).to_be_visible()
    await server.advance(5)

    await fox.shows(opening)
    await expect(fox.page.locator("#rivals li", has_text="Owl")).to_contain_text("ghost")

    await fox.press("Menu", "Resign", "Resign")
    await fox.sees("Owl stays ahead")
    await fox.sees("You are 2nd of 2")
    await fox.press("The whole table")
    await expect(fox.page.locator("#clubs tbody .name")).to_have_text(["Owl", "Fox"])
    await fox.follow("Front page")
    await fox.press("Your record")
    await fox.sees("2nd of 2")


async def test_links_to_share_start_with_the_public_url(start_server, open_tab):
    public = "https://cards.example.org/games"
    server = await start_server(public_url=public)
    async with Client(server.url, "Owl") as owl:
        room = await owl.create(seed="1", countdown=0)
        fox = await open_tab(f"{server.http_url}/r/{room.code}")
        await fox.accept("Fox")
        await expect(fox.page.get_by_label("Send this link")).to_have_value(str(owl.invitation()))
        await expect(fox.page.locator("#lobby-command")).to_contain_text(f"{public}/r/{room.code}")
        await expect(fox.page.get_by_text("only on this computer")).to_be_hidden()

        await owl.start()
        await owl.wait_for_board()
        await owl.end()
        challenge = fox.page.get_by_label("Challenge a friend")
        await expect(challenge).to_have_value(f"{public}/c/{room.race}")


async def test_the_daily_is_played_once_and_stays_on_record_until_removed(server, owl, open_tab):
    await server.stock("2")
    fox = await open_tab(server.http_url, device=PHONE)
    await fox.give_name(HOSTILE_NAME)
    await fox.press("Daily challenge and leaderboards")
    await fox.choose_race("Classic")
    await fox.press("Play today\u2019s deal", "Start")
    await expect(fox.cards).to_have_count(8)
    await fox.page.reload()
    await fox.press("Menu", "Resign", "Resign")

    await fox.sees("1 day in a row")
    await fox.press("Leaderboard")

    await expect(fox.page.locator("#board-rows .mine")).to_contain_text(HOSTILE_NAME)
    await expect(fox.page.locator("#daily-play")).to_be_hidden()
    assert await fox.page.locator("img").count() == 0

    await fox.press("Other games")
    await fox.give_name("Vixen")
    await fox.press("Daily challenge and leaderboards")
    await expect(fox.page.locator("#board-rows .mine")).to_contain_text("Vixen")

    await fox.press("Other games", "Your record")
    await expect(fox.page.locator("#recent-rows tr")).to_have_count(1)
    await fox.press("Remove my record", "Cancel")
    assert (await owl.leaderboard()).total == 1
    await fox.press("Remove my record", "Remove")
    await fox.sees("No finished games yet")
    assert (await owl.leaderboard()).total == 0


async def test_practice_starts_at_once_gives_hints_and_deals_again(server, open_tab):
    fox = await open_tab(server.http_url)
    await fox.give_name("Fox")
    await fox.choose_race("Classic")
    await fox.press("Practise alone", "Hint")
    await expect(fox.remark).to_contain_text("Hint:")

    await fox.press("Deal", "Menu", "Resign", "Resign", "New deal")

    await expect(fox.button("Deal, 12 rows left")).to_be_visible()


async def test_a_wrong_code_and_a_removal_are_explained(server, owl, open_tab):
    room = await owl.create(seed="1")
    fox = await open_tab(server.http_url)
    await fox.give_name("Fox")
    code = fox.page.get_by_label("Code or link")
    await code.fill("222-222")
    await code.press("Enter")
    await expect(fox.page.locator("#notice")).to_contain_text("room")

    await code.fill(str(owl.invitation()))
    await code.press("Enter")
    await until(lambda: len(owl.room.players) == 2)
    await owl.remove(next(player.id for player in owl.room.players if player.id != room.host))

    await fox.sees("The host removed you")
    await expect(fox.button("Host a race")).to_be_visible()

    await fox.page.goto(str(owl.invitation()))
    await fox.press("Join the race")
    await expect(fox.page.locator("#dead-link")).to_contain_text("removed")
    await expect(fox.page.locator("#dead-link")).not_to_contain_text("type it here")


async def test_a_watcher_is_told_so_and_can_take_a_seat(server, owl, open_tab):
    room = await owl.create(seed="1")
    elk = await open_tab(f"{server.http_url}/r/{room.code}#watch")
    await elk.sees("You are watching.")

    await elk.press("Take a seat")
    await elk.page.keyboard.type("Elk\n")

    await expect(elk.page.locator("#seats .mine")).to_contain_text("Elk")
    await expect(elk.button("Take a seat")).to_be_hidden()
    assert elk.page.url == f"{server.http_url}/r/{room.code}"
