/**
 * My game: the board that the server has confirmed, and the inputs made ahead of it.
 *
 * An input that names piles is sent at once. One that was made on a card waits until every move
 * before it is answered, so that it can only ever move that card.
 *
 * A board may arrive that has passed the numbers of unacknowledged inputs: they were stored, or
 * another device has moved. Those inputs are *in doubt*, and are sent again by themselves, since the
 * server acknowledges a repeat only if it is the same move. The rest wait for that answer.
 */

import { Refusal } from "./connection.js";
import { afterMoves, countFrom, foresee, writeTransfer } from "./moves.js";

/** @import {Input} from "./moves.js" */
/** @import {Ack, Board} from "#messages" */
/** @import {Move} from "#requests" */
/**
 * @typedef {{request: (move: Move) => Promise<unknown>, ping: () => void}} Server
 * @typedef {{seq: number, cards?: string}} Origin the position on which the first input was made
 * @typedef {Origin & {queue: Input[], nothingToUndo: boolean}} Unsent
 * @typedef {{load: () => Unsent | undefined, save: (unsent: Unsent) => void}} Storage
 */
/**
 * What was not played: an `input`, and `dropped` others.
 * @typedef {object} Setback
 * @property {"refused" | "moved" | "nowhere" | "outdated"} cause
 * @property {number} dropped
 * @property {Input} [input]
 * @property {string} [message] the server's reason
 */

/** Stands for whichever move auto-play would make next. */
export const SAFE = "safe";
const STALL_MS = 1500;

/** @param {Board} board @returns {Origin} */
const originAt = ({ seq, columns, reserve }) => ({ seq, cards: [...columns, reserve].join("/") });

export class Run {
  onChange = () => {};
  /** @type {(setback: Setback) => void} */
  onSetback = () => {};
  /** The board must be fetched afresh. */
  onOutOfSync = () => {};

  /** What is not yet acknowledged, in order. Those with a `seq` come first. @type {Input[]} */
  queue = [];
  /** The end of the queue, from the first input whose outcome only the server knows.
   * @type {Input[]} */
  unseen = [];
  /** Whether a move has waited too long for its answer. */
  stalled = false;

  /** The boards that undo leads back to, as far as this page saw them. @type {Board[]} */
  #trail = [];
  #trailIsWhole = false;
  #held = true;
  /** @type {WeakSet<Input>} */
  #sent = new WeakSet();
  /** Counts fresh starts at sending. Errors for moves sent before the latest are ignored. */
  #round = 0;
  #retryTimer = 0;
  #stallTimer = 0;
  #origin;
  #connection;
  #undo;
  #storage;

  /** @param {Server} connection @param {Board} board
   * @param {{undo: boolean, storage?: Storage}} options */
  constructor(connection, board, { undo, storage }) {
    this.#connection = connection;
    this.#undo = undo;
    this.#storage = storage;
    this.#origin = originAt(board);
    this.board = board;
    /** The board with the queue shown as played, up to `unseen`. */
    this.shown = board;
  }

  /** Take up what an earlier page left unsent, and begin to send. */
  begin() {
    const { seq, cards, queue, nothingToUndo } = this.#storage?.load() ?? this.#unsent();
    this.queue = queue;
    this.#trailIsWhole = this.board.seq === 0 || (nothingToUndo && seq === this.board.seq);
    this.#origin = { seq, cards };
    this.#catchUp();
    this.release();
  }

  get nothingToUndo() {
    return this.#trailIsWhole && !this.#trail.length;
  }

  get #inDoubt() {
    return (this.queue[0]?.seq ?? Number.POSITIVE_INFINITY) <= this.board.seq;
  }

  /** @param {Input} input */
  play(input) {
    this.queue.push(input);
    this.#changed();
  }

  /** Keep moves back until `release`. */
  hold() {
    clearTimeout(this.#retryTimer);
    this.#held = true;
    this.#sent = new WeakSet();
    this.#round++;
  }

  /** Send whatever has not been acknowledged, in order. */
  release() {
    if (!this.#held) return;
    this.#held = false;
    this.#changed();
  }

  /** Drop what is unsent, because its race is over. */
  abandon() {
    this.hold();
    this.#dropAsOutdated(this.queue.length);
    this.#storage?.save(this.#unsent());
  }

  /** @param {Board} board */
  takeBoard(board) {
    const before = this.board;
    this.board = board;
    if (board.seq !== before.seq) this.#extendTrail(before);
    this.#catchUp();
    this.#changed();
  }

  /** @param {Omit<Ack, "t" | "foundation">} ack */
  takeAck({ seq, moves, dealt, legal, best, safe }) {
    const input = this.queue.find((input) => input.seq === seq);
    if (input) input.acked = true;
    if (seq <= this.board.seq) return input && this.takeBoard(this.board);
    // Where an undo or a restart leads is told by the board that follows it.
    if (["u", "z"].includes(moves[0])) return;
    if (seq > this.board.seq + 1) return this.onOutOfSync();
    this.takeBoard({ ...afterMoves(this.board, moves, dealt), seq, legal, best, safe });
  }

  /** @param {Board} before */
  #extendTrail(before) {
    const { seq } = this.board;
    const move = seq === before.seq + 1 && this.queue[0]?.acked && this.queue[0].move;
    if (move === "u") this.#trail.pop();
    else if (move && move !== "d" && move !== "z") this.#trail.push(before);
    else [this.#trail, this.#trailIsWhole] = [[], Boolean(move) || seq === 0];
  }

  /** Remove the inputs that the board includes, and all others if it is not where they began. */
  #catchUp() {
    while (this.#inDoubt && this.queue[0].acked) {
      this.#origin = { seq: this.queue.shift()?.seq ?? 0 };
      this.#answered();
    }
    if (this.#inDoubt) return;
    const here = originAt(this.board);
    const { seq, cards = here.cards } = this.#origin;
    if (seq !== here.seq || cards !== here.cards) this.#dropAsOutdated(this.queue.length);
  }

  /** @param {number} dropped */
  #dropAsOutdated(dropped) {
    this.queue = [];
    this.#round++;
    if (dropped) this.onSetback({ cause: "outdated", dropped });
  }

  /** @param {Input} input */
  async #send(input) {
    const { seq = 0, move, auto } = input;
    const round = this.#round;
    this.#sent.add(input);
    try {
      await this.#connection.request({ t: "move", seq, move, auto, race: this.board.race });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (round !== this.#round || error.code === "offline" || !this.queue.includes(input)) return;
      if (error.temporary) {
        this.hold();
        this.#retryTimer = setTimeout(() => this.release(), error.retryMs);
      } else this.#takeRefusal(input, error);
    }
  }

  /** Taps and drags after an illegal move are kept, up to the first key, deal or undo.
   * @param {Input} input @param {Refusal} refusal */
  #takeRefusal(input, { code, message }) {
    const later = this.queue.splice(this.queue.indexOf(input)).slice(1);
    while (code === "illegal_move" && later[0]?.card) this.queue.push(...later.splice(0, 1));
    this.#round++;
    this.#answered();
    this.#changed();
    if (code !== "out_of_order") {
      return this.onSetback({ cause: "refused", input, message, dropped: later.length });
    }
    this.onSetback({ cause: "outdated", dropped: later.length + 1 });
    this.onOutOfSync();
  }

  #answered() {
    clearTimeout(this.#stallTimer);
    this.#stallTimer = 0;
    this.stalled = false;
  }

  #changed() {
    const setbacks = this.#inDoubt ? [] : this.#number();
    if (!this.#inDoubt) this.#origin = originAt(this.board);
    for (const input of this.#held ? [] : this.queue) {
      if (!input.seq || (this.#inDoubt && input.seq > this.board.seq)) break;
      if (!this.#sent.has(input)) this.#send(input);
    }
    this.#foresee();
    if (!this.queue.length) this.#answered();
    else this.#stallTimer ||= setTimeout(() => this.#stall(), STALL_MS);
    this.#storage?.save(this.#unsent());
    this.onChange();
    for (const setback of setbacks) this.onSetback(setback);
  }

  #stall() {
    this.stalled = true;
    if (!this.#held) this.#connection.ping();
    this.onChange();
  }

  #unsent() {
    return { ...this.#origin, queue: this.queue, nothingToUndo: this.nothingToUndo };
  }

  /** Number every input that need wait no longer. Returns those that came to nothing. */
  #number() {
    /** @type {Setback[]} */
    const setbacks = [];
    for (const input of this.queue.filter(({ seq }) => !seq)) {
      if (input.card || input.move === SAFE) {
        if (input !== this.queue[0]) break;
        const move = this.#spellOut(input);
        if (!move) {
          this.queue.shift();
          const cause = countFrom(this.board, input) ? "nowhere" : "moved";
          if (input.card) setbacks.push({ cause, input, dropped: 0 });
          continue;
        }
        input.move = move;
      }
      input.seq = this.board.seq + this.queue.indexOf(input) + 1;
    }
    return setbacks;
  }

  /** An illegal drag is sent too, for the server to say why not. @param {Input} input */
  #spellOut(input) {
    if (input.move === SAFE) return this.board.safe;
    const [source, target] = input.move;
    const count = countFrom(this.board, input);
    const transfer = target === "*" ? foresee(this.board, input) : { source, target, count };
    return transfer?.count ? writeTransfer(transfer) : undefined;
  }

  #foresee() {
    const trail = this.#undo ? [...this.#trail] : [];
    this.shown = this.board;
    this.unseen = [...this.queue];
    if (this.#inDoubt) return;
    for (const input of this.queue) {
      const transfer = foresee(this.shown, input);
      if (transfer) {
        if (this.#undo) trail.push(this.shown);
        const after = afterMoves(this.shown, [writeTransfer(transfer)]);
        this.shown = { ...after, legal: undefined, best: undefined };
      } else if (input.move === "u" && trail.length) this.shown = trail.pop() ?? this.shown;
      else return;
      this.unseen.shift();
    }
  }
}
