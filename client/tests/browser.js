/** As much of a browser as `net/` uses, with sockets and HTTP that a test answers by hand. */

export const sockets = [];
export const http = { status: 200, asked: [] };

class Socket {
  static OPEN = 1;
  readyState = 0;
  sent = [];

  constructor() {
    sockets.push(this);
  }

  send(frame) {
    this.sent.push(JSON.parse(frame));
  }

  close() {
    this.readyState = 3;
    queueMicrotask(() => this.onclose());
  }

  receive(message) {
    this.onmessage?.({ data: JSON.stringify(message) });
  }

  /** Answer the latest request. */
  async answer(message) {
    this.receive({ ...message, ref: this.sent.at(-1).ref });
    await settle();
  }

  async greet(answer = { t: "welcome", player: "fox", name: "Fox", token: "secret", now: 0 }) {
    this.readyState = Socket.OPEN;
    this.onopen();
    await settle();
    await this.answer(answer);
  }
}

const stored = new Map();

Object.assign(globalThis, {
  WebSocket: Socket,
  location: new URL("http://cards.test/games/"),
  document: Object.assign(new EventTarget(), { cookie: "" }),
  addEventListener() {},
  localStorage: {
    getItem: (key) => stored.get(key) ?? null,
    setItem: (key, value) => stored.set(key, value),
  },
  async fetch(path) {
    http.asked.push(path);
    if (!http.status) throw new TypeError("Failed to fetch");
    return { status: http.status };
  },
});

/** Let every promise that can go on do so. */
export const settle = () => new Promise(setImmediate);

/** Start a test afresh. Returns a function that lets time pass. */
export function reset({ mock }) {
  mock.timers.enable({ apis: ["setTimeout", "setInterval"] });
  stored.clear();
  sockets.length = http.asked.length = 0;
  http.status = 200;
  return async (ms) => {
    for (let passed = 0; passed < ms; passed += 100) {
      mock.timers.tick(100);
      await settle();
    }
  };
}

/** A board whose first columns are written out, as in `"KS QH"`. */
export function board(columns, fields = {}) {
  return {
    t: "board",
    race: "race",
    seq: 0,
    columns: Array.from({ length: 8 }, (_, index) => columns[index]?.match(/\w\w/g) ?? []),
    foundations: Array(8).fill(0),
    reserve: [],
    rows_left: 12,
    legal: [],
    ...fields,
  };
}
