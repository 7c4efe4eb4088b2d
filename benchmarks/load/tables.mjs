// A table is a room's worth of connections to one target. Each of its seats has `move()`, which
// sends one move and returns false if it has none to send, and calls `meter` as answers arrive.
import { once } from "node:events";
import { Packr } from "msgpackr";
import WebSocket from "ws";

const packr = new Packr({ useRecords: false, variableMapSize: true, int64AsType: "number" });

async function dial(port, onMessage) {
  const socket = new WebSocket(`ws://127.0.0.1:${port}/`, { perMessageDeflate: false });
  socket.on("message", (data) => onMessage(packr.unpack(data)));
  socket.on("close", (code) => {
    throw new Error(`the server closed a connection (${code})`);
  });
  await once(socket, "open");
  return socket;
}

/** The floor: it is sent the very frames that Milligan is. */
export async function echoTable({ port, seats, line, meter }) {
  const sit = async () => {
    let seq = 0;
    const seat = {
      move() {
        socket.send(packr.pack({ t: "move", seq: ++seq, move: line[seq % line.length] }));
        return true;
      },
    };
    const socket = await dial(port, () => meter.acked(seat));
    return seat;
  };
  return Promise.all(Array.from({ length: seats }, sit));
}

/** Colyseus or boardgame.io, through the drivers that come with them. */
export async function peerTable({ driver, port, seats, meter, number }) {
  const table = [];
  for (let index = 0; index < seats; index++) {
    let seq = 0;
    const seat = { move: () => (send(seq++), true) };
    const send = await driver({
      port,
      room: `table-${process.pid}-${number}`,
      seat: index,
      onAck: () => meter.acked(seat),
      onOther: () => meter.broadcasts++,
    });
    table.push(seat);
  }
  return table;
}

class Racer {
  seq = null; // Null between races.
  token = undefined;
  #awaited = new Map();

  constructor(table, options) {
    this.table = table;
    this.options = options;
  }

  async connect() {
    this.socket = await dial(this.options.port, (message) => this.#receive(message));
    const hello = { t: "hello", v: 1, name: "Racer", ...(this.token && { token: this.token }) };
    const welcome = await this.ask(hello, "welcome");
    this.id = welcome.player;
    this.token = welcome.token;
  }

  hangUp() {
    this.socket.removeAllListeners("close");
    this.socket.terminate();
  }

  send(request) {
    this.socket.send(packr.pack(request));
  }

  next(type) {
    return new Promise((resolve) => this.#awaited.set(type, resolve));
  }

  ask(request, type) {
    this.send(request);
    return this.next(type);
  }

  move() {
    const move = this.seq === null ? undefined : this.options.line[this.seq];
    if (move === undefined) return false;
    this.send({ t: "move", seq: ++this.seq, move });
    if (move.endsWith("f")) this.scoredAt ??= performance.now();
    return true;
  }

  #receive(message) {
    const { meter } = this.options;
    if (message.t === "ack") {
      if (message.seq !== this.seq) throw new Error(`ack ${message.seq}, not ${this.seq}`);
      return meter.acked(this);
    }
    if (message.t === "error") throw new Error(message.message);
    if (message.t === "progress") this.#sawProgress(message);
    else if (message.t === "board" && this.seq === null) {
      this.seq = message.seq;
      this.scoredAt = undefined;
      meter.dealt(this);
    } else if (message.t === "result") {
      this.seq = null;
      if (this === this.table[0]) this.#rematch();
    }
    this.#awaited.get(message.t)?.(message);
    this.#awaited.delete(message.t);
  }

  // The host times how long the second seat's foundation moves take to reach its screen.
  #sawProgress({ players }) {
    const { meter } = this.options;
    const [host, rival] = this.table;
    meter.broadcasts++;
    const entry = this === host && rival?.scoredAt && players.find(({ id }) => id === rival.id);
    if (!entry || entry.foundation === this.rivalCount) return;
    if (entry.foundation) meter.toRival.push(performance.now() - rival.scoredAt);
    this.rivalCount = entry.foundation;
    rival.scoredAt = undefined;
  }

  #rematch() {
    this.send({ t: "rematch" });
    this.send({ t: "configure", seed: this.options.seed });
    this.send({ t: "start" });
  }
}

/** Races one real winning line after another, through result and rematch. */
export async function milliganTable(options) {
  const table = [];
  for (let index = 0; index < options.seats; index++) table.push(new Racer(table, options));
  await Promise.all(table.map((racer) => racer.connect()));
  const [host, ...guests] = table;
  const { seed, variant } = options;
  const create = { t: "create", seed, variant, countdown: 0, time_limit: 7200 };
  const { code } = await host.ask(create, "room");
  for (const racer of table) racer.code = code;
  await Promise.all(guests.map((guest) => guest.ask({ t: "join", code }, "room")));
  const dealt = Promise.all(table.map((racer) => racer.next("board")));
  host.send({ t: "start" });
  await dealt;
  return table;
}
