/** Turns taps, drops and picks into moves, using only the shorthands and the `legal` list. */

import { recall } from "../memory.js";
import { cardsOf, RANKS, readTransfer, writeTransfer } from "../net/moves.js";
import { cardName, pileName } from "../words.js";

/** @import {Transfer} from "../net/moves.js" */
/** @import {Session} from "../net/session.js" */
/** @import {Table} from "./table.js" */

export class Hand {
  /** The source that is picked; with no `count`, the longest run that fits.
   * @type {{source: string, count?: number} | null} */
  picked = null;

  /** @type {{move: Transfer, seq: number} | null} */
  #hint = null;
  /** A tap that waits for the legal moves to be known. @type {HTMLElement | undefined} */
  #waitingTap;
  #session;
  #table;
  #say;

  /** @param {Session} session @param {Table} table @param {(text: string) => void} say */
  constructor(session, table, say) {
    this.#session = session;
    this.#table = table;
    this.#say = say;
  }

  /** My run, while I may move in it. */
  get run() {
    return this.#session.racing ? this.#session.run : null;
  }

  /** The legal moves from a pile, as far as they are known. @param {string} source */
  movesFrom(source) {
    return this.run?.legal?.filter((move) => move.source === source) ?? [];
  }

  /** Bring the highlights up to date with the board. */
  refresh() {
    if (!this.run) {
      this.picked = this.#hint = null;
      this.#waitingTap = undefined;
    }
    if (this.#hint?.seq !== this.run?.board.seq) this.#hint = null;
    if (this.#waitingTap && this.run?.legal) {
      const at = this.#table.locate(this.#waitingTap);
      this.#waitingTap = undefined;
      if (at && at.pile !== "f") this.tap(at.pile, at.count);
    }
    if (this.picked) {
      const { source, count } = this.picked;
      const moves = this.movesFrom(source).filter((move) => !count || move.count === count);
      const targets = moves.map(({ target }) => target);
      this.#table.highlight({ source, count: this.#pickedCount() }, targets);
    } else {
      this.#table.highlight(this.#hint?.move ?? null, this.#hint ? [this.#hint.move.target] : []);
    }
  }

  /** @param {string} source @param {number} [count] */
  pick(source, count) {
    this.picked = { source, count };
    this.refresh();
  }

  cancel() {
    this.picked = null;
    this.#say("");
    this.refresh();
  }

  /** A pile named by key: first the source, then the target; twice for its best place.
   * @param {string} pile @param {number} [count] */
  choose(pile, count) {
    if (!this.picked) {
      if (pile === "f") return this.#say("Pick a column first, then the foundation.");
      if (this.run?.legal && !cardsOf(this.run.shown, pile).length) {
        return this.#say(`There is nothing in ${pileName(pile)}.`);
      }
      this.pick(pile, count);
      return this.#describePick();
    }
    const { source, count: chosen } = this.picked;
    if (pile === source) return chosen ? this.tap(source, chosen) : this.#play(`${source}*`);
    if (chosen) return this.put({ source, target: pile, count: chosen });
    const fitting = this.movesFrom(source).filter(({ target }) => target === pile);
    const longest = fitting.sort((a, b) => b.count - a.count)[0];
    this.#play(`${source}${pile}*`, longest && writeTransfer(longest));
  }

  /** Take more or fewer cards of the picked pile. @param {number} change */
  resize(change) {
    if (!this.picked) return;
    const { cards } = this.#table.pile(this.picked.source);
    const most = this.run?.unforeseen ? RANKS.length : cards.length;
    this.pick(this.picked.source, Math.max(1, Math.min(this.#pickedCount() + change, most)));
    this.#describePick();
  }

  /** Send a card, with those on top of it, to its best place.
   * @param {string} source @param {number} count */
  tap(source, count) {
    const card = this.#table.pile(source).cards.at(-count);
    if (!this.run?.legal) {
      if (count === 1 && !this.run?.unforeseen) this.#play(`${source}*`);
      else this.#waitingTap = card;
      return;
    }
    const [best] = this.movesFrom(source)
      .filter((move) => move.count >= count)
      .sort((a, b) => this.#appeal(b) - this.#appeal(a) || a.count - b.count);
    if (best) return this.put(best);
    this.cancel();
    this.#table.shake(source, count);
    this.#say(`The ${cardName(card?.dataset.card ?? "")} has nowhere to go.`);
  }

  /** An exact move. One that is not legal is sent too, for the server to say why not.
   * @param {Transfer} transfer */
  put(transfer) {
    const move = writeTransfer(transfer);
    const legal = this.run?.legal;
    const likely = legal ? legal.map(writeTransfer).includes(move) : transfer.target !== "f";
    this.#play(move, likely ? move : undefined);
  }

  /** A deal cannot be undone, so with cards in hand it only puts them down. */
  deal() {
    if (this.picked) this.cancel();
    else this.#play("d");
  }

  undo() {
    this.#play("u");
  }

  async askHint() {
    const { move, seq } = await this.#session.ask({ t: "hint" }, "hint");
    if (seq !== this.run?.board.seq) return;
    const transfer = readTransfer(move ?? "");
    this.#hint = transfer && { move: transfer, seq };
    this.cancel();
    if (!transfer) return this.#say(move === "d" ? "Hint: deal." : "No way forward is in sight.");
    const card = cardsOf(this.run.board, transfer.source).at(-transfer.count) ?? "";
    this.#say(`Hint: the ${cardName(card)} to ${pileName(transfer.target)}.`);
  }

  /** @param {string} move @param {string} [preview] the move in full, where it can be foreseen */
  #play(move, preview) {
    this.picked = this.#hint = null;
    this.#waitingTap = undefined;
    this.#say("");
    this.run?.play(move, { auto: recall().auto ?? true, preview });
  }

  /** @param {Transfer} move */
  #appeal({ source, target, count }) {
    if (target === "f") return 4;
    if (target === "r") return 1;
    if (this.#table.pile(target).cards.length) return 3;
    const freesNothing = source !== "r" && count === this.#table.pile(source).cards.length;
    return freesNothing ? 0 : 2;
  }

  #pickedCount() {
    if (!this.picked) return 0;
    const counts = this.movesFrom(this.picked.source).map(({ count }) => count);
    return this.picked.count ?? Math.max(1, ...counts);
  }

  #describePick() {
    if (!this.picked) return;
    const count = this.#pickedCount();
    const card = this.#table.pile(this.picked.source).cards.at(-count)?.dataset.card;
    const what = card ? `the ${cardName(card)}` : pileName(this.picked.source);
    const more = count > 1 ? ` and ${count - 1} more` : "";
    this.#say(`Picked ${what}${more}. Where to?`);
  }
}
