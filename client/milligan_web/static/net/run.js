/**
 * My game: the board that the server has confirmed, and the inputs made ahead of it.
 *
 * An input that names piles is sent at once. One that was made on a card waits until every move
 * before it is answered, so that it can only ever move that card.
 */

import { Refusal } from "./connection.js";
import { afterMoves, countFrom, foresee, movesFrom, writeTransfer } from "./moves.js";

/** @import {Input} from "./moves.js" */
/** @import {Ack, Board} from "#messages" */
/** @import {Move} from "#requests" */
/**
 * @typedef {{request: (move: Move) => Promise<unknown>, ping: () => void}} Referee
 * @typedef {{seq: number, queue: Input[], nothingToUndo: boolean}} Unsent
 * @typedef {{load: () => Unsent | undefined, save: (unsent: Unsent) => void}} Shelf
 */
/**
 * What was not played: an `input`, and `dropped` others.
 * @typedef {object} Setback
 * @property {"refused" | "moved" | "nowhere" | "unclear" | "outdated"} cause
 * @property {number} dropped
 * @property {Input} [input]
 * @property {string} [message] the server's reason
 */

/** Stands for whichever move auto-play would make next. */
export const SAFE = "safe";
const STALL_MS = 1500;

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
  // Errors that answer an earlier round of sending are only echoes of the first of them.
  #round = 0;
  #retryTimer = 0;
  #stallTimer = 0;
  #connection;
  #undo;
  #shelf;

  /** @param {Referee} connection @param {Board} board
   * @param {{undo: boolean, shelf?: Shelf}} options */
  constructor(connection, board, { undo, shelf }) {
    this.#connection = connection;
    this.#undo = undo;
    this.#shelf = shelf;
    this.board = board;
    /** The board with the queue shown as played, up to `unseen`. */
    this.shown = board;
  }

  /** Take up what an earlier page left unsent, and begin to send. */
  begin() {
    const { seq, queue = [], nothingToUndo = false } = this.#shelf?.load() ?? this.#unsent();
    this.queue = queue;
    this.#trailIsWhole = this.board.seq === 0 || (nothingToUndo && seq === this.board.seq);
    this.#catchUp(seq);
    this.release();
  }

  get nothingToUndo() {
    return this.#trailIsWhole && !this.#trail.length;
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
    this.#round++;
  }

  /** Send whatever has not been acknowledged, in order. */
  release() {
    if (!this.#held) return;
    this.#held = false;
    for (const input of this.queue) if (input.seq) this.#send(input);
    this.#changed();
  }

  /** The race has gone on without me, so what is unsent never will be. */
  abandon() {
    this.hold();
    this.#dropAsOutdated(this.queue.length);
    this.#shelf?.save(this.#unsent());
  }

  /** @param {Board} board */
  takeBoard(board) {
    const before = this.board;
    this.board = board;
    if (board.seq !== before.seq) {
      this.#extendTrail(before);
      this.#answered();
    }
    this.#catchUp(before.seq);
    this.#changed();
  }

  /** @param {Omit<Ack, "t" | "foundation">} ack */
  takeAck({ seq, moves, dealt, legal, best, safe }) {
    // Where an undo or a restart leads is told by the board that follows it.
    if (seq <= this.board.seq || ["u", "z"].includes(moves[0])) return;
    if (seq > this.board.seq + 1) return this.onOutOfSync();
    this.takeBoard({ ...afterMoves(this.board, moves, dealt), seq, legal, best, safe });
  }

  /** @param {Board} before */
  #extendTrail(before) {
    const { seq } = this.board;
    const move = seq === before.seq + 1 && this.queue[0]?.move;
    if (move === "u") this.#trail.pop();
    else if (move && move !== "d" && move !== "z") this.#trail.push(before);
    else [this.#trail, this.#trailIsWhole] = [[], Boolean(move) || seq === 0];
  }

  /** Forget what the board has taken in since it stood at `seq`. @param {number} seq */
  #catchUp(seq) {
    const [played, sent] = [this.board.seq - seq, this.queue.filter((input) => input.seq).length];
    if (played < 0) this.#dropAsOutdated(this.queue.length);
    else if (played > sent) this.#dropAsOutdated(this.queue.length - sent);
    else this.queue.splice(0, played);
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

  /** Later inputs on cards still mean what they did. The rest counted on the refused one.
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
    const setbacks = this.#number();
    this.#foresee();
    if (!this.queue.length) this.#answered();
    else this.#stallTimer ||= setTimeout(() => this.#stall(), STALL_MS);
    this.#shelf?.save(this.#unsent());
    this.onChange();
    for (const setback of setbacks) this.onSetback(setback);
  }

  #stall() {
    this.stalled = true;
    if (!this.#held) this.#connection.ping();
    this.onChange();
  }

  #unsent() {
    return { seq: this.board.seq, queue: this.queue, nothingToUndo: this.nothingToUndo };
  }

  /** Number and send every input that need wait no longer. Returns those that came to nothing. */
  #number() {
    /** @type {Setback[]} */
    const setbacks = [];
    for (const input of this.queue.filter(({ seq }) => !seq)) {
      if (input.card || input.move === SAFE) {
        if (input !== this.queue[0]) break;
        const move = this.#spellOut(input);
        if (!move) {
          this.queue.shift();
          if (input.card) setbacks.push({ cause: this.#obstacleTo(input), input, dropped: 0 });
          continue;
        }
        input.move = move;
      }
      input.seq = this.board.seq + this.queue.indexOf(input) + 1;
      if (!this.#held) this.#send(input);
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

  /** @param {Input} input @returns {Setback["cause"]} */
  #obstacleTo(input) {
    const count = countFrom(this.board, input);
    if (!count) return "moved";
    const canMove = movesFrom(this.board, input.move[0]).some((move) => move.count >= count);
    return canMove ? "unclear" : "nowhere";
  }

  #foresee() {
    const trail = this.#undo ? [...this.#trail] : [];
    this.shown = this.board;
    this.unseen = [...this.queue];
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
