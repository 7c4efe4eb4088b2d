/** The room that this tab is in, kept true across reconnects. Screens draw from it. */

import { dropSeat, keepSeat, randomId, seatIn } from "../memory.js";
import { Connection, pause, Refusal } from "./connection.js";
import { Run } from "./run.js";
import { storageFor } from "./unsent.js";

/** @import {Board, Final, Message, NightTable, Result, Rival, Room, RoomRatings} from "#messages" */
/** @import {Request} from "#requests" */
/** @import {Entrance} from "./connection.js" */

const TAB = randomId();
const ATTEMPTS = 5;
const PHASES = ["lobby", "countdown", "racing", "finished"];
/** The requests that carry `once`, so that a retry cannot take effect again.
 * @type {Request["t"][]} */
const CHANGES = [
  "create",
  "configure",
  "add_bot",
  "remove",
  "hand_over",
  "start",
  "end",
  "rematch",
  "ready",
  "resign",
  "forget",
  "readmit",
  "hold",
  "end_night",
  "sign_out",
  "say",
  "react",
  "new_club",
  "edit_club",
  "leave_club",
  "new_league",
  "new_cup",
  "new_season",
  "extend",
];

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
  /** How the room's night stands. @type {NightTable | Final | null} */
  nightTable = null;
  /** The board of the player whom I am spectating. @type {Rival | null} */
  rival = null;
  watching = false;
  /** Whether another tab or device has taken my seat. */
  replaced = false;

  onChange = () => {};
  /** @type {(setback: import("./run.js").Setback) => void} */
  onSetback = () => {};
  /** Out of the room, with a reason unless it was by choice. @type {(why: string) => void} */
  onExit = () => {};
  /** A failover has taken back something that the server had confirmed. */
  onRollback = () => {};
  /** The host has changed, or I have returned to a room as its host. */
  onNewHost = () => {};

  /** @type {RoomRatings | null} */
  #ratings = null;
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

  /** Everyone who is ranked or seated. */
  get players() {
    return [...(this.room?.players ?? []), ...(this.room?.leavers ?? [])];
  }

  /** @param {string | undefined} player */
  labelOf(player) {
    return this.room?.labels[player ?? ""] ?? "The host";
  }

  /** Bots have none. @param {string} player */
  ratingOf(player) {
    if (this.#ratings?.race !== this.room?.race) return undefined;
    return this.#ratings?.players.find(({ id }) => id === player);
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
   * @template {Request} R @param {R} request
   */
  async ask(request) {
    const once = CHANGES.includes(request.t) ? randomId() : undefined;
    for (let attempt = 1; ; attempt++) {
      try {
        const answered = this.connection.request({ ...request, once });
        this.onChange();
        return await answered.finally(() => this.onChange());
      } catch (error) {
        if (!(error instanceof Refusal && error.temporary) || attempt === ATTEMPTS) throw error;
        await pause(error.retryMs * attempt);
      }
    }
  }

  /** @param {Entrance} request */
  async enter(request) {
    const wasWatching = this.watching;
    this.watching = request.t === "watch";
    const { code, kind, phase } = await this.ask(request).catch((error) => {
      this.watching = wasWatching;
      // A watcher who was refused a seat may be on a new connection, under a new name.
      if (wasWatching) this.resume();
      throw error;
    });
    if (this.watching) return;
    // One seat is remembered for each kind of room, and a challenge must not replace a race's.
    const keptAs = "challenge" in request ? "challenge" : (seatIn(code)?.kind ?? kind);
    keepSeat({
      code,
      tab: TAB,
      kind: kind === "race" ? keptAs : kind,
      finished: phase === "finished",
    });
  }

  /** Give up the seat. */
  async leave() {
    if (!this.watching) await this.ask({ t: "leave" });
    if (this.room) this.#exit("");
  }

  /** Disconnect and forget the room, but keep the seat. */
  detach() {
    this.connection.close();
    this.run?.hold();
    this.room = this.run = this.result = this.rival = this.nightTable = null;
    this.replaced = false;
  }

  /** Spectate a rival's board, or with no id stop. @param {string} [player] */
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
    const seat = seatIn(code);
    // A tab that was asleep when its seat was taken never heard `replaced`.
    if (!this.watching && seat && seat.tab !== TAB) return this.#markReplaced();
    this.#resuming = true;
    this.run?.hold();
    try {
      await this.#rejoin(code);
      if (this.rival) this.spectate(this.#rivalId).catch(() => {});
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.code !== "offline" && !this.replaced) this.#exit(error.message);
    } finally {
      this.#resuming = false;
      this.onChange();
    }
  }

  /** @param {string} code */
  async #rejoin(code) {
    for (;;) {
      try {
        return await this.connection.request(
          this.watching ? { t: "watch", code } : { t: "join", code, resume: true },
        );
      } catch (error) {
        if (!(error instanceof Refusal && error.temporary)) throw error;
        await pause(error.retryMs);
      }
    }
  }

  /** @param {Message} message */
  #receive(message) {
    if (message.t === "room") this.#takeRoom(message);
    if (message.t === "room_ratings") this.#ratings = message;
    if ("race" in message && message.race !== this.room?.race) return;
    switch (message.t) {
      case "welcome":
        this.playerId = message.player;
        this.publicUrl = message.public_url;
        return;
      case "board":
        if (!this.run) return this.#beginRun(message);
        if (message.seq < this.run.board.seq) this.onRollback();
        this.run.takeBoard(message);
        // Kept moves wait for this board, which says whether they still apply.
        return this.run.release();
      case "ack":
        return this.run?.takeAck(message);
      case "left":
        return this.#exit(LEFT_NOTICES[message.reason] ?? "");
      case "error":
        if (message.code === "replaced") this.#markReplaced();
        return;
      case "progress":
        for (const progress of message.players) {
          const player = this.players.find(({ id }) => id === progress.id);
          if (player) Object.assign(player, { retire_at: undefined, place: undefined }, progress);
        }
        break;
      case "rival":
        if (message.player === this.#rivalId) this.rival = message;
        break;
      case "result":
        this.result = message;
        break;
      case "night_table":
      case "final":
        this.nightTable = message;
        break;
    }
    // A failover may have reopened my run while I was spectating.
    if (this.racing) this.rival = null;
    this.onChange();
  }

  /** @param {Room} room */
  #takeRoom(room) {
    const sameRace = room.race === this.room?.race;
    const phase = PHASES.indexOf(room.phase);
    if (sameRace && phase < PHASES.indexOf(this.room?.phase ?? "")) this.onRollback();
    if (!sameRace || room.phase !== "finished") this.result = null;
    if (!sameRace || phase < PHASES.indexOf("racing")) {
      this.run?.abandon();
      this.run = this.rival = null;
    }
    if (!room.night || room.code !== this.room?.code) this.nightTable = null;
    const seat = room.phase !== this.room?.phase && seatIn(room.code);
    if (seat) keepSeat({ ...seat, finished: room.phase === "finished" });
    const newHost = room.code === this.room?.code && room.host !== this.room.host;
    const returning = !this.room || this.#resuming;
    this.room = room;
    const people = room.players.filter(({ kind }) => kind === "human");
    if (newHost || (returning && this.isHost && people.length > 1)) this.onNewHost();
  }

  /** @param {Board} board */
  #beginRun(board) {
    this.run = new Run(this.connection, board, {
      undo: this.room?.undo ?? false,
      storage: storageFor(this.playerId, board.race),
    });
    this.run.onChange = () => this.onChange();
    this.run.onOutOfSync = () => this.resume();
    this.run.onSetback = (setback) => this.onSetback(setback);
    this.run.begin();
  }

  #markReplaced() {
    this.detach();
    this.replaced = true;
    this.onChange();
  }

  /** @param {string} why */
  #exit(why) {
    if (!this.watching && this.room) dropSeat(this.room.code);
    this.detach();
    this.onExit(why);
  }
}

/** @type {Record<string, string>} */
const LEFT_NOTICES = {
  removed: "The host removed you from the room.",
  banned: "You have been banned from this server.",
  closed: "That room has closed.",
};
