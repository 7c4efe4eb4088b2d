"""Quick match, ratings, open rooms, nights and talk."""

import csv
import io

from playwright.async_api import expect

from tests.support.data import winning_line
from tests.support.nights import play_round, wait_out_pause
from tests.support.proxy import TcpProxy
from tests.support.servers import STOCKED
from tests.support.waiting import until
from tests.support.wire import all_resign, start_race
from tests.web.tab import PHONE

LINE = winning_line()
LONG_NAME = "Zoë WWWWWWWWWWWWWWWWWWWW"


async def saved_rows(tab):
    async with tab.page.expect_download() as download:
        await tab.press("Save as CSV")
    content = (await (await download.value).path()).read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


async def resign(tab):
    await expect(tab.cards.first).to_be_visible()
    await tab.press("Menu", "Resign")
    await tab.page.locator("#question-yes").click()


async def test_a_quick_match_is_rated_and_one_key_asks_for_another(server, connect, open_tab):
    await server.stock_sprints("1", "2")
    fox = await open_tab(server.http_url, device=PHONE)
    await fox.give_name("Fox")
    await fox.sees("Quick match")
    await fox.page.keyboard.press("Enter")
    await fox.sees("Provisional rating 1500")
    owl = await connect(server, "Owl")
    first = await owl.do("quick", format="sprint")
    await server.advance(9)
    await server.advance(5)

    await owl.do("react", reaction="wave")
    await expect(fox.page.locator(".latest")).to_have_text("👋 Owl")
    await expect(fox.page.locator("#rivals")).to_contain_text("bot")
    await fox.sees("Tap a card")
    strip, table = [
        await fox.page.locator(part).bounding_box() for part in ("#race-reactions", "#table")
    ]
    assert strip["y"] >= table["y"] + table["height"]
    await fox.press("Clap")
    assert (await owl.expect("reacted", name="Fox"))["reaction"] == "clap"
    assert await fox.page.evaluate("document.activeElement.id") == "race"

    await owl.do("resign")
    await resign(fox)
    await fox.sees("(+0)")
    await expect(fox.page.get_by_label("Message")).to_be_hidden()
    await fox.page.keyboard.press("n")
    await fox.sees("The countdown begins in")
    assert first["code"] not in fox.page.url


async def test_whoever_misses_a_quick_start_is_queued_again(server, connect, open_tab):
    await server.stock_sprints("1", "2")
    owl = await connect(server, "Owl")
    async with TcpProxy(server.port) as proxy:
        fox = await open_tab(f"http://127.0.0.1:{proxy.port}/#rooms", device=PHONE)
        await fox.sees("No room is open")
        await fox.press("Quick match")
        await fox.page.keyboard.type("Fox\n")
        await fox.sees("The countdown begins in")
        code = (await owl.do("quick", format="sprint"))["code"]
        await fox.sees("Owl")
        await fox.page.context.set_offline(True)
        proxy.cut()
        await owl.expect("room", lambda room: not all(p["online"] for p in room["players"]))
        await server.advance(9)
        await server.advance(5)
        await owl.expect("board")
        await fox.page.context.set_offline(False)

        await fox.sees("That race began without you")
        assert code not in fox.page.url
        await fox.page.close()
    fox.forgive_refused_connections()


async def test_ratings_are_shown_charted_and_saved(server, connect, open_tab):
    owl, elk = await connect(server, "=1+1"), await connect(server, 'Zoë, "Z"')
    for _ in range(5):
        await server.stock("1")
        room = await start_race(owl, elk, listed=True, **STOCKED)
        await owl.play(*LINE[:40])
        await all_resign(owl, elk)
        await owl.expect("result", race=room["race"])
    table = (await elk.do("ratings"))["entries"]
    tab = await open_tab(f"{server.http_url}/#link={(await elk.do('link'))['code']}", device=PHONE)
    await tab.sees("on this device")

    await tab.press("Ratings")
    await tab.choose_race("Classic")
    await tab.sees("after 5 races: 2nd on the table")
    assert await saved_rows(tab) == [
        ["Place", "Player", "Rating", "Races"],
        ["1", "'=1+1", str(table[0]["rating"]), "5"],
        ["2", 'Zoë, "Z"', str(table[1]["rating"]), "5"],
    ]
    await tab.press("Other games", "Your record")
    await tab.choose_race("Classic")
    await expect(tab.page.locator("#rivalry-rows td")).to_have_text(["=1+1", "0", "5", "0"])
    await tab.sees("Rival")
    chart = tab.page.get_by_role("img", name=f"From 1500 to {table[1]['rating']} in 5 races")
    await expect(chart).to_be_visible()

    await tab.press("Back", "Open rooms")
    await tab.sees("2 players · between races")
    await tab.press(f"Watch room {room['code'][:3]}-{room['code'][3:]}")
    await tab.sees("=1+1 wins")


async def test_a_night_runs_from_its_settings_to_its_podium(server, connect, open_tab):
    await server.stock(*"111111")
    fox = await open_tab(server.http_url, device=PHONE)
    await fox.give_name("Fox")
    await fox.choose_race("Classic")
    await fox.press("Host a race")
    await fox.page.get_by_role("combobox", name="Difficulty").select_option("Easy")
    await fox.page.get_by_role("combobox", name="Rounds").select_option("3 rounds")
    await expect(fox.button("Start the night")).to_be_visible()
    code = fox.page.url[-6:]
    owl, elk = await connect(server, LONG_NAME), await connect(server, LONG_NAME)
    for rival in (owl, elk):
        await rival.do("join", code=code)

    await owl.do("say", text="<b>hello</b>")
    await fox.page.get_by_label("Message").fill("Olá")
    await fox.press("Send")
    assert (await owl.expect("said", name="Fox"))["text"] == "Olá"
    await fox.page.reload()
    log = fox.page.get_by_role("log").locator("p")
    await expect(log).to_have_text([f"{LONG_NAME} <b>hello</b>", "Fox Olá"])
    await fox.sees("Mute somebody")
    await fox.page.get_by_text("Mute somebody").click()
    await fox.page.get_by_role("checkbox", name=LONG_NAME, exact=True).check()
    await expect(log).to_have_text(["Fox Olá"])

    async def race_a_round(number):
        await owl.expect("room", phase="countdown", number=number)
        await server.advance(5)
        await expect(fox.cards).to_have_count(8)
        await fox.press("Menu", "Talk")
        await fox.sees("Olá")
        await fox.press("Back to the race")
        await resign(fox)
        await play_round(number, {owl: 2, elk: 1})

    await fox.press("Start the night")
    await race_a_round(1)
    await fox.sees("Round 2 begins in")
    await fox.page.get_by_label("Message").press_sequentially("quad 12?\n")
    await owl.expect("said", text="quad 12?")
    await fox.press("Hold")
    await fox.sees("Round 2 waits for you.")
    await wait_out_pause(server, code)
    await fox.press("Start now")
    await race_a_round(2)
    await fox.sees("After 2 rounds")
    await fox.press("End the night", "End it")
    await fox.sees(f"{LONG_NAME} wins the night")
    await expect(fox.page.locator("#podium bdi")).to_have_text(
        [LONG_NAME, f"{LONG_NAME} #2", "Fox"]
    )
    assert await fox.page.locator("td .name").evaluate_all(
        "(names) => names.every((name) => name.scrollWidth <= name.clientWidth)"
    )
    assert (await saved_rows(fox))[1:] == [
        ["1", LONG_NAME, "6", "3", "3"],
        ["2", f"{LONG_NAME} #2", "4", "2", "2"],
        ["3", "Fox", "2", "1", "1"],
    ]


async def test_a_close_finish_shows_its_gap_and_a_leaderboard_is_saved(server, connect, open_tab):
    await server.stock("1")
    owl, elk = await connect(server, "Owl"), await connect(server, "Elk")
    for player in (owl, elk):
        await player.do("daily")
        await player.expect("board")
        player.seq = 0
        await player.play(*LINE[:40])
        await player.do("resign")

    async def both():
        return (await owl.do("leaderboard"))["entries"][1:]

    await until(both)
    entries = (await owl.do("leaderboard"))["entries"]
    tab = await open_tab(f"{server.http_url}/#daily/miss-milligan", device=PHONE)
    await tab.sees("2 players")
    assert (await saved_rows(tab))[1:] == [
        [str(entry[field]) for field in ("place", "name", "score", "ms")] for entry in entries
    ]
    times = await tab.page.evaluate(
        """async (runs) => {
            const {timeCell} = await import("/static/widgets/rankings.js");
            const cells = runs.map(([score, ms], at) =>
                timeCell({score, ms}, {score: runs[at - 1]?.[0], ms: runs[at - 1]?.[1]}));
            return cells.map((cell) => cell.textContent ?? cell);
        }""",
        [[104, 61_900], [104, 62_012], [104, 63_012], [104, 63_012], [90, 63_013]],
    )
    assert times == ["1:01", "1:02+0.112 s", "1:03", "1:03", "1:03"]


async def test_only_what_the_server_has_is_offered(start_server, open_tab):
    server = await start_server(public_play=False, talk=False)
    await server.stock_sprints("1")
    fox = await open_tab(server.http_url)
    await expect(fox.page.locator("#quick")).to_be_hidden()
    await expect(fox.button("Open rooms")).to_be_hidden()
    await fox.give_name("Fox")
    await fox.press("Host a race")
    await fox.sees("Rated")
    for absent in ("#talk", "#choose-listed", "#attaching"):
        await expect(fox.page.locator(absent)).to_be_hidden()
