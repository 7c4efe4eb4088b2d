"""The name, the box for codes, the choice of a quick match, and the browser's Back."""

from playwright.async_api import expect

from milligan_protocol.vocabulary import Length
from tests.web.tab import PHONE


async def test_only_a_finished_name_is_kept_and_that_is_confirmed(server, owl, open_tab):
    fox = await open_tab(server.http_url)
    name = fox.page.locator("#name")
    await name.fill("Fox")
    await name.press("Tab")
    await fox.sees("Your name is Fox.")

    await name.fill("Vix")
    await fox.page.reload()
    await expect(name).to_have_value("Fox")

    await name.fill("Vixen")
    await name.press("Enter")
    await fox.sees("Your name is Vixen.")
    await fox.page.reload()
    await expect(name).to_have_value("Vixen")


async def test_one_box_takes_any_code_or_link(server, connect, open_tab):
    elk = await connect(server, "Elk")
    room = await elk.do("create", seed="1")
    code = (await elk.do("link"))["code"]
    tab = await open_tab(server.http_url, device=PHONE)
    for pasted, screen in [
        ("a b c", "or paste a whole link"),
        (f"Your code is {code[:4]}-{code[4:]}.", "You are Elk on this device."),
        (f"{server.http_url}/#daily/millie/sprint", "One winnable ending"),
        (f"{server.http_url}/r/{room['code']}#watch", "You are watching."),
        (f"{server.http_url}/tv/{room['code'].lower()}", "Start the race"),
    ]:
        await tab.page.goto(server.http_url)
        await tab.page.get_by_label("Code or link").fill(pasted)
        await tab.page.keyboard.press("Enter")
        await tab.sees(screen)


async def test_quick_match_is_of_the_chosen_kind(server, open_tab):
    await server.stock("1", variant="millie")
    await server.stock_sprints("2", variant="millie", length=Length.SHORT)
    fox = await open_tab(server.http_url)
    await fox.give_name("Fox")
    await fox.page.locator("#home-variant").select_option("Millie")
    for kind in ("Classic", "Short sprint"):
        await fox.choose_race(kind)
        await fox.page.locator("#quick").click()
        await expect(fox.page.locator("#lobby-terms")).to_contain_text(f"{kind} · Millie")
        await fox.sees("Not rated")
        await fox.press("Leave the room")


async def test_back_in_a_quick_countdown_is_no_loss_and_keeps_nobody_waiting(
    server, connect, open_tab
):
    await server.stock_sprints("1")
    owl = await connect(server, "Owl")
    await owl.do("quick", format="sprint")
    fox = await open_tab(server.http_url)
    await fox.give_name("Fox")
    await fox.page.locator("#quick").click()
    await fox.sees("The countdown begins in")
    await server.advance(9)
    await expect(fox.page.locator("#countdown")).to_be_visible()

    await fox.page.go_back()

    await fox.press("Your record")
    await server.advance(5)
    await owl.expect("board")
    await owl.do("resign")
    assert "Fox" not in [run["name"] for run in (await owl.expect("result"))["standings"]]


async def test_back_closes_what_covers_the_screen_and_only_then_leaves_it(race, owl):
    fox = await race()
    await owl.end()
    sockets = []
    fox.page.on("websocket", lambda socket: sockets.append(socket))
    await fox.press("Watch the replay")
    await fox.sees("move 0 of")
    await fox.page.go_back()
    await expect(fox.page.get_by_role("dialog")).to_be_hidden()
    await expect(fox.page.locator("#result")).to_be_visible()
    assert sockets == []

    await fox.press("Leave", "New to this? Learn by playing, in two minutes")
    await fox.sees("Send up the 9 of diamonds")
    await fox.page.go_back()
    await expect(fox.page.get_by_role("dialog")).to_be_hidden()

    await fox.press("Daily challenge and leaderboards", "How to play", "Got it")
    await fox.page.go_back()
    await expect(fox.page.locator("#home")).to_be_visible()
