/** Turns taps, drops and picks into moves, using only the shorthands and what the server lists. */

import { recall } from "../memory.js";
import { cardsOf, countFrom, foresee, movesFrom, RANKS, writeTransfer } from "../net/moves.js";
import { SAFE } from "../net/run.js";
import { isDoubleTap } from "../widgets/double-tap.js";
import { cardName, pileName, plural } from "../words.js";

/** @import {CardAt, Input, Transfer} from "../net/moves.js" */
/** @import {Run, Setback} from "../net/run.js" */
/** @import {Table} from "./table.js" */

/** Presses of the stock that are closer together than this are one press. */
const DEAL_PAUSE_MS = 400;
const LONG_AGO = Number.NEGATIVE_INFINITY; // Not 0: an event's time counts from the page's load.
/** @type {Record<string, string>} */
const OBSTACLES = {
  moved: "had already moved",
  nowhere: "has nowhere to go",
};
/** @type {Record<string, string>} */
const ACTIONS = { d: "deal", u: "undo", z: "restart", [SAFE]: "safe cards" };

export const autoPlays = () => recall().auto ?? true;

/** @param {Input} input */
export function inputName({ move, card }) {
  if (card) return cardName(card.name);
  return ACTIONS[move] ?? `${move[0]} to ${move[1] === "*" ? "its best place" : move[1]}`;
}

/** @param {Setback} setback */
export function setbackNote({ cause, input, message, dropped }) {
  const were = dropped === 1 ? "was" : "were";
  if (!input) return `The game had moved on, so ${plural(dropped, "move")} ${were} not played.`;
  const rest = dropped ? ` The ${plural(dropped, "move")} after it ${were} taken back.` : "";
  return (message ?? `The ${inputName(input)} ${OBSTACLES[cause]}.`) + rest;
}

export class Hand {
  /** The source that is picked; with no `count`, the longest run that fits. It has a `card` if
   * it was picked by touching one.
   * @type {{source: string, count?: number, card?: CardAt} | null} */
  picked = null;
  /** Whether I have made a move myself in this run. */
  hasPlayed = false;

  /** The run for which auto-play has had its first turn. @type {Run | null} */
  #begun = null;
  /** @type {{move: Transfer, seq: number} | null} */
  #hint = null;
  /** When the stock was last pressed, unless another move came after. @type {number | null} */
  #dealPressedAt = LONG_AGO;
  #currentRun;
  #table;

  /** @param {() => Run | null} currentRun @param {Table} table
   * @param {(text: string) => void} say */
  constructor(currentRun, table, say) {
    this.#currentRun = currentRun;
    this.#table = table;
    this.say = say;
  }

  /** My run, while I may move in it. */
  get run() {
    return this.#currentRun();
  }

  /** The board on the table, unless moves in flight make its legal moves unknown. */
  get #settled() {
    return this.run?.queue.length === 0 ? this.run.board : null;
  }

  /** The legal moves from a pile, as far as they are known. @param {string} source */
  movesFrom(source) {
    return this.#settled ? movesFrom(this.#settled, source) : [];
  }

  /** Bring the highlights up to date with the board. */
  refresh() {
    const { run } = this;
    if (!run) {
      this.picked = this.#hint = null;
      this.#dealPressedAt = LONG_AGO;
    }
    if (run && run !== this.#begun) {
      this.#begun = run;
      this.hasPlayed = run.board.seq + run.queue.length > 0;
      if (!this.hasPlayed && autoPlays() && run.board.safe) this.playSafe();
    }
    if (this.#hint?.seq !== run?.board.seq) this.#hint = null;
    if (run && this.picked?.card) {
      this.picked.count = countFrom(run.shown, { ...this.picked, move: this.picked.source });
      if (!this.picked.count) this.picked = null;
    }
    this.#table.markWaiting(run?.unseen ?? []);
    if (this.picked) {
      const { source, count } = this.picked;
      const moves = this.movesFrom(source).filter((move) => !count || move.count === count);
      const targets = moves.map(({ target }) => target);
      this.#table.highlight({ source, count: this.#pickedCount() }, targets);
    } else {
      this.#table.highlight(this.#hint?.move ?? null, this.#hint ? [this.#hint.move.target] : []);
    }
  }

  /** Pick up a card that was touched, with those on it.
   * @param {string} source @param {number} count */
  lift(source, count) {
    this.picked = { source, count, card: this.#cardAt(source, count) };
    this.refresh();
  }

  cancel() {
    this.picked = this.#dealPressedAt = null;
    this.say("");
    this.refresh();
  }

  /** A pile named by key: first the source, then the target; twice for its best place.
   * @param {string} pile @param {number} [count] */
  choose(pile, count) {
    if (!this.picked) {
      if (pile === "f") return this.say("Pick a column first, then the foundation.");
      if (this.#settled && !cardsOf(this.#settled, pile).length) {
        return this.say(`There is nothing in ${pileName(pile)}.`);
      }
      this.picked = { source: pile, count };
      return this.#describePick();
    }
    const { source, count: chosen, card } = this.picked;
    if (pile === source) return chosen ? this.tap(source, chosen) : this.#play(`${source}*`);
    const move = chosen && writeTransfer({ source, target: pile, count: chosen });
    this.#play(move || `${source}${pile}*`, card);
  }

  /** Take more or fewer cards of the picked pile. @param {number} change */
  resize(change) {
    if (!this.picked) return;
    const { source } = this.picked;
    const most = this.run?.unseen.length ? RANKS.length : this.#table.pile(source).cards.length;
    this.picked = { source, count: Math.max(1, Math.min(this.#pickedCount() + change, most)) };
    this.#describePick();
  }

  /** Send a card, with those on top of it, to its best place.
   * @param {string} source @param {number} count */
  tap(source, count) {
    const [board, hinted] = [this.#settled, this.#hint?.move];
    const input = { move: `${source}*`, card: this.#cardAt(source, count) };
    const isLit = hinted?.source === source && hinted.count >= count;
    if (isLit && (hinted.count === count || hinted.target !== "r")) return this.put(hinted);
    const choices = this.movesFrom(source).filter((move) => move.count >= count);
    if (!board || !choices.length || foresee(board, input))
      return this.#play(input.move, input.card);
    // The card can move only with some under it, so they are picked up and the player decides.
    this.lift(source, Math.min(...choices.map((choice) => choice.count)));
    this.#describePick();
  }

  /** An exact move of cards that are on the table. @param {Transfer} transfer */
  put(transfer) {
    this.#play(writeTransfer(transfer), this.#cardAt(transfer.source, transfer.count));
  }

  /** A deal cannot be undone, so a press does not deal with cards in hand, right after another,
   * or while the last row is on its way. Only a typist who has moved since may deal ahead.
   * @param {UIEvent} press */
  deal({ timeStamp, detail: clicks }) {
    const last = this.#dealPressedAt;
    const soon = last !== null && (clicks > 1 || timeStamp - last < DEAL_PAUSE_MS);
    const hasty = soon || isDoubleTap();
    const mustWait = last !== null || clicks > 0 || this.run?.stalled;
    if (this.picked) this.cancel();
    else if (hasty) this.say("One row at a time: pause a moment before dealing again.");
    else if (mustWait && this.run?.queue.some(({ move }) => move === "d")) {
      this.say("One row at a time: the last has not arrived yet.");
    } else this.#play("d");
    this.#dealPressedAt = timeStamp;
  }

  undo() {
    this.#play("u");
  }

  restart() {
    this.#play("z");
  }

  /** Start auto-play without a move of my own: at the start, or when it is switched on. */
  playSafe() {
    this.run?.play({ move: SAFE, auto: true });
  }

  /** Light up a move until the board changes. A tap on its card plays it. @param {Transfer} move */
  suggest(move) {
    this.#hint = this.#settled && { move, seq: this.#settled.seq };
    this.picked = null;
    this.refresh();
  }

  /** @param {Setback} setback */
  explain(setback) {
    const { input } = setback;
    this.say(setbackNote(setback));
    if (!input || !this.run || !/^[1-8r]/.test(input.move)) return;
    const count = input.card ? countFrom(this.run.shown, input) : 1;
    if (count) this.#table.shake(input.move[0], count);
  }

  /** @param {string} move @param {CardAt} [card] */
  #play(move, card) {
    this.picked = this.#hint = this.#dealPressedAt = null;
    this.hasPlayed = true;
    this.say("");
    this.run?.play({ move, card, auto: autoPlays() });
  }

  /** @param {string} source @param {number} count */
  #cardAt(source, count) {
    const cards = this.run ? cardsOf(this.run.shown, source) : [];
    const name = cards[cards.length - count];
    return name ? { name, depth: cards.length - count } : undefined;
  }

  #pickedCount() {
    if (!this.picked) return 0;
    const counts = this.movesFrom(this.picked.source).map(({ count }) => count);
    return this.picked.count ?? Math.max(1, ...counts);
  }

  #describePick() {
    if (!this.picked) return;
    const count = this.#pickedCount();
    const card = this.#cardAt(this.picked.source, count);
    const what = card ? `the ${cardName(card.name)}` : pileName(this.picked.source);
    const more = count > 1 ? ` and ${count - 1} more` : "";
    this.say(`Picked ${what}${more}. Where to?`);
    this.refresh();
  }
}
