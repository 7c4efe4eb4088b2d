// One server under load: its connections, and what was measured of it.
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const OPENED_AT_ONCE = 50;
const PATIENCE_MS = 60_000;
const AFTERMATH_MS = 3000;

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
const childrenOf = (pid) => perThread(pid, "children").join(" ").split(" ").filter(Boolean);

export class Target {
  seats = [];
  acks = 0;
  broadcasts = 0;
  toAck = [];
  toRival = [];
  slices = [];
  #waiting = 0;
  #mayMove = () => false;

  constructor(plan) {
    this.plan = plan;
  }

  async open(openTable, lines) {
    const { connections, seats, idle = 0 } = this.plan;
    let opened = 0;
    const keepOpening = async () => {
      while (opened < (connections + idle) / seats) {
        const number = opened++;
        const deal = lines[number % lines.length];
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
    const stop = interval ? this.#pace(interval) : this.#flatOut();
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
    for (const racer of this.seats) racer.hangUp();
    const resume = async (racer) => {
      await racer.connect();
      const board = await racer.ask({ t: "join", code: racer.code }, "board");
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
      cpu: sum("cpu") / moves,
      redis_cpu: sum("redis") / moves,
      worker_cpu: sum("workers") / moves,
      broadcasts: sum("broadcasts") / moves,
      to_ack: spread("toAck"),
      to_rival: spread("toRival"),
    };
  }

  #move(seat) {
    if (seat.sentAt !== undefined || !seat.move()) return;
    seat.sentAt = performance.now();
    this.#waiting++;
  }

  #flatOut() {
    this.#mayMove = () => true;
    for (const seat of this.seats) this.#move(seat);
    return () => (this.#mayMove = () => false);
  }

  #pace(interval) {
    const began = performance.now();
    let turns = 0;
    const timer = setInterval(() => {
      const due = ((performance.now() - began) / interval) * this.seats.length;
      for (; turns < due; turns++) {
        this.nextSeat = ((this.nextSeat ?? 0) + 1) % this.seats.length;
        this.#move(this.seats[this.nextSeat]);
      }
    }, 1);
    return () => clearInterval(timer);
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
  }

  #reading() {
    const { pid, redis_pid } = this.plan;
    return {
      ms: performance.now(),
      acks: this.acks,
      broadcasts: this.broadcasts,
      cpu: cpuMicros(pid),
      redis: redis_pid ? cpuMicros(redis_pid) : 0,
      workers: total(childrenOf(pid).filter((child) => child != redis_pid).map(cpuMicros)),
    };
  }
}
