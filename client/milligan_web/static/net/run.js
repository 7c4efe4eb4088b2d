/** My game: the board that the server has confirmed, and the moves sent ahead of it. */

import { Refusal } from "./connection.js";
import { afterMoves, readTransfer } from "./moves.js";

/** @import {Connection} from "./connection.js" */
/** @import {Ack, Board} from "./protocol.js" */
/** @typedef {{seq: number, move: string, auto: boolean, preview?: string}} Pending */

export class Run {
  onChange = () => {};
  /** @type {(refusal: Refusal, move: string) => void} */
  onRefused = () => {};
  /** The board must be fetched afresh. */
  onAdrift = () => {};

  /** @type {Pending[]} */
  #pending = [];
  #held = false;
  // Errors that answer an earlier round of sending are only echoes of the first of them.
  #round = 0;
  #retryTimer = 0;
  #connection;

  /** @param {Connection} connection @param {Board} board */
  constructor(connection, board) {
    this.#connection = connection;
    this.board = board;
    /** The board with the moves in flight shown as made, as far as they can be foreseen. */
    this.shown = board;
  }

  /** The legal transfers, or null while a move in flight makes them unknown. */
  get legal() {
    if (this.#pending.length || !this.board.legal) return null;
    return this.board.legal.flatMap((move) => readTransfer(move) ?? []);
  }

  /** Whether the cards on screen lag behind a move whose outcome only the server knows. */
  get unforeseen() {
    return this.#pending.some(({ preview }) => !preview);
  }

  /** @param {string} move @param {{auto: boolean, preview?: string}} options */
  play(move, options) {
    const pending = { seq: this.board.seq + this.#pending.length + 1, move, ...options };
    this.#pending.push(pending);
    if (!this.#held) this.#send(pending);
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
    for (const pending of this.#pending) this.#send(pending);
  }

  /** @param {Board} board */
  takeBoard(board) {
    this.board = board;
    this.#pending = this.#pending.filter(({ seq }) => seq > board.seq);
    if (this.#pending.length && this.#pending[0].seq !== board.seq + 1) this.#dropFrom(0);
    this.#changed();
  }

  /** @param {Ack} ack */
  takeAck({ seq, moves, dealt, legal }) {
    // Where an undo leads is told by the board that follows it.
    if (seq <= this.board.seq || moves[0] === "u") return;
    if (seq > this.board.seq + 1) return this.onAdrift();
    this.takeBoard({ ...afterMoves(this.board, moves, dealt), seq, legal });
  }

  /** @param {Pending} pending */
  async #send({ seq, move, auto }) {
    const round = this.#round;
    try {
      await this.#connection.request({ t: "move", seq, move, auto, race: this.board.race });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (round !== this.#round || error.code === "offline") return;
      if (error.passing) {
        this.hold();
        this.#retryTimer = setTimeout(() => this.release(), error.retryMs);
        return;
      }
      this.#dropFrom(seq);
      this.#changed();
      if (error.code === "out_of_order") this.onAdrift();
      else this.onRefused(error, move);
    }
  }

  /** @param {number} first */
  #dropFrom(first) {
    this.#pending = this.#pending.filter(({ seq }) => seq < first);
    this.#round++;
  }

  #changed() {
    const previews = [];
    for (const { preview } of this.#pending) {
      if (!preview) break;
      previews.push(preview);
    }
    this.shown = previews.length ? afterMoves(this.board, previews) : this.board;
    this.onChange();
  }
}
