// One server under load: its connections, and what was measured of it.
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";

const OPENED_AT_ONCE = 50;
const MOST_PASSES = 20;
const PATIENCE_MS = 60_000;
const AFTERMATH_MS = 3000;
const HEARTBEAT_MS = 12_000; // The page pings every 10 s, and the terminal client every 15.

const total = (numbers) => numbers.reduce((sum, number) => sum + number, 0);

function percentile(numbers, share) {
  const sorted = Float64Array.from(numbers).sort();
  return sorted[Math.floor(share * (sorted.length - 1))] ?? null;
}

function perThread(pid, file) {
  const threads = readdirSync(`/proc/${pid}/task`);
  return threads.map((thread) => readFileSync(`/proc/${pid}/task/${thread}/${file}`, "utf8"));
}

const cpuMicros = (pid) => total(perThread(pid, "schedstat").map(parseFloat)) / 1000;

/** In hundredths of a second, but counting threads that have ended. */
function coarseMicros(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return 10_000 * total(fields.slice(11, 13).map(Number));
}

const childrenOf = (pid) => perThread(pid, "children").join(" ").match(/\d+/g)?.map(Number) ?? [];

export class Target {
  seats = [];
  acks = 0;
  broadcasts = 0;
  races = 0;
  toAck = [];
  toRival = [];
  slices = [];
  #waiting = 0;
  #turns = 0;
  #workerMicros = new Map(); // By pid, kept for those that have exited.
  #mayMove = () => false;

  constructor(plan) {
    this.plan = plan;
  }

  async open(openTable) {
    const { connections, seats, deals, idle = 0 } = this.plan;
    let opened = 0;
    const keepOpening = async () => {
      while (opened < (connections + idle) / seats) {
        const number = opened++;
        const deal = deals[number % deals.length];
        const table = await openTable({ ...this.plan, ...deal, number, meter: this });
        // Tables begin at evenly spread points of their races, as on a server that has run a while.
        const lead = this.plan.lead ?? Math.floor(((number * 0.618034) % 1) * deal.line.length);
        for (const seat of table) seat.lead = lead;
        if (number < connections / seats) this.seats.push(...table);
      }
    };
    await Promise.all(Array.from({ length: OPENED_AT_ONCE }, keepOpening));
    this.seats = this.seats
      .map((seat) => [Math.random(), seat])
      .sort(([a], [b]) => a - b)
      .map(([, seat]) => seat);
    this.#mayMove = (seat) => seat.lead-- > 0;
    for (const seat of this.seats) this.dealt(seat);
    await this.#quiet();
  }

  dealt(seat) {
    if (this.#mayMove(seat)) this.#move(seat);
  }

  acked(seat) {
    this.toAck.push(performance.now() - seat.sentAt);
    seat.sentAt = undefined;
    this.acks++;
    this.#waiting--;
    this.dealt(seat);
  }

  /** Play for a while. `interval` is each seat's ms between moves; 0 is flat out. */
  async play(interval, ms, { record }) {
    globalThis.gc();
    this.release();
    const stop = interval ? await this.#pace(interval) : this.#flatOut();
    await sleep(ms / 5);
    [this.toAck, this.toRival] = [[], []];
    const before = this.#reading();
    await sleep(ms);
    const after = this.#reading();
    const slice = { toAck: this.toAck.slice(), toRival: this.toRival.slice() };
    stop();
    await this.#quiet();
    for (const name of Object.keys(after)) slice[name] = after[name] - before[name];
    if (record) this.slices.push(slice);
  }

  /** Drop every connection, bring all back at once, and count the boards that are right. */
  async reconnect() {
    const began = performance.now();
    for (const racer of this.seats) racer.socket.hangUp();
    const resume = async (racer) => {
      await racer.connect();
      const board = await racer.ask({ t: "join", code: racer.code, resume: true }, "board");
      return board.seq === racer.seq;
    };
    const right = total(await Promise.all(this.seats.map(resume)));
    const seconds = (performance.now() - began) / 1000;
    await sleep(AFTERMATH_MS);
    return { right, seconds };
  }

  residentKiB() {
    return parseInt(readFileSync(`/proc/${this.plan.pid}/status`, "utf8").split("VmRSS:")[1]);
  }

  report() {
    const sum = (name) => total(this.slices.map((slice) => slice[name]));
    const spread = (name) => {
      const samples = this.slices.flatMap((slice) => slice[name]);
      return [percentile(samples, 0.5), percentile(samples, 0.99)];
    };
    const moves = sum("acks");
    return {
      moves_per_second: (1000 * moves) / sum("ms"),
      races_per_second: (1000 * sum("races")) / sum("ms"),
      cpu: sum("cpu") / moves,
      redis_cpu: sum("redis") / moves,
      worker_cpu: sum("workers") / moves,
      broadcasts: sum("broadcasts") / moves,
      to_ack: spread("toAck"),
      to_rival: spread("toRival"),
    };
  }

  #move(seat) {
    const now = performance.now();
    if (seat.sentAt !== undefined || !seat.move()) return false;
    seat.sentAt = now;
    this.#waiting++;
    return true;
  }

  #flatOut() {
    this.#mayMove = () => true;
    for (const seat of this.seats) this.#move(seat);
    return () => (this.#mayMove = () => false);
  }

  // A seat that is between races, or still waits for its `ack`, passes its turn to the next.
  async #pace(interval) {
    const { seats } = this;
    const pings = seats[0].ping ? interval / HEARTBEAT_MS : 0; // For each move.
    const meanGapMs = interval / seats.length / (1 + pings);
    const clock = new Worker(new URL("arrivals.mjs", import.meta.url), { workerData: meanGapMs });
    clock.on("message", () => {
      if (Math.random() * (1 + pings) < pings) {
        return seats[Math.floor(Math.random() * seats.length)].ping();
      }
      for (let left = MOST_PASSES; left > 0; left--) {
        if (this.#move(seats[this.#turns++ % seats.length])) return;
      }
    });
    await once(clock, "message");
    return () => clock.removeAllListeners("message").terminate();
  }

  async #quiet() {
    let [acks, progressAt] = [this.acks, performance.now()];
    while (this.#waiting) {
      if (this.acks > acks) [acks, progressAt] = [this.acks, performance.now()];
      if (performance.now() - progressAt > PATIENCE_MS) throw new Error("moves went unanswered");
      await sleep(10);
    }
    this.#mayMove = () => false;
    await sleep(300); // Broadcasts that are still due belong to this target's turn.
    this.#signal("SIGSTOP");
  }

  /** Let it run. It, or else its workers, are paused during the other targets' turns. */
  release() {
    this.#signal("SIGCONT");
  }

  #signal(signal) {
    const { kind, pid } = this.plan;
    // Milligan's own process would take a pause for an outage.
    for (const each of kind === "milligan" ? this.#workers() : [pid]) process.kill(each, signal);
  }

  #workers() {
    const { pid, redis_pid } = this.plan;
    return childrenOf(pid).filter((child) => child !== redis_pid);
  }

  #reading() {
    const { pid, redis_pid } = this.plan;
    for (const worker of this.#workers()) this.#workerMicros.set(worker, coarseMicros(worker));
    return {
      ms: performance.now(),
      acks: this.acks,
      broadcasts: this.broadcasts,
      races: this.races,
      cpu: cpuMicros(pid),
      redis: redis_pid ? cpuMicros(redis_pid) : 0,
      workers: total([...this.#workerMicros.values()]),
    };
  }
}
