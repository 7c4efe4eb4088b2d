/** One WebSocket that keeps itself open: the greeting, answers by `ref`, and the server's clock. */

import { basePath, socketUrl } from "../address.js";
import { credentials, keepWelcome } from "../memory.js";
import { isolateLabel } from "../words.js";

/** @import {Message, Welcome} from "#messages" */
/** @import {Create, Daily, Hello, Join, MakeAttempt, Quick, Request, Watch} from "#requests" */
/** @typedef {Pick<Hello, "link" | "invite" | "token">} Proof who I am, for one greeting only */
/** @typedef {Create | Daily | Join | MakeAttempt | Quick | Watch} Entrance a request that enters a room */
/** @template T @typedef {Extract<Message, {t: T}>} Named */
/**
 * The answers that do not have their request's name.
 * @typedef {Record<Entrance["t"], "room"> & Record<"new_club" | "join_club", "club"> &
 *   Record<"new_league" | "new_cup" | "new_season", "contest"> &
 *   {hello: "welcome", ping: "pong", link: "link_code", analyse: "analysis",
 *   read_seed: "seed_readings"}} AnswerNames
 */
/**
 * @template {Request} R
 * @typedef {Named<R["t"] extends keyof AnswerNames ? AnswerNames[R["t"]] : R["t"]>} Answer
 */

const HEARTBEAT_MS = 10_000;
const SILENCE_MS = 5000;
const LONGEST_BACKOFF_MS = 3000;
// These may wait for the solver, and a ping queues behind them.
const SLOW_REQUESTS = [
  "create",
  "rematch",
  "configure",
  "daily",
  "quick",
  "attempt",
  "new_league",
  "new_cup",
  "new_season",
];
const SLOW_SILENCE_MS = 30_000;

export class Refusal extends Error {
  /** @param {{code: string, message: string, retry_ms?: number, reason?: string}} failure */
  constructor({ code, message, retry_ms = 500, reason = "" }) {
    super(message);
    this.code = code;
    this.reason = reason;
    this.retryMs = retry_ms;
    /** Whether the same request may succeed if it is sent again. */
    this.temporary = code === "unavailable" || code === "rate_limited";
  }
}

/** @param {number} ms */
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

const offline = () => new Refusal({ code: "offline", message: "The server cannot be reached." });

/** Done as messages arrive, so that every sentence that names a player is covered.
 * @param {string} key @param {any} value */
function isolateLabels(key, value) {
  if (key === "label") return isolateLabel(value);
  if (key === "labels") for (const id in value) value[id] = isolateLabel(value[id]);
  return value;
}

/** Firefox holds a WebSocket back for up to a minute after several have failed, so one is tried
 * again only once plain HTTP gets through. A proxy's 403 or 404 counts as getting through. */
async function answersHttp() {
  const signal = AbortSignal.timeout(2 * SILENCE_MS);
  const response = await fetch(`${basePath}healthz`, { cache: "no-store", signal }).catch(
    () => null,
  );
  return response !== null && response.status < 500;
}

export class Connection {
  /** Set while the server has greeted us. @type {Welcome | null} */
  welcome = null;
  /** Whether a lost connection is being reopened. */
  reconnecting = false;
  name = "";
  /** @type {(message: Message) => void} */
  onMessage = () => {};
  onLost = () => {};
  onRestored = () => {};
  /** The server refused the greeting of a reconnect. @type {(refusal: Refusal) => void} */
  onRejected = () => {};

  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {Map<number, {slow: boolean, settle: (answer: Message | Refusal) => void}>} */
  #awaited = new Map();
  #listeners = new EventTarget();
  #lastRef = 0;
  #clockOffset = 0;
  #failures = 0;
  #socketFailed = false;
  #retryTimer = 0;
  #silenceTimer = 0;

  constructor() {
    setInterval(() => this.ping(), HEARTBEAT_MS);
    addEventListener("online", () => this.#wake());
    document.addEventListener("visibilitychange", () => document.hidden || this.#wake());
  }

  /** The time on the server's clock. */
  now() {
    return Date.now() + this.#clockOffset;
  }

  /** Whether the server owes an answer for which it may be seeking a deal. */
  get awaitsDeal() {
    return [...this.#awaited.values()].some(({ slow }) => slow);
  }

  /** Connect under a name, unless that is already so.
   * @param {string} name @param {Proof} [proof] */
  async open(name, proof) {
    if (this.#socketFailed && !(await answersHttp())) throw offline();
    if (this.welcome && name === this.name && !proof) return;
    this.close();
    this.name = name;
    await this.#greet(proof);
  }

  /** Hear every message of a type, after `onMessage` has.
   * @template {Message["t"]} T @param {T} type @param {(message: Named<T>) => void} listener */
  listen(type, listener) {
    this.#listeners.addEventListener(type, (event) =>
      listener(/** @type {CustomEvent} */ (event).detail),
    );
  }

  close() {
    this.reconnecting = false;
    clearTimeout(this.#retryTimer);
    this.#discardSocket();
  }

  /**
   * Send a request. Its answer goes to `onMessage` too, in order with the broadcasts.
   * @template {Request} R @param {R} request @returns {Promise<Answer<R>>}
   */
  request(request) {
    return new Promise((resolve, reject) => {
      if (this.#socket?.readyState !== WebSocket.OPEN) return reject(offline());
      const ref = ++this.#lastRef;
      this.#awaited.set(ref, {
        slow: SLOW_REQUESTS.includes(request.t),
        settle: (answer) =>
          answer instanceof Refusal ? reject(answer) : resolve(/** @type {Answer<R>} */ (answer)),
      });
      this.#socket.send(JSON.stringify({ ...request, ref }));
    });
  }

  /** @param {Proof} [proof] @returns {Promise<void>} */
  async #greet(proof) {
    const socket = new WebSocket(socketUrl, "milligan.json");
    this.#socket = socket;
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data, isolateLabels));
    this.#dropIfSilentFor(2 * SILENCE_MS);
    const claimed = credentials(this.name);
    try {
      await new Promise((resolve, reject) => {
        socket.onopen = resolve;
        socket.onclose = () => {
          reject(offline());
          if (socket === this.#socket) this.#handleLoss();
        };
      });
      this.#socketFailed = false;
      // A huge name is cut to fit a frame, but stays long enough to be refused as a name.
      const name = [...this.name].slice(0, 200).join("");
      // With the same `once`, a link code whose answer was lost can be sent again.
      const once = proof?.link && claimed.instance;
      const hello = { v: 1, legal: true, name, once, ...claimed, ...proof };
      this.welcome = await this.request({ t: "hello", ...hello });
    } catch (error) {
      if (socket === this.#socket) this.#discardSocket();
      throw error;
    }
    if (!proof && claimed.token !== credentials(this.name).token) {
      // Another tab has become somebody meanwhile, whom this welcome must not replace.
      this.#discardSocket();
      return this.#greet();
    }
    this.#clockOffset = this.welcome.now - Date.now();
    keepWelcome(this.name, this.welcome);
    this.name = this.welcome.name;
  }

  /** @param {Message & {ref?: number}} message */
  #receive(message) {
    this.#clearSilence();
    const awaited = this.#awaited.get(message.ref ?? 0);
    this.#awaited.delete(message.ref ?? 0);
    awaited?.settle(message.t === "error" ? new Refusal(message) : message);
    this.onMessage(message);
    this.#listeners.dispatchEvent(new CustomEvent(message.t, { detail: message }));
  }

  #discardSocket() {
    this.#clearSilence();
    if (this.#socket) this.#socket.onmessage = null;
    this.#socket?.close();
    this.#socket = this.welcome = null;
    for (const { settle } of this.#awaited.values()) settle(offline());
    this.#awaited.clear();
  }

  #handleLoss() {
    const wasGreeted = this.welcome !== null;
    this.#discardSocket();
    this.#socketFailed = !wasGreeted;
    if (!wasGreeted) return;
    this.reconnecting = true;
    this.#retryLater();
    this.onLost();
  }

  #retryLater() {
    clearTimeout(this.#retryTimer);
    const backoff = Math.min(250 * (2 ** this.#failures++ - 1), LONGEST_BACKOFF_MS);
    this.#retryTimer = setTimeout(() => this.#retry(), backoff * (0.5 + Math.random() / 2));
  }

  async #retry() {
    this.#retryLater(); // A probe that hangs must not hold up the next.
    if (this.#socket || !(await answersHttp()) || !this.reconnecting || this.#socket) return;
    try {
      await this.#greet();
    } catch (error) {
      const isFinal = error instanceof Refusal && error.code !== "offline" && !error.temporary;
      if (!isFinal || !this.reconnecting) return;
      this.close();
      return this.onRejected(error);
    }
    clearTimeout(this.#retryTimer);
    this.reconnecting = false;
    this.onRestored();
  }

  /** A phone that slept may hold a socket that looks open and is dead. */
  #wake() {
    if (this.reconnecting && !this.#socket) this.#retry();
    else this.ping();
  }

  /** Check that the server is still there, and reconnect if it stays silent. */
  async ping() {
    if (!this.welcome) return;
    this.#dropIfSilentFor(this.awaitsDeal ? SLOW_SILENCE_MS : SILENCE_MS);
    const sentAt = Date.now();
    const pong = await this.request({ t: "ping" }).catch(() => null);
    if (!pong) return;
    this.#failures = 0; // Not at the welcome, or a server that then hangs up would be hammered.
    const roundTrip = Date.now() - sentAt;
    if (roundTrip < 2000) this.#clockOffset = pong.now + roundTrip / 2 - Date.now();
  }

  /** A deadline that is already running stands. @param {number} ms */
  #dropIfSilentFor(ms) {
    this.#silenceTimer ||= setTimeout(() => this.#handleLoss(), ms);
  }

  #clearSilence() {
    clearTimeout(this.#silenceTimer);
    this.#silenceTimer = 0;
  }
}
