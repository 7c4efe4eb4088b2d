"""Clubs, leagues and cups on a small phone, and what the front page says awaits a player."""

import re

import pytest
from playwright.async_api import expect

from tests.support.clubs import DAY, club_of, play, start_contest
from tests.web.tab import SMALL_PHONE

IN_TOKYO = SMALL_PHONE | {"timezone_id": "Asia/Tokyo"}


@pytest.fixture
async def friends(server, connect):
    await server.stock(*"1" * 8)
    return [await connect(server, name) for name in ("Owl", "Elk")]


@pytest.fixture
async def club(friends):
    return await club_of(*friends)


@pytest.fixture
async def fox(server, friends, club, open_tab):
    """The third member, and an organiser beside Owl, on the club's page."""
    fox = await open_tab(f"{server.http_url}/#club={club['invite']}", device=SMALL_PHONE)
    await fox.give_name("Fox")
    await fox.press("Join the club")
    await fox.sees("An organiser starts them")
    members = (await friends[0].do("club", id=club["id"]))["members"]
    await friends[0].do("edit_club", club=club["id"], appoint=members[-1]["id"])
    await fox.page.reload()
    return fox


async def confirm(tab, button):
    await tab.press(button)
    await tab.page.locator("#question-yes").click()


async def gold(tab, name):
    """Wait until this is the front page's one gold button."""
    await tab.page.wait_for_function(
        """(name) => [...document.querySelectorAll("#home button")]
            .filter((b) => b.checkVisibility() && getComputedStyle(b).backgroundImage !== "none")
            .map((b) => b.firstChild.data.trim()).join() === name""",
        arg=name,
    )


async def test_five_presses_make_a_league_and_one_link_brings_a_newcomer_to_it(
    server, connect, open_tab
):
    await server.stock_sprints("1", "2")
    fox = await open_tab(server.http_url, device=IN_TOKYO, folded=True)
    await fox.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    await fox.give_name("Fox")
    await fox.press("Clubs and leagues")
    await fox.page.get_by_label("The club\u2019s name").fill("<b>Den</b>")
    await fox.press("Make the club", "Copy", "Start a league", "Start")
    await fox.sees("You have not played; 0 of 1 have")
    link, contest = await fox.page.evaluate("navigator.clipboard.readText()"), fox.page.url

    owl = await connect(server, "Owl")
    await owl.do("join_club", invite=link)
    league = await owl.do("contest", id=contest.rpartition("/")[2])
    assert (league["time_zone"], len(league["events"])) == ("Asia/Tokyo", 4)

    elk = await open_tab(contest, device=SMALL_PHONE)
    await elk.sees("This page cannot be shown")
    await elk.follow("Front page")
    await elk.page.get_by_label("Code or link").fill(f"Join us ({link}).")
    await elk.press("Join")
    await elk.give_name("Elk")
    await elk.press("Join the club")
    await expect(elk.page.get_by_role("heading", level=1)).to_have_text("<b>Den</b>")
    await expect(elk.button("Start a league")).to_be_hidden()
    await elk.press("Play", "Start", "Menu", "Resign", "Resign")
    await elk.sees("You are 1st of 1")
    await expect(elk.button("Rematch")).to_be_hidden()
    await elk.press("See the league")
    await expect(elk.page.locator(".points-chart figcaption")).to_contain_text("Elk")
    assert await elk.fits_its_width()


async def test_the_front_page_has_one_next_step(server, friends, club, open_tab):
    fox = await open_tab(server.http_url, device=SMALL_PHONE, folded=True)
    await gold(fox, "New to this? Learn by playing, in two minutes")
    await expect(fox.button("Host a race")).to_be_hidden()
    await fox.give_name("Fox")
    await fox.unfold("Host, join")
    await fox.choose_race("Classic")
    await fox.press("Practise alone")
    await fox.page.get_by_role("button", name="Deal,").click()
    await expect(fox.cards).to_have_count(16)
    await fox.press("Menu", "Resign", "Resign", "Leave")
    await fox.page.reload()
    await expect(fox.button("Host a race")).to_be_visible()

    await fox.page.goto(f"{server.http_url}/#club={club['invite']}")
    await fox.press("Join the club")
    await fox.follow("Front page")
    await fox.sees("It closes")
    await start_contest(friends[0], club, rounds=2, every=DAY)
    await fox.page.evaluate("dispatchEvent(new Event('focus'))")
    first = fox.page.locator("#agenda li").first
    await expect(first).to_contain_text(re.compile(r"Round 1 closes \w+day.*0 of 3 have"))
    await gold(fox, "Play")
    await expect(first.get_by_role("button")).to_be_in_viewport(ratio=1)

    await first.get_by_role("button").click()
    await fox.press("Start")
    await expect(fox.cards).to_have_count(8)
    await fox.page.go_back()
    await gold(fox, "Resume")
    await fox.press("Resume")
    await expect(fox.page.locator("#race")).to_be_visible()


async def test_an_organiser_runs_a_league_to_its_next_season(friends, fox):
    owl, _ = friends
    await fox.press("Start a league")
    await fox.unfold("More choices")
    await fox.choose_race("Classic")
    await fox.page.get_by_label("Count only").fill("5")
    await fox.press("Start")
    await fox.sees("More rounds cannot count than are played")
    await fox.page.get_by_label("Count only").fill("3")
    await fox.press("Start")
    await fox.sees("best 3 rounds count")
    contest = fox.page.url.rpartition("/")[2]
    (first, *_) = (await owl.do("contest", id=contest))["events"]
    await play(owl, first["id"], 1)
    await owl.expect("result")

    await fox.page.reload()
    await fox.unfold("Remind")
    await expect(fox.page.get_by_label("For your chat")).to_have_value(
        re.compile(f"Elk, Fox\n.*/#contest/{contest}$")
    )
    await fox.follow("Round 1")
    await fox.unfold("Extend")
    await fox.press("Extend")
    await fox.sees("closes later")
    extended = (await owl.do("event_table", event=first["id"]))["event"]
    assert extended["closes_at"] == first["closes_at"] + 1000 * DAY
    await confirm(fox, "Void")
    await expect(fox.page.locator("#clubs tr", has_text="Owl")).to_contain_text("void")
    await fox.press("Count it again")
    await expect(fox.page.locator("#clubs tr", has_text="Owl")).to_contain_text("1st")

    await fox.page.go_back()
    await confirm(fox, "End the league")
    await fox.sees("Final table")
    async with fox.page.expect_download() as saving:
        await fox.press("Save as CSV")
    saved = await (await saving.value).path()
    assert "Owl" in saved.read_text()
    await fox.press("Play another season")
    await fox.sees("season 2")
    await fox.follow("The club")
    await fox.sees("won by Owl")


async def test_a_cup_is_drawn_and_a_tie_keeps_its_secret(friends, fox):
    _, elk = friends
    await fox.press("Start a cup")
    await fox.unfold("More choices")
    await fox.choose_race("Classic")
    await fox.press("Start")
    await fox.sees("you play Elk")
    ties = fox.page.locator(".tie")
    await expect(ties).to_contain_text(["1Owl✓bye", "2Elk3Foxby ", "1Owlto be decided"])
    assert await fox.fits_its_width()
    (tie,) = (await elk.do("contest", id=fox.page.url.rpartition("/")[2]))["events"]
    await play(elk, tie["id"], 1)
    await elk.expect("result")

    await ties.nth(1).click()
    await expect(fox.page.locator("#clubs tr", has_text="Elk")).to_have_text("\u2013Elkplayed")
    await fox.press("Play", "Start", "Menu", "Resign", "Resign")
    await fox.sees("You are 2nd of 2")
    await fox.press("See the cup")
    await expect(ties.last).to_contain_text("1Owl2Elk")


async def test_an_organiser_looks_after_the_members_and_the_link(server, friends, club, fox):
    owl, elk = friends
    await fox.unfold("Members")
    member = fox.page.locator("#members li", has_text="Elk")
    for deed in ("Make organiser", "Make member", "Remove"):
        await member.get_by_role("button", name=deed).click()
        await fox.page.locator("#question-yes").click()
    await fox.sees("Members (2)")
    await confirm(fox, "Replace the link")
    await expect(fox.page.get_by_label("Whoever has")).not_to_have_value(re.compile(club["invite"]))
    assert await elk.refusal("club", id=club["id"]) == "forbidden"
    await fox.press("Rename the club")
    await fox.page.locator("#question-input").fill("W" * 48)
    await fox.press("Rename")
    await fox.sees("W" * 48)
    assert await fox.fits_its_width()

    await fox.unfold("Deadlines")
    calendar = fox.page.get_by_label("Your own secret link")
    old = await calendar.input_value()
    await confirm(fox, "Get a new link")
    await expect(calendar).not_to_have_value(old)
    assert "VCALENDAR" in await (await fox.page.request.get(await calendar.input_value())).text()

    await confirm(fox, "Leave the club")
    await fox.sees("A new club")
    assert len((await owl.do("club", id=club["id"]))["members"]) == 1
    await fox.page.goto(f"{server.http_url}/#club={club['invite']}")
    await fox.press("Join the club")
    await fox.sees("has been replaced")


async def test_a_club_has_its_own_daily_and_keeps_its_nights(server, connect, friends, fox):
    await server.stock_sprints("1", "2")
    for player in (friends[0], await connect(server, "Stranger")):
        await player.do("daily", format="sprint")
        await player.do("resign")
        await player.expect("result")
    await fox.press("Club\u2019s daily")
    names = expect(fox.page.locator("#board .name"))
    await names.to_have_text(["Owl"])
    await fox.page.get_by_label("Among").select_option("Everybody")
    await names.to_have_count(2)

    await fox.page.go_back()
    await fox.press("Host a night", "Start the night")
    await expect(fox.page.locator("#countdown")).to_be_visible()
    await server.advance(5)
    await expect(fox.cards.first).to_be_visible()
    await fox.press("Menu", "Resign", "Resign", "End the night", "End it", "Leave", "Your record")
    await fox.page.locator("#nights a").click()
    await fox.sees("Final table, after 1 round")
    await fox.follow("Front page")
    await fox.press("Clubs and leagues")
    await fox.follow("Tuesdays")
    await fox.sees("won by Fox")
