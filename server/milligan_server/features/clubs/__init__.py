"""Clubs, and their contests: leagues and cups that members play in their own time."""

from milligan_protocol import requests
from milligan_server.features.clubs import calendars
from milligan_server.features.clubs.backup import Backup, ClubLine, ContestLine, MembershipLine
from milligan_server.features.clubs.club_requests import ClubRequests
from milligan_server.features.clubs.contest_requests import ContestRequests
from milligan_server.features.clubs.members import Members
from milligan_server.features.clubs.playing import Playing
from milligan_server.features.clubs.referee import Referee
from milligan_server.features.clubs.stored import DISPENSABLE, Stored
from milligan_server.features.events import Agenda, Attempts
from milligan_server.features.nights import NightTables
from milligan_server.features.ratings import Ratings
from milligan_server.features.sheets import Sheets
from milligan_server.live.feature import Duty, Feature
from milligan_server.live.players import Players
from milligan_server.live.routing import command, repeatable
from milligan_server.store.clock import Clock
from milligan_server.store.lasting import Lasting

__all__ = ["Playing", "Referee", "Stored", "feature"]


def feature(
    referee: Referee,
    playing: Playing,
    players: Players,
    clock: Clock,
    *,
    attempts: Attempts,
    agenda: Agenda,
    sheets: Sheets,
    ratings: Ratings,
    nights: NightTables,
    time_zone: str,
    address: str,
) -> Feature:
    members, backup = Members(referee), Backup(referee)
    clubs = ClubRequests(referee.stored, members, players, nights, clock)
    contests = ContestRequests(referee, members, ratings, time_zone)
    calendar = calendars.Calendars(referee, members, address)
    attempts.finders["club"] = playing.find
    agenda.sources.append(contests.agenda)
    sheets.tables |= {"club": clubs.sheet, "contest": contests.sheet, "event": contests.event_sheet}
    return Feature(
        offers=["clubs"],
        routes=[
            command(requests.NewClub, clubs.found, cost=10, answer_again=clubs.found_again),
            repeatable(requests.JoinClub, clubs.join, cost=10),
            repeatable(requests.GetClub, clubs.show, cost=5),
            repeatable(requests.GetClubs, clubs.show_all, cost=3),
            command(requests.LeaveClub, clubs.leave, cost=10, answer_again=clubs.leave_again),
            command(requests.EditClub, clubs.edit, cost=10, answer_again=clubs.edit_again),
            command(
                requests.NewLeague, contests.new_league, cost=20, answer_again=contests.begin_again
            ),
            command(requests.NewCup, contests.new_cup, cost=20, answer_again=contests.begin_again),
            command(
                requests.NewSeason, contests.new_season, cost=20, answer_again=contests.begin_again
            ),
            repeatable(requests.GetContest, contests.show, cost=5),
            repeatable(requests.GetEventTable, contests.show_event, cost=5),
            repeatable(requests.EndContest, contests.end, cost=10),
            repeatable(requests.Void, contests.void, cost=10),
            command(requests.Extend, contests.extend, cost=10, answer_again=contests.extend_again),
            repeatable(requests.GetCalendar, calendar.link, cost=3),
        ],
        duties=[Duty(playing.sweep_contests, every=0.5)],
        files={calendars.FOLDER: calendar.file},
        on_race_finished=playing.take_result,
        on_ban=members.follow_ban,
        on_forget=members.forget,
        lasting=[
            Lasting(ClubLine, backup.export_clubs, backup.restore_club, ("club", "clubs")),
            Lasting(MembershipLine, backup.export_memberships, backup.restore_membership),
            Lasting(ContestLine, backup.export_contests, backup.restore_contest),
        ],
        dispensable=DISPENSABLE,
    )
