/** One WebSocket that keeps itself open: the greeting, answers by `ref`, and the server's clock. */

import { socketUrl } from "../address.js";
import { recall, remember } from "../memory.js";

/** @import {Message, Named, Request, Welcome} from "./protocol.js" */

const HEARTBEAT_MS = 10_000;
const SILENCE_MS = 5000;
const LONGEST_BACKOFF_MS = 4000;
// These may wait for the solver, and a ping queues behind them.
const SLOW_REQUESTS = ["create", "rematch", "configure", "daily"];
const SLOW_SILENCE_MS = 30_000;

export class Refusal extends Error {
  /** @param {{code: string, message: string, retry_ms?: number}} failure */
  constructor({ code, message, retry_ms = 500 }) {
    super(message);
    this.code = code;
    this.retryMs = retry_ms;
    /** Whether the same request may succeed if it is sent again. */
    this.passing = code === "unavailable" || code === "rate_limited";
  }
}

const offline = () => new Refusal({ code: "offline", message: "The server cannot be reached." });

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
  /** The server would not have us back. @type {(refusal: Refusal) => void} */
  onShutOut = () => {};

  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {Map<number, {slow: boolean, settle: (answer: Message | Refusal) => void}>} */
  #awaited = new Map();
  #lastRef = 0;
  #clockOffset = 0;
  #failures = 0;
  #retryTimer = 0;
  #silenceTimer = 0;

  constructor() {
    setInterval(() => this.#probe(), HEARTBEAT_MS);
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

  /** Connect under a name, unless that is already so. @param {string} name */
  async open(name) {
    if (this.welcome && name === this.name) return;
    this.close();
    this.name = name;
    await this.#greet();
  }

  close() {
    this.reconnecting = false;
    clearTimeout(this.#retryTimer);
    this.#discardSocket();
  }

  /**
   * Send a request. Its answer goes to `onMessage` too, in order with the broadcasts.
   * @template {Message["t"]} T
   * @param {Request} request @param {T} [_answer] names the type of the answer
   * @returns {Promise<Named<T>>}
   */
  request(request, _answer) {
    return new Promise((resolve, reject) => {
      if (this.#socket?.readyState !== WebSocket.OPEN) return reject(offline());
      const ref = ++this.#lastRef;
      this.#awaited.set(ref, {
        slow: SLOW_REQUESTS.includes(request.t),
        settle: (answer) =>
          answer instanceof Refusal ? reject(answer) : resolve(/** @type {Named<T>} */ (answer)),
      });
      this.#socket.send(JSON.stringify({ ...request, ref }));
    });
  }

  async #greet() {
    const socket = new WebSocket(socketUrl, "milligan.json");
    this.#socket = socket;
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    this.#expectNews(2 * SILENCE_MS);
    try {
      await new Promise((resolve, reject) => {
        socket.onopen = resolve;
        socket.onclose = () => {
          reject(offline());
          if (socket === this.#socket) this.#lose();
        };
      });
      const { token, password } = recall();
      const hello = { t: "hello", v: 1, name: this.name, token, password, legal: true };
      this.welcome = await this.request(hello, "welcome");
    } catch (error) {
      if (socket === this.#socket) this.#discardSocket();
      throw error;
    }
    this.#clockOffset = this.welcome.now - Date.now();
    remember({ token: this.welcome.token });
  }

  /** @param {Message & {ref?: number}} message */
  #receive(message) {
    clearTimeout(this.#silenceTimer);
    const awaited = this.#awaited.get(message.ref ?? 0);
    this.#awaited.delete(message.ref ?? 0);
    awaited?.settle(message.t === "error" ? new Refusal(message) : message);
    this.onMessage(message);
  }

  #discardSocket() {
    clearTimeout(this.#silenceTimer);
    if (this.#socket) this.#socket.onmessage = null;
    this.#socket?.close();
    this.#socket = this.welcome = null;
    for (const { settle } of this.#awaited.values()) settle(offline());
    this.#awaited.clear();
  }

  #lose() {
    const wasGreeted = this.welcome !== null;
    this.#discardSocket();
    if (!wasGreeted) return;
    this.reconnecting = true;
    this.#retryLater();
    this.onLost();
  }

  #retryLater() {
    const backoff = Math.min(250 * (2 ** this.#failures++ - 1), LONGEST_BACKOFF_MS);
    this.#retryTimer = setTimeout(() => this.#retry(), backoff * (0.5 + Math.random() / 2));
  }

  async #retry() {
    clearTimeout(this.#retryTimer);
    try {
      await this.#greet();
    } catch (error) {
      if (!this.reconnecting) return;
      const isFinal = error instanceof Refusal && error.code !== "offline" && !error.passing;
      if (!isFinal) return this.#retryLater();
      this.close();
      return this.onShutOut(error);
    }
    this.reconnecting = false;
    this.onRestored();
  }

  /** A phone that slept may hold a socket that looks open and is dead. */
  #wake() {
    if (this.reconnecting && !this.#socket) this.#retry();
    else this.#probe();
  }

  async #probe() {
    if (!this.welcome) return;
    this.#expectNews(this.awaitsDeal ? SLOW_SILENCE_MS : SILENCE_MS);
    const sentAt = Date.now();
    const pong = await this.request({ t: "ping" }, "pong").catch(() => null);
    if (!pong) return;
    this.#failures = 0; // Only now, so that a server that greets and hangs up is not hammered.
    const roundTrip = Date.now() - sentAt;
    if (roundTrip < 2000) this.#clockOffset = pong.now + roundTrip / 2 - Date.now();
  }

  /** @param {number} ms */
  #expectNews(ms) {
    clearTimeout(this.#silenceTimer);
    this.#silenceTimer = setTimeout(() => this.#lose(), ms);
  }
}
