/** Quick match: asking for a seat, and asking again for a player who missed the start. */

import { dropSeat, recall } from "./memory.js";
import { notify } from "./widgets/dialogs.js";
import { MODES } from "./words.js";

/** @import {App} from "./app.js" */
/** @import {Room} from "#messages" */

/** What was last chosen on the front page. */
function chosenGame() {
  const { variant, mode = "standard" } = recall();
  return { variant, ...MODES[mode]?.settings };
}

export class QuickMatch {
  #app;
  /** The quick match whose start I am waiting for. @type {Room | null} */
  #awaited = null;
  #missed = "";

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
    app.session.connection.listen("room", (room) => this.#follow(room));
  }

  /** @param {{variant?: string, format?: string, length?: string}} [game] */
  queue({ variant, format, length } = chosenGame()) {
    return this.#app.load(() => this.#app.enter({ t: "quick", variant, format, length }));
  }

  /** Give up the seat in a race that has not begun, so that it is no loss and nobody waits. */
  withdraw() {
    if (!this.#awaited) return;
    this.#app.session.connection.request({ t: "leave" }).catch(() => {});
    dropSeat(this.#awaited.code);
    this.#awaited = null;
  }

  /** Out of a room, with a reason unless it was by choice. @param {string} why */
  exited(why) {
    if (why && this.#awaited) this.#queueAgain(this.#awaited);
    this.#awaited = null;
  }

  /** @param {Room} room */
  #follow(room) {
    const { me } = this.#app.session;
    const seated = room.kind === "quick" && me;
    const begun = room.phase === "racing" || room.phase === "finished";
    this.#awaited = seated && !begun ? room : null;
    if (seated && begun && me.status === "waiting") this.#queueAgain(room);
  }

  /** @param {Room} room */
  async #queueAgain(room) {
    if (this.#missed === room.code) return;
    this.#missed = room.code;
    await this.queue(room);
    const next = this.#app.session.room;
    if (next && next.code !== room.code)
      notify("That race began without you, so you are in the next.");
  }
}
