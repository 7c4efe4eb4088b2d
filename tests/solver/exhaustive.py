"""A plain search of every legal move, and endings small enough for it."""

from random import Random

from milligan_protocol.deals import deck_for
from milligan_protocol.vocabulary import Length
from milligan_seeds import practice_sprints
from milligan_server.engine import RULES, Game, Position, legal_transfers, position_after
from milligan_server.solver.novice import Novice


def reachable(variant, start, cap):
    """Every position in reach, column order aside, or None if there are more than `cap`."""
    seen, queue = {(start.reserve, *sorted(start.columns))}, [start]
    for position in queue:
        for move in legal_transfers(RULES[variant], position):
            after = position.after(move)
            if (layout := (after.reserve, *sorted(after.columns))) not in seen:
                seen.add(layout)
                queue.append(after)
        if len(queue) > cap:
            return None
    return queue


def shuffled_ending(rng, cards_left):
    """The last cards of a game in any order, on few columns or on all."""
    heights, cards = [13] * 8, []
    foundations = rng.sample(range(8), rng.randint(2, 8))
    while len(cards) < min(cards_left, 13 * len(foundations)):
        if heights[foundation := rng.choice(foundations)]:
            heights[foundation] -= 1
            cards.append(foundation // 2 * 13 + heights[foundation])
    rng.shuffle(cards)
    width = rng.choice([2, 3, 8, 8])
    columns = [bytes(cards[column::width]) if column < width else b"" for column in range(8)]
    return Position((*columns, b""), bytes(heights), 0)


def started(sprint):
    rules, deck = RULES[sprint.variant], deck_for(sprint.seed)
    return Game(rules, deck, position=position_after(rules, deck, " ".join(sprint.opening)))


def novice_losses(variant, tries):
    """Each practice sprint that a novice failed to clear, with its turns."""
    for length in Length:
        for sprint in practice_sprints(variant, length):
            for number in range(tries if sprint.grade != "easy" else 0):
                game = started(sprint)
                turns = Novice(game, Random(number)).play()
                if not game.won:
                    yield sprint, turns


def positions_of(sprint, turns):
    game = started(sprint)
    positions = [game.position]
    for turn in turns:
        game.replay(turn)
        positions.append(game.position)
    return positions
