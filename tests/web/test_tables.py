"""The leaderboards, and past dailies."""

from datetime import UTC, date, datetime

from playwright.async_api import expect

from milligan_protocol.vocabulary import Variant
from milligan_server.room.formats import Course
from milligan_server.room.model import Profile
from tests.web.tab import PHONE, play

# In one week but in two months.
MARCH_31, APRIL_1 = date(2026, 3, 31), date(2026, 4, 1)


async def enter(server, day, number):
    """Give a player half an hour's run, with as many cards as their number."""
    player = f"{number:024x}"
    profile = Profile(player=player, name=f"Player {number}")
    await server.store.profiles.change(player, lambda _: profile)
    await server.tables.enter(
        Course(Variant.MISS_MILLIGAN), day, player, race="0" * 34, score=number, ms=1_800_000
    )


async def test_the_table_turns_its_pages_and_adds_up_a_week_and_a_month(server, open_tab):
    await server.travel_to(datetime(2026, 4, 1, 12, tzinfo=UTC))
    await enter(server, MARCH_31, 11)
    for number in range(1, 13):
        await enter(server, APRIL_1, number)
    fox = await open_tab(f"{server.http_url}/#daily/miss-milligan", device=PHONE)
    rows = fox.page.locator("#board-rows tr")
    names, leader = rows.locator(".name"), rows.first.locator("td")
    await expect(names).to_have_text([f"Player {number}" for number in range(12, 2, -1)])

    await fox.press("Next")
    await expect(names).to_have_text(["Player 2", "Player 1"])
    await fox.sees("11\u201312 of 12")
    await expect(fox.button("Next")).to_be_disabled()
    await expect(fox.button("Previous")).to_be_focused()
    await fox.press("Previous")
    await expect(rows).to_have_count(10)

    await fox.press("Next")
    await fox.page.get_by_label("Period").select_option("Week")
    await expect(leader).to_have_text(["1st", "Player 11", "22", "1:00:00"])
    await fox.page.get_by_label("Period").select_option("Month")
    await expect(leader).to_have_text(["1st", "Player 12", "12", "30:00"])
    await fox.page.get_by_label("Date").fill(str(MARCH_31))
    await expect(names).to_have_text(["Player 11"])
    await expect(fox.button("Next")).to_be_hidden()


async def test_a_past_daily_can_be_practised_but_not_todays(server, owl, open_tab):
    await server.stock("2")
    room = await owl.daily()
    opening = await play(owl, ["8f"])  # The ace that auto-play sends up at the start.
    await owl.resign()
    await owl.wait_for_result()
    fox = await open_tab(f"{server.http_url}/#daily/miss-milligan")
    await fox.sees("1 player")
    await expect(fox.button("Practise this deal")).to_be_hidden()

    await server.advance(2 * 24 * 3600)
    await fox.page.reload()
    await fox.sees("no results")
    await fox.page.get_by_label("Date").fill(room.date)
    await fox.press("Practise this deal")
    await fox.page.get_by_role("dialog").get_by_label("Your name").fill("Fox")
    await fox.press("Play")

    await fox.shows(opening)
    await expect(fox.button("Hint")).to_be_visible()


async def test_the_dailys_game_outlasts_a_refresh_and_a_future_date_freezes_nothing(
    server, open_tab
):
    await server.travel_to(datetime(2026, 4, 1, 12, tzinfo=UTC))
    await enter(server, APRIL_1, 1)
    fox = await open_tab(f"{server.http_url}/#daily).")
    await fox.choose_race("Classic")
    rows, game = fox.page.locator("#board-rows tr"), fox.page.locator("#daily-variant")
    await expect(rows).to_be_visible()

    await fox.page.get_by_label("Date").fill("2026-04-02")
    await fox.sees("That day has not come yet")
    await expect(rows).to_be_hidden()
    await fox.page.get_by_label("Date").fill(str(APRIL_1))
    await expect(rows).to_be_visible()

    await game.select_option("Millie")
    await fox.page.reload()
    await fox.sees("no results")
    await expect(game).to_have_value("millie")


async def test_a_dailys_result_links_to_its_game_and_says_when_the_replay_opens(server, open_tab):
    await server.travel_to(datetime(2026, 4, 1, 12, tzinfo=UTC))
    await server.stock("2", variant="millie")
    fox = await open_tab(f"{server.http_url}/#daily/millie", device=PHONE | {"timezone_id": "UTC"})
    await fox.press("Play today\u2019s deal", "Start")
    await fox.page.get_by_role("dialog").get_by_label("Your name").fill("Fox")
    await fox.press("Play", "Menu", "Resign", "Resign")

    await fox.sees("open Apr 2, 2026, 12:30")
    shared = await fox.page.get_by_label("To paste into a chat").input_value()
    assert shared.endswith(f"\n{server.http_url}/#daily/millie")
    for width in (390, 320):
        await fox.page.set_viewport_size({"width": width, "height": 568})
        await fox.page.wait_for_function(
            "(box) => box.scrollHeight <= box.clientHeight",
            arg=await fox.page.locator("#share-text").element_handle(),
        )


async def test_a_daily_left_open_follows_midnight_and_resume_starts_nothing_unasked(
    server, open_tab
):
    await server.travel_to(datetime(2026, 4, 1, 12, tzinfo=UTC))
    await server.stock("1", "2", "3")
    fox = await open_tab(server.http_url)
    await fox.give_name("Fox")
    await fox.press("Daily challenge and leaderboards")
    await fox.choose_race("Classic")
    await fox.sees("Apr 1, 2026")

    await server.advance(24 * 3600)
    await fox.page.evaluate("() => dispatchEvent(new Event('online'))")  # Sets the page's clock.
    await expect(fox.page.locator("#daily-date")).to_have_text("Apr 2, 2026")
    await expect(fox.page.get_by_label("Date")).to_have_value("2026-04-02")

    await fox.press("Play today\u2019s deal", "Start")
    await expect(fox.cards).to_have_count(8)
    await fox.page.go_back()
    await expect(fox.button("Resume")).to_be_visible()
    await server.advance(24 * 3600)
    await fox.page.locator("#daily-play").click()
    await fox.sees("Start the daily?")
