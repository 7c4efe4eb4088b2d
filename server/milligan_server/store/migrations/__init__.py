"""Bringing stored data up to this release's format.

To change what is stored: raise `keys.DATA_FORMAT`, and append steps that lead there to `STEPS`. A
step reads and writes the old and new forms by itself, so that later changes to the code cannot
change it. Each of its writes must hold only if the old form is still there. Then it is safe to
repeat, to kill half way, and to run on two processes at once.

The lines of an old backup are upgraded as they are read, by `old_backups`, and the steps are then
run on what was restored.
"""

from typing import Final

from milligan_server.store.migrations.running import Migration, Step
from milligan_server.store.migrations.to_2 import profiles, records, rooms, tables

__all__ = ["STEPS", "Migration", "Step"]

STEPS: Final = (
    Step(2, "Giving each player one profile", profiles.gather),
    Step(2, "Taking names and bans out of the tables", tables.slim),
    Step(2, "Rewriting rooms", rooms.rewrite),
    Step(2, "Completing players' records", records.complete),
)
