// A table is a room's worth of connections to one target. Each of its seats has `move()`, which
// sends one move and returns false if it has none to send, and calls `meter` as answers arrive.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { Packr } from "msgpackr";
import WebSocket from "ws";

const packr = new Packr({ useRecords: false, variableMapSize: true, int64AsType: "number" });

let dialled = 0;

/** Each connection has an address of its own, and every second one speaks JSON, as the page does. */
async function dial(port, onMessage) {
  const number = dialled++;
  const json = number % 2 === 1;
  const socket = new WebSocket(`ws://127.0.0.1:${port}/`, json ? ["milligan.json"] : [], {
    perMessageDeflate: false,
    localAddress: `127.1.${(number >> 8) & 255}.${number & 255}`,
  });
  socket.on("message", (data) => onMessage(json ? JSON.parse(data) : packr.unpack(data)));
  socket.on("close", (code) => {
    throw new Error(`the server closed a connection (${code})`);
  });
  await once(socket, "open");
  let ref = 0;
  return {
    send(request) {
      socket.send(json ? JSON.stringify({ ...request, ref: ++ref }) : packr.pack(request));
    },
    hangUp() {
      socket.removeAllListeners("close");
      socket.terminate();
    },
  };
}

/** The floor: it is sent the same moves as Milligan is. */
export async function echoTable({ port, seats, line, meter }) {
  const race = randomBytes(17).toString("hex");
  const sit = async () => {
    let seq = 0;
    const seat = {
      move() {
        socket.send({ t: "move", seq: ++seq, move: line[seq % line.length], auto: true, race });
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
  #claims = { name: "Racer", instance: randomBytes(8).toString("hex") };
  #awaited = new Map();

  constructor(table, options) {
    this.table = table;
    this.options = options;
  }

  async connect() {
    this.socket = await dial(this.options.port, (message) => this.#receive(message));
    const abilities = { v: 1, legal: this.options.legal, formats: ["sprint"] };
    const welcome = await this.ask({ t: "hello", ...abilities, ...this.#claims }, "welcome");
    this.id = welcome.player;
    this.#claims.token = welcome.token;
  }

  command(request) {
    this.socket.send({ ...request, once: randomBytes(8).toString("hex") });
  }

  ping() {
    this.socket.send({ t: "ping" });
  }

  next(type) {
    return new Promise((resolve) => this.#awaited.set(type, resolve));
  }

  ask(request, type) {
    this.socket.send(request);
    return this.next(type);
  }

  move() {
    const move = this.seq === null ? undefined : this.options.line[this.seq];
    if (move === undefined) return false;
    this.socket.send({ t: "move", seq: ++this.seq, move, auto: this.options.auto, race: this.race });
    return true;
  }

  #receive(message) {
    const { meter } = this.options;
    if (message.t === "ack") {
      if (message.seq !== this.seq) throw new Error(`ack ${message.seq}, not ${this.seq}`);
      if (message.foundation > this.shown) this.scoredAt ??= this.sentAt;
      return meter.acked(this);
    }
    if (message.t === "error") throw new Error(message.message);
    if (message.t === "progress") this.#sawProgress(message);
    else if (message.t === "board" && this.seq === null) {
      [this.race, this.seq] = [message.race, message.seq];
      this.scoredAt = undefined;
      meter.dealt(this);
    } else if (message.t === "result") {
      this.seq = null;
      if (this === this.table[0]) this.#rematch();
    }
    this.#awaited.get(message.t)?.(message);
    this.#awaited.delete(message.t);
  }

  // The host times how long the second seat's cards take to reach its screen.
  #sawProgress({ players }) {
    const { meter } = this.options;
    const [host, rival] = this.table;
    meter.broadcasts++;
    const entry = this === host && rival && players.find(({ id }) => id === rival.id);
    if (!entry) return;
    const sentAt = rival.scoredAt ?? rival.sentAt; // The news can overtake the rival's own `ack`.
    if (entry.foundation > rival.shown && sentAt) meter.toRival.push(performance.now() - sentAt);
    rival.shown = entry.foundation;
    rival.scoredAt = undefined;
  }

  // The rematch draws a secret deal from the pool. The host then swaps it for one that we can win.
  #rematch() {
    this.options.meter.races++;
    this.command({ t: "rematch" });
    this.command({ t: "configure", seed: this.options.seed });
    this.command({ t: "start" });
  }
}

/** Races one real winning line after another, through result and rematch. */
export async function milliganTable(options) {
  const table = [];
  for (let index = 0; index < options.seats; index++) table.push(new Racer(table, options));
  await Promise.all(table.map((racer) => racer.connect()));
  const [host, ...guests] = table;
  const { seed, variant, format } = options;
  const create = { t: "create", seed, variant, format, countdown: 0, time_limit: 7200 };
  const { code } = await host.ask(create, "room");
  for (const racer of table) racer.code = code;
  await Promise.all(guests.map((guest) => guest.ask({ t: "join", code }, "room")));
  const dealt = Promise.all(table.map((racer) => racer.next("board")));
  host.command({ t: "start" });
  await dealt;
  return table;
}
