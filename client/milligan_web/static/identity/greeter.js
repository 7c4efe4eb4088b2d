/** Greeting the server: as this browser's player, or with a code or link as another. */

import { GUEST, isStandIn, offers, recall, remember, seats } from "../memory.js";
import { pause, Refusal } from "../net/connection.js";
import { askName, confirmed, haveName, notify } from "../widgets/dialogs.js";
import { isolate } from "../words.js";
import { askPassword, askWayIn } from "./barriers.js";
import { keepToken, recoverToken } from "./cookie.js";

/** @import {Connection, Proof} from "../net/connection.js" */

const LINK_ATTEMPTS = 6;
const RETRY_MS = 500;

export class Greeter {
  /** How many greetings are under way. A probe would hang up on them. */
  opening = 0;
  #connection;
  /** @type {Promise<unknown>} */
  #probing = Promise.resolve();

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
    connection.listen("welcome", () => setTimeout(keepToken));
    if (recall().name) keepToken();
  }

  /**
   * Greet the server and hang up, asking the player nothing and using no invitation.
   * @param {() => Promise<unknown>} [visit] what to do before hanging up
   * @returns {Promise<Refusal | null>}
   */
  probe(visit) {
    const probing = this.#probing.then(async () => {
      const wasOpen = this.#connection.welcome;
      try {
        await recoverToken();
        await this.#connection.open(recall().name || GUEST);
        await visit?.();
        return null;
      } catch (error) {
        if (error instanceof Refusal) return error;
        throw error;
      } finally {
        if (!wasOpen) this.#connection.close();
      }
    });
    this.#probing = probing;
    return probing;
  }

  /** Greet the server, asking the player for whatever it wants first. False if they give up.
   * @param {Proof} [proof] of another identity @returns {Promise<boolean>} */
  open(proof) {
    this.opening++;
    return this.#open(proof).finally(() => this.opening--);
  }

  /** @param {Proof} [proof] @returns {Promise<boolean>} */
  async #open(proof) {
    await this.#probing;
    await recoverToken();
    for (let askedPassword = false, attempt = 1; ; attempt++) {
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
          const wayIn = await askWayIn(error, proof);
          return wayIn !== null && this.present(wayIn);
        } else if (
          proof?.link &&
          attempt < LINK_ATTEMPTS &&
          (error.temporary || error.code === "offline")
        ) {
          await pause(attempt * RETRY_MS); // The code has left the address bar, so only we have it.
        } else throw error;
      }
    }
  }

  /** Act on a link code, a token or an invitation. False if the player gives up.
   * @param {Proof} proof @returns {Promise<boolean>} */
  async present(proof) {
    if (proof.invite) remember(proof);
    const isAnother = proof.link || (proof.token && proof.token !== recall().token);
    return isAnother ? this.#become(proof) : this.open();
  }

  /** @param {Proof} [proof] @returns {Promise<boolean>} */
  async #greet(proof) {
    const { invite } = recall();
    if (proof) {
      // The name here belongs to the player whom this browser is leaving behind.
      await this.#connection.open(GUEST, { invite, ...proof });
    } else {
      if (invite && !(await haveName())) return false;
      await this.#connection.open(recall().name || GUEST, invite ? { invite } : undefined);
    }
    if (invite) remember({ invite: undefined });
    return true;
  }

  /** @param {Proof} proof */
  async #become(proof) {
    const connection = this.#connection;
    const before = await this.#currentPlayer();
    if (proof.token && proof.token === recall().token) return this.open(); // From the cookie.
    const name = isolate(recall().name || GUEST);
    const warning =
      `This browser plays as ${name}, who has a record or a membership here. The two are not ` +
      `merged: to be ${name} again you will need another device, or a recovery link from “Your devices”.`;
    if (before.hasRecord && !(await confirmed("Switch player?", warning, "Switch"))) return false;
    const { token } = recall();
    if (!(await this.open(proof)) || !connection.welcome) return false;
    const { player, name: given } = connection.welcome;
    if (player !== before.id && token !== recall().token) {
      remember({ name: isStandIn(given) ? "" : given, renamed: false, seats: [] });
    }
    if (!((await haveName()) && (await this.open()))) return false;
    if (proof.token === recall().token) {
      // With a token of its own, this device can sign out the one that was lost.
      const { code } = await connection.request({ t: "link" });
      await connection.open(connection.name, { link: code });
    }
    notify(`You are ${isolate(connection.name)} on this device.`);
    return true;
  }

  /** If the server cannot be asked, a player with a token is assumed to have a record. */
  async #currentPlayer() {
    const player = { id: "", hasRecord: false };
    const refusal = await this.probe(async () => {
      const { variants, sprints, recent } = await this.#connection.request({ t: "stats" });
      const played = recent.length > 0 || [...variants, ...sprints].some(({ games }) => games);
      player.id = this.#connection.welcome?.player ?? "";
      player.hasRecord = played || seats().length > 0 || offers("members_only");
    });
    if (!refusal) return player;
    return { id: "", hasRecord: Boolean(recall().token) && refusal.reason !== "signed_out" };
  }
}
