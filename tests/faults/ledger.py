"""What a racer meant to play and was told, to be held against what the server stored."""

from collections import Counter
from dataclasses import dataclass, field

from milligan_protocol import messages
from milligan_protocol.notation import parse_move
from milligan_protocol.vocabulary import Phase
from milligan_server.room.deals import game_of


@dataclass(frozen=True)
class Step:
    move: str
    auto: bool
    played: str
    foundation: int


class Plan:
    """A run worked out ahead on a game of our own: the given line, or else random legal moves.

    A racer who does not know the deal has no move to make.
    """

    def __init__(self, deal, rng, line=None):
        self.steps = []
        self.line = line if deal else []
        self._game = deal and game_of(deal)
        self._rng = rng
        self._undoable = 0

    def after(self, seq, count):
        """Up to `count` steps that follow move `seq`; none once there is nothing left to play."""
        while len(self.steps) < seq + count and (move := self._choose()):
            auto = self.line is None and self._rng.random() < 0.3
            played = " ".join(self._game.play(parse_move(move), auto=auto).moves)
            self._undoable = {"d": 0, "u": self._undoable - 1}.get(move, self._undoable + 1)
            self.steps.append(Step(move, auto, played, self._game.position.foundation_count))
        return self.steps[seq : seq + count]

    def _choose(self):
        if self.line is not None:
            return self.line[len(self.steps)] if len(self.steps) < len(self.line) else None
        moves = self._game.legal_moves() + ["u"] * bool(self._undoable)
        # The last rows are dealt only when forced: after them, a game can have no move at all.
        if 0 < self._game.position.rows_left <= 4 and len(moves) > 1:
            moves.remove("d")
        return self._rng.choice(moves) if moves else None


@dataclass
class Run:
    plan: Plan = field(default_factory=lambda: Plan(None, None))
    sent: int = 0
    """The highest move number sent."""
    acks: set = field(default_factory=set)
    """Every `(seq, played)` that any `ack` has claimed."""
    acknowledged: int = 0
    rewound: str = ""
    """What the server has shown, if anything, that takes back a move or the start."""
    begun: bool = False

    def note_shown(self, event):
        match event:
            case messages.Room(phase=Phase.LOBBY) if self.begun:
                self.rewound = "the lobby after the start"
            case messages.Room():
                self.begun |= event.phase != Phase.LOBBY
            case messages.Board() if event.seq < self.acknowledged:
                self.rewound = f"board {event.seq} after ack {self.acknowledged}"


@dataclass
class Count:
    """Of things that must each be counted once."""

    due: int = 0
    missed: int = 0
    doubled: int = 0

    def compare(self, due, counted):
        """Both are `Counter`s."""
        self.due += due.total()
        self.missed += (due - counted).total()
        self.doubled += (counted - due).total()


@dataclass
class Verdict:
    races: int = 0
    acknowledged: int = 0
    lost: int = 0
    doubled: int = 0
    results: Count = field(default_factory=Count)
    ratings: Count = field(default_factory=Count)
    faults: Counter = field(default_factory=Counter)
    seen: Counter = field(default_factory=Counter)
    """How many races and tables of each kind the verdict covers."""
    problems: list = field(default_factory=list)

    @property
    def clean(self):
        miscounted = any(count.missed or count.doubled for count in (self.results, self.ratings))
        return not (self.lost or self.doubled or miscounted or self.problems)

    def count_as_lost(self, run):
        self.acknowledged += len(run.acks)
        self.lost += len(run.acks)

    def judge(self, name, run, stored, *, first_score=0):
        """Count one run, given its entry in the race file."""
        turns = [played for _, played in stored.moves]
        sent = run.plan.steps[: run.sent]
        planned = [step.played for step in sent]
        lost = run.acks - set(enumerate(turns, start=1))
        self.acknowledged += len(run.acks)
        self.lost += len(lost)
        self.doubled += (Counter(turns) - Counter(planned)).total()
        if run.rewound and not lost:
            self.problems.append(f"{name} was shown {run.rewound}.")
        if turns != planned[: len(turns)]:
            self.problems.append(f"The moves stored for {name} are not those sent, in order.")
        if stored.score != max([first_score, *(step.foundation for step in sent[: len(turns)])]):
            self.problems.append(f"The score of {name} is not what the moves reach.")
