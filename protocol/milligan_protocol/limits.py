"""The limits that every server enforces and every client may rely on."""

from typing import Final

CLIENT_FRAME_BYTES: Final = 4 * 1024
RACE_FILE_BYTES: Final = 64 * 1024 * 1024

NAME_LENGTH: Final = 24
SEED_LENGTH: Final = 64
ONCE_LENGTH: Final = 64
ONCE_SECONDS: Final = 600

SEATS: Final = 64
WATCHERS: Final = 256
BOTS: Final = 8

MIN_TIME_LIMIT: Final = 5
MAX_TIME_LIMIT: Final = 7200
MAX_COUNTDOWN: Final = 60

MOVES_IN_RUN: Final = 5000
LEADERBOARD_PAGE: Final = 200
SHEET_ROWS: Final = 100_000

MAX_ROUNDS: Final = 20
MIN_PAUSE: Final = 3
MAX_PAUSE: Final = 600
SAID_LENGTH: Final = 200
SAID_KEPT: Final = 50
QR_LENGTH: Final = 200
LINK_SECONDS: Final = 600

TITLE_LENGTH: Final = 48
CLUB_MEMBERS: Final = 300
CLUBS_FOR_A_PLAYER: Final = 30
CONTESTS_IN_A_CLUB: Final = 1000
RUNNING_CONTESTS: Final = 20
LEAGUE_ROUNDS: Final = 100
MIN_WINDOW: Final = 5
MAX_WINDOW: Final = 366 * 86_400
CHALLENGE_ENTRIES: Final = 1000
