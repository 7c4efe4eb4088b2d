/** The room that this tab is in, kept true across reconnects. Screens draw from it. */

import { recall, remember } from "../memory.js";
import { Connection, Refusal } from "./connection.js";
import { Run } from "./run.js";

/** @import {Board, Message, Named, Request, Result, Rival, Room} from "./protocol.js" */

const TAB = Math.random().toString(36).slice(2);
const ATTEMPTS = 5;
const PHASES = ["lobby", "countdown", "racing", "finished"];

/** @param {number} ms */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class Session {
  connection = new Connection();
  playerId = "";
  /** @type {string | undefined} */
  publicUrl;
  /** @type {Room | null} */
  room = null;
  /** @type {Run | null} */
  run = null;
  /** @type {Result | null} */
  result = null;
  /** The board of the player whom I am looking in on. @type {Rival | null} */
  rival = null;
  watching = false;
  /** Whether another tab or device has taken my seat. */
  replaced = false;

  onChange = () => {};
  /** @type {(refusal: Refusal, move: string) => void} */
  onMoveRefused = () => {};
  /** Out of the room, with a reason unless it was by choice. @type {(why: string) => void} */
  onExit = () => {};
  /** A failover has taken back something that the server had confirmed. */
  onSetback = () => {};

  #rivalId = "";
  #resuming = false;

  constructor() {
    this.connection.onMessage = (message) => this.#receive(message);
    this.connection.onRestored = () => {
      this.resume();
      this.onChange();
    };
    this.connection.onLost = () => {
      this.run?.hold();
      this.onChange();
    };
  }

  get me() {
    return this.watching ? undefined : this.room?.players.find(({ id }) => id === this.playerId);
  }

  get isHost() {
    return this.me !== undefined && this.room?.host === this.playerId;
  }

  /** Whether my run is under way. */
  get racing() {
    return this.room?.phase === "racing" && this.run !== null && this.me?.ended === false;
  }

  get interrupted() {
    return this.connection.reconnecting || this.#resuming;
  }

  /**
   * A request that rides out a short outage or a rate limit.
   * @template {Message["t"]} T
   * @param {Request} request @param {T} [answer]
   * @returns {Promise<Named<T>>}
   */
  async ask(request, answer) {
    for (let attempt = 1; ; attempt++) {
      try {
        const answered = this.connection.request(request, answer);
        this.onChange();
        return await answered.finally(() => this.onChange());
      } catch (error) {
        if (!(error instanceof Refusal && error.passing) || attempt === ATTEMPTS) throw error;
        await pause(error.retryMs * attempt);
      }
    }
  }

  /** @param {Request} request `create`, `join`, `watch` or `daily` */
  async enter(request) {
    this.watching = request.t === "watch";
    const { code } = await this.ask(request, "room");
    if (!this.watching) remember({ seat: { code, tab: TAB } });
  }

  /** Give up the seat. */
  async leave() {
    if (!this.watching) await this.ask({ t: "leave" });
    if (this.room) this.#exit("");
  }

  /** Walk away as a closed tab would, keeping the seat. */
  detach() {
    this.connection.close();
    this.run?.hold();
    this.room = this.run = this.result = this.rival = null;
    this.replaced = false;
  }

  /** Look in on a rival's board, or with no id stop. @param {string} [player] */
  async spectate(player) {
    this.#rivalId = player ?? "";
    if (!player) this.rival = null;
    this.onChange();
    await this.ask({ t: "spectate", player });
  }

  /** Take my place again, on a new connection or after losing track of the board. */
  async resume() {
    if (!this.room || this.#resuming) return;
    const { code } = this.room;
    const { seat } = recall();
    // A tab that was asleep when its seat was taken never heard `replaced`.
    if (!this.watching && seat?.code === code && seat.tab !== TAB) return this.#standAside();
    this.#resuming = true;
    this.run?.hold();
    try {
      await this.#rejoin(code);
      this.run?.release();
      if (this.rival) this.spectate(this.#rivalId).catch(() => {});
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.code !== "offline") this.#exit(error.message);
    } finally {
      this.#resuming = false;
      this.onChange();
    }
  }

  /** @param {string} code */
  async #rejoin(code) {
    for (;;) {
      try {
        return await this.connection.request({ t: this.watching ? "watch" : "join", code });
      } catch (error) {
        if (!(error instanceof Refusal && error.passing)) throw error;
        await pause(error.retryMs);
      }
    }
  }

  /** @param {Message} message */
  #receive(message) {
    if (message.t === "room") this.#takeRoom(message);
    if ("race" in message && message.race !== this.room?.race) return;
    switch (message.t) {
      case "welcome":
        this.playerId = message.player;
        this.publicUrl = message.public_url;
        return;
      case "board":
        if (!this.run) return this.#beginRun(message);
        if (message.seq < this.run.board.seq) this.onSetback();
        return this.run.takeBoard(message);
      case "ack":
        return this.run?.takeAck(message);
      case "left":
        return this.#exit(FAREWELLS[message.reason] ?? "");
      case "error":
        if (message.code === "replaced") this.#standAside();
        return;
      case "progress":
        for (const progress of message.players) {
          const player = this.room?.players.find(({ id }) => id === progress.id);
          if (player) Object.assign(player, { retire_at: undefined }, progress);
        }
        break;
      case "rival":
        if (message.player === this.#rivalId) this.rival = message;
        break;
      case "result":
        this.result = message;
        break;
    }
    // My run may have been given back to me while I was looking in on another.
    if (this.racing) this.rival = null;
    this.onChange();
  }

  /** @param {Room} room */
  #takeRoom(room) {
    const sameRace = room.race === this.room?.race;
    const phase = PHASES.indexOf(room.phase);
    if (sameRace && phase < PHASES.indexOf(this.room?.phase ?? "")) this.onSetback();
    if (!sameRace || room.phase !== "finished") this.result = null;
    if (!sameRace || phase < PHASES.indexOf("racing")) {
      this.run?.hold();
      this.run = this.rival = null;
    }
    this.room = room;
  }

  /** @param {Board} board */
  #beginRun(board) {
    this.run = new Run(this.connection, board);
    this.run.onChange = () => this.onChange();
    this.run.onAdrift = () => this.resume();
    this.run.onRefused = (refusal, move) => this.onMoveRefused(refusal, move);
    this.onChange();
  }

  #standAside() {
    this.detach();
    this.replaced = true;
    this.onChange();
  }

  /** @param {string} why */
  #exit(why) {
    if (!this.watching && recall().seat?.code === this.room?.code) remember({ seat: undefined });
    this.detach();
    this.onExit(why);
  }
}

/** @type {Record<string, string>} */
const FAREWELLS = {
  removed: "The host removed you from the room.",
  closed: "That room has closed.",
};
