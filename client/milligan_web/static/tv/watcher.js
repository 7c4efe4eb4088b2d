/** Watches one room with nobody at the keys: it keeps trying, or says what stands in the way. */

import { displayCode } from "../address.js";
import { recoverToken } from "../identity/cookie.js";
import { BIG_SCREEN, recall } from "../memory.js";
import { Refusal } from "../net/connection.js";
import { Session } from "../net/session.js";

/** @typedef {{title: string, text: string, wayIn?: boolean}} Obstacle */

const RETRY_MS = 2000;
const THEN = "This screen will then start by itself.";

export class Watcher {
  session = new Session();
  /** @type {Obstacle | null} */
  obstacle = null;

  #code;
  /** A password that the server refused. Sending it again would count as another guess.
   * @type {string | undefined | null} */
  #wrongPassword = null;

  /** @param {string} code */
  constructor(code) {
    this.#code = code;
    this.session.connection.onRejected = (refusal) => this.#fail(refusal);
    this.session.onExit = (why) => {
      this.obstacle = { title: "The show is over", text: why };
    };
    if (code) this.#enter();
    else this.obstacle = { title: "No room here", text: "This link lacks a room’s code." };
  }

  async #enter() {
    if (this.#wrongPassword === recall().password) return this.#retryLater();
    try {
      await recoverToken();
      await this.session.connection.open(recall().name || BIG_SCREEN);
      await this.session.enter({ t: "watch", code: this.#code });
      this.obstacle = null;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#fail(error);
    }
  }

  /** @param {Refusal} refusal */
  #fail({ code, reason, message, temporary }) {
    this.session.detach();
    if (reason) {
      if (reason === "password") this.#wrongPassword = recall().password;
      const step = reason === "password" ? "Give the password" : "Open your invitation";
      const text = `${message} ${step} in another tab of this browser. ${THEN}`;
      this.obstacle = { title: "This browser has not been let in", text, wayIn: true };
      this.#retryLater();
    } else if (temporary || code === "offline" || code === "room_full") {
      this.obstacle = { title: "Waiting for the server", text: `${message} Trying again…` };
      this.#retryLater();
    } else {
      this.obstacle = { title: `Cannot show room ${displayCode(this.#code)}`, text: message };
    }
  }

  #retryLater() {
    setTimeout(() => this.#enter(), RETRY_MS);
  }
}
