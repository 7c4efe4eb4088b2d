"""From keys and clicks to moves.

A move leaves as soon as its second key is down, as a shorthand, so typing never waits for the
board to catch up. Two kinds depend on a board that unanswered moves may still change: "so many
fewer than the longest run", and "these cards to their best place". Guessing could move the wrong
cards, so such a move, and those behind it, wait for the answer.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from milligan_client import Client, MilliganError, boards
from milligan_client.ui.cards import name, run_length
from milligan_client.ui.tableau import Spot
from milligan_protocol.notation import (
    FOUNDATION,
    RESERVE,
    Action,
    Shorthand,
    Transfer,
    parse_move,
)

_REPEAT_DELAY: Final = 0.7
"""The longest that a held key usually waits before it starts to repeat."""
_REPEAT_GAP: Final = 0.2
_DOUBLE_CLICK: Final = 0.4
_REACTION: Final = 0.3
"""A key that comes sooner than this after a refusal was typed without having seen it."""


@dataclass
class Pick:
    source: int
    steps: int = 0
    """0 is the longest run. Above 0 it is a count of cards; below, so many fewer."""
    by_mouse: bool = False
    at: float = 0
    height: int | None = None
    """The pile's, when picked, unless the player's own moves were about to change it."""
    may_be_held: bool = False
    """Its key made the last move, and came again after about the delay of a repeat."""


class Hand:
    """Methods that take `now` return a sentence when they did not do what was asked."""

    def __init__(self, client: Client, refuse: Callable[[str], None], *, auto: bool) -> None:
        self.auto = auto
        self.pick: Pick | None = None
        self._client, self._refuse = client, refuse
        self._auto_is_due = client.board is None or client.board.seq == 0
        self._auto_moves = 0
        self._waiting: deque[Action | tuple[Pick, int]] = deque()
        self._dealt_at = self._deal_key_at = self._refused_at = self._ignoring_since = -1e9
        self._last_target = (-1, 0.0)
        self._echo = (-1, 0.0, 0.0)
        """A pile, and from when and for how long a press on it is only the last one repeated."""

    @property
    def picked(self) -> Spot | None:
        return Spot(self.pick.source, self._count(self.pick)) if self.pick else None

    @property
    def unanswered(self) -> int:
        return len(self._client.pending) + len(self._waiting)

    @property
    def at_start(self) -> bool:
        """Whether the player has yet to make a move of their own."""
        board = self._client.board
        return board is None or board.seq + self.unanswered <= self._auto_moves

    def targets(self) -> set[int]:
        """Where the server says that the picked pile can go."""
        return {move.target for move in self._options()}

    def has_choice_of_count(self) -> bool:
        """Whether some target would take more than one length of the picked run."""
        return len(self._options()) > len(self.targets())

    def press(self, pile: int, now: float, *, clicked_depth: int | None = None) -> str | None:
        """Pick a source or, with one picked, move it here."""
        if self._still_typing(now) or self._is_echo(pile, now):
            return None
        self._dealt_at = self._deal_key_at = -1e9
        pick, clicked = self.pick, clicked_depth is not None
        longest = 0 if pile == FOUNDATION else run_length(self._pile(pile))
        steps = clicked_depth if clicked_depth and clicked_depth <= longest else 0
        target, moved_at = self._last_target
        if pick and pick.may_be_held and pick.source == pile and now - pick.at < _REPEAT_GAP / 2:
            self.pick, self._echo = None, (pile, now, _REPEAT_GAP)
        elif pick and not (
            pick.source == pile and clicked and pick.by_mouse and steps != pick.steps
        ):
            self.pick, self._last_target = None, (pile, now)
            if clicked:
                self._echo = (pile, now, _DOUBLE_CLICK)
            elif pick.source == pile and now - pick.at > _REPEAT_GAP:  # As when a key is held.
                self._echo = (pile, now, _REPEAT_GAP / 2)
            self._play((pick, pile))
        elif pile == FOUNDATION:
            return "Pick a column first, then press f to send its last card up."
        elif longest or not clicked:
            again = pile == target and _REPEAT_GAP / 2 < now - moved_at < _REPEAT_DELAY
            height = len(self._pile(pile)) if self._is_settled(pile) and not self._waiting else None
            self.pick = Pick(pile, steps, clicked, now, height, again and not clicked)
        return None

    def adjust(self, steps: int) -> None:
        if self.pick:
            self.pick.steps += steps
            self.pick.by_mouse = False

    def deal(self, now: float) -> str | None:
        # A deal cannot be undone, so it is ignored just after any refusal.
        if now - self._refused_at < _REACTION:
            self._ignoring_since = now
        if self._still_typing(now):
            return None
        held = now - self._deal_key_at < _REPEAT_GAP or now - self._dealt_at < _REPEAT_DELAY
        self._deal_key_at = now
        if self.pick:
            self.pick, self._dealt_at = None, now
            return "Pick cancelled; nothing was dealt."
        if held:
            return "One row at a time: pause a moment before dealing again."
        self._dealt_at = now
        self._play(Action.DEAL)
        return None

    def go_back(self, how: Action, now: float) -> None:
        if not self._still_typing(now):
            self.pick = None
            self._play(how)

    def play_hint(self, move: str) -> None:
        self._auto_is_due = False
        self._client.move(move, auto=self.auto)

    def switch_auto(self) -> None:
        self.auto = self._auto_is_due = not self.auto
        self.release()

    def refused(self, moves_behind: int, now: float) -> int:
        """Give up all that was typed after a refused move. Returns how many moves that was."""
        dropped = moves_behind + len(self._waiting)
        self._refused_at = now
        if dropped or self.pick:
            self._ignoring_since = now
        self._waiting.clear()
        self.pick = None
        return dropped

    def release(self) -> None:
        """Send whatever no longer has to wait."""
        if not self._client.playing:
            self._waiting.clear()
            self.pick = None
        try:
            while self._waiting and (move := self._notation(self._waiting[0])):
                self._waiting.popleft()
                self._client.move(move, auto=self.auto)
        except MilliganError as error:
            self._waiting.popleft()
            self._refuse(str(error))
        # The server plays safe cards only after a move, so the first of them is sent as one.
        board = self._client.board
        if self._auto_is_due and board and self._client.playing and not self.unanswered:
            self._auto_is_due = False
            if self.auto and board.safe:
                self._auto_moves += 1
                self._client.move(board.safe, auto=True)

    def is_ignoring(self, now: float) -> bool:
        return now - self._ignoring_since < _REACTION

    def _options(self) -> list[Transfer]:
        return self._legal_from(self.pick.source) if self.pick and not self.unanswered else []

    def _legal_from(self, source: int) -> list[Transfer]:
        """The server lists them best first."""
        moves = map(parse_move, (self._client.board and self._client.board.legal) or ())
        return [move for move in moves if isinstance(move, Transfer) and move.source == source]

    def _is_echo(self, pile: int, now: float) -> bool:
        """The tail of a double click, or of a held key, must not begin another move."""
        echoing, since, seconds = self._echo
        is_echo = pile == echoing and now - since < seconds
        self._echo = (pile if is_echo else -1, now, seconds)
        return is_echo

    def _still_typing(self, now: float) -> bool:
        # Keys typed on after a refused move assumed that it was played.
        if ignoring := self.is_ignoring(now):
            self._ignoring_since = max(now, self._ignoring_since)
        return ignoring

    def _play(self, move: Action | tuple[Pick, int]) -> None:
        self._auto_is_due = move is Action.RESTART
        self._waiting.append(move)
        self.release()

    def _notation(self, move: Action | tuple[Pick, int]) -> str | None:
        if isinstance(move, Action):
            return move.value
        pick, target = move
        if target == pick.source:
            return self._to_best_place(pick)
        if target == FOUNDATION:
            return str(Transfer(pick.source, target))
        # Only one count can fit a column that has cards.
        one_count = target != RESERVE and self._pile(target) and self._is_settled(target)
        if not pick.steps or one_count or (pick.by_mouse and self._fits_otherwise(pick, target)):
            return str(Shorthand(pick.source, target))
        if self._is_settled(pick.source):
            return str(Transfer(pick.source, target, max(self._count(pick), 1)))
        return str(Transfer(pick.source, target, pick.steps)) if pick.steps > 0 else None

    def _to_best_place(self, pick: Pick) -> str | None:
        """Only cards that were picked, and never those under them."""
        if self._client.pending and (pick.steps or (self.auto and pick.height)):
            return None
        if pick.height not in (None, len(self._pile(pick.source))):
            raise MilliganError("Auto-play took the card that you had picked, so nothing moved.")
        if not pick.steps:
            return str(Shorthand(pick.source))
        count = self._count(pick)
        for move in self._legal_from(pick.source):
            if move.count == count:
                return str(move)
        card = name(self._pile(pick.source)[-count]) if count else "That"
        raise MilliganError(f"{card} has no place of its own to go to.")

    def _fits_otherwise(self, pick: Pick, target: int) -> bool:
        """Whether a click on some card of a run should be taken as meaning the run."""
        board = self._client.board
        if board is None or self._client.pending:
            return target != RESERVE and bool(self._pile(target))
        return str(Transfer(pick.source, target, pick.steps)) not in (board.legal or ())

    def _is_settled(self, pile: int) -> bool:
        moves = (parse_move(text) for text in self._client.pending)
        return not any(
            isinstance(move, Action) or move.target in (None, pile) or move.source == pile
            for move in moves
        )

    def _count(self, pick: Pick) -> int:
        longest = run_length(self._pile(pick.source))
        return longest and (pick.steps - 1) % longest + 1

    def _pile(self, number: int) -> list[str]:
        board = self._client.board
        return boards.pile(board, number) if board else []
