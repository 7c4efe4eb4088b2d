/** Greeting the server, and getting past whatever it asks for first. */

import { askName, askPassword } from "./dialogs.js";
import { keepToken, recoverToken } from "./keep.js";
import { recall, remember } from "./memory.js";
import { Refusal } from "./net/connection.js";
import { loaded } from "./parts.js";

/** @import {Connection, Proof} from "./net/connection.js" */

/** The name of somebody who has given none. */
export const GUEST = "Guest";

export const loadIdentity = () => loaded(import("./identity.js"));
export const haveName = async () =>
  Boolean(recall().name) || askName("Who is playing?", "Other players will see this name.");

export class Door {
  /** @type {Promise<unknown>} */
  #knocking = Promise.resolve();

  /** @param {Connection} connection */
  constructor(connection) {
    this.connection = connection;
    connection.listen("welcome", () => setTimeout(keepToken));
    if (recall().name) keepToken();
  }

  /**
   * Greet the server, asking the player nothing and using no invitation, to learn what it offers.
   * @param {() => Promise<unknown>} [visit] what to do before hanging up
   * @returns {Promise<Refusal | null>}
   */
  knock(visit) {
    const knocking = this.#knocking.then(async () => {
      const wasOpen = this.connection.welcome;
      try {
        await recoverToken();
        await this.connection.open(recall().name || GUEST);
        await visit?.();
        return null;
      } catch (error) {
        if (error instanceof Refusal) return error;
        throw error;
      } finally {
        if (!wasOpen) this.connection.close();
      }
    });
    this.#knocking = knocking;
    return knocking;
  }

  /** Greet the server. False if the player gives up.
   * @param {Proof} [proof] of another identity @returns {Promise<boolean>} */
  async open(proof) {
    await this.#knocking;
    await recoverToken();
    for (let askedPassword = false; ; ) {
      try {
        return await this.#greet(proof);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        if (error.code === "bad_name") {
          if (!(await askName("Choose another name", error.message, "Use it"))) return false;
        } else if (error.reason === "password") {
          if (!(await askPassword(askedPassword))) return false;
          askedPassword = true;
        } else if (error.code === "forbidden") {
          return (await loadIdentity()).getPast(this, error, proof);
        } else throw error;
      }
    }
  }

  /** @param {Proof} [proof] @returns {Promise<boolean>} */
  async #greet(proof) {
    const { invite } = recall();
    if (proof) {
      // The name here belongs to the player whom this browser is leaving behind.
      await this.connection.open(GUEST, { invite, ...proof });
    } else {
      if (invite && !(await haveName())) return false;
      await this.connection.open(recall().name || GUEST, invite ? { invite } : undefined);
    }
    if (invite) remember({ invite: undefined });
    return true;
  }
}
