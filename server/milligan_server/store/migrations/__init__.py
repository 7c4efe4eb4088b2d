"""Bringing stored data up to this release's format.

To change what is stored: raise `keys.DATA_FORMAT`, and append steps that lead there to `STEPS`. A
step reads and writes the old and new forms by itself, so that later changes to the code cannot
change it. Each of its writes must hold only if the old form is still there. Then it is safe to
repeat, to kill half way, and to run on two processes at once.
"""

from typing import Final

from milligan_server.store.migrations.running import Migration, Step

__all__ = ["STEPS", "Migration", "Step"]

STEPS: Final[tuple[Step, ...]] = ()
