import assert from "node:assert/strict";
import test from "node:test";
import { board, reset, settle } from "./browser.js";

const { Refusal } = await import("../milligan_web/static/net/connection.js");
const { Run } = await import("../milligan_web/static/net/run.js");
const { storageFor } = await import("../milligan_web/static/net/unsent.js");

const START = board(["9S 8H", "9C", "KD 2C", "AC", "TH"], {
  legal: ["12", "4f"],
  best: ["12", "4f"],
});

let players = 0;

/** A run, and a note of all that it does. */
function begin(start = START, player = `${++players}`) {
  const log = { sent: [], refusers: [], setbacks: [], pings: 0 };
  const server = {
    ping: () => log.pings++,
    request({ seq, move }) {
      log.sent.push(`${seq}:${move}`);
      return new Promise((_, reject) => log.refusers.push(reject));
    },
  };
  const run = new Run(server, start, { undo: true, storage: storageFor(player, start.race) });
  run.onSetback = ({ cause, dropped }) => log.setbacks.push(`${cause} ${dropped}`);
  run.begin();
  log.refuse = (index, code) => {
    log.refusers[index](new Refusal({ code, message: "No." }));
    return settle();
  };
  return [run, log];
}

const type = (run, ...moves) => moves.map((move) => run.play({ move, auto: true }));
const touch = (run, move, name, depth) => run.play({ move, auto: true, card: { name, depth } });

test("typed moves are sent at once, and shown as far as they can be foreseen", (t) => {
  reset(t);
  const [run, log] = begin();
  type(run, "12*", "d", "35");
  assert.deepEqual(log.sent, ["1:12*", "2:d", "3:35"]);
  assert.deepEqual(run.shown.columns.slice(0, 2), [["9S"], ["9C", "8H"]]);
  assert.deepEqual(
    run.unseen.map(({ move }) => move),
    ["d", "35"],
  );
});

test("a tap waits for the board, and then goes where the server says", (t) => {
  reset(t);
  const [run, log] = begin();
  touch(run, "1*", "8H", 1);
  touch(run, "1*", "9S", 0);
  assert.deepEqual(log.sent, ["1:12"]);
  run.takeAck({ seq: 1, moves: ["12"], legal: ["15", "16"], best: ["15"] });
  assert.deepEqual(log.sent, ["1:12", "2:15"]);
  assert.deepEqual(run.shown.columns[4], ["TH", "9S"]);
});

test("a drag never moves the card under one that went up by itself", (t) => {
  reset(t);
  const [run, log] = begin();
  touch(run, "4*", "AC", 0);
  touch(run, "36", "2C", 1);
  run.takeAck({ seq: 1, moves: ["4f", "3f"], legal: ["36"] });
  assert.deepEqual([log.sent, log.setbacks], [["1:4f"], ["moved 0"]]);
});

test("a refusal keeps the later moves of cards, and counts the others that it drops", async (t) => {
  reset(t);
  const [run, log] = begin();
  touch(run, "35", "2C", 1);
  touch(run, "12", "8H", 1);
  type(run, "u", "d");
  await log.refuse(0, "illegal_move");
  assert.deepEqual([log.sent, log.setbacks], [["1:35", "1:12"], ["refused 2"]]);
});

test("after a rate limit the same moves are sent again, once", async (t) => {
  const pass = reset(t);
  const [run, log] = begin();
  type(run, "12", "d");
  await log.refuse(0, "rate_limited");
  await log.refuse(1, "out_of_order");
  await pass(500);
  assert.deepEqual([log.sent, log.setbacks], [["1:12", "2:d", "1:12", "2:d"], []]);
});

test("an unanswered move is a stall within two seconds, until it is answered", async (t) => {
  const pass = reset(t);
  const [run, log] = begin();
  type(run, "12");
  await pass(1000);
  assert.equal(run.stalled, false);
  await pass(900);
  assert.deepEqual([run.stalled, log.pings], [true, 1]);
  run.takeAck({ seq: 1, moves: ["12"], legal: [] });
  assert.equal(run.stalled, false);
});

test("a later page sends what this one could not, once it knows what did arrive", (t) => {
  reset(t);
  const [run] = begin(START, "fox");
  type(run, "12", "4f");
  touch(run, "1*", "9S", 0);
  assert.deepEqual(begin(START, "owl")[1].sent, []);

  const [next, log] = begin({ ...START, seq: 1, legal: ["4f"] }, "fox");
  assert.deepEqual(log.sent, ["1:12"]);
  next.takeAck({ seq: 1, moves: ["12"] });
  next.takeAck({ seq: 2, moves: ["4f"], legal: ["15x2"] });
  assert.deepEqual([log.sent, log.setbacks], [["1:12", "2:4f", "3:15x2"], []]);
});

/** A run that kept these moves while it was cut off, and then got that board. */
function resumed(moves, fields) {
  const [run, log] = begin({ ...START, seq: 5 });
  run.hold();
  type(run, ...moves);
  run.takeBoard({ ...START, ...fields });
  run.release();
  return [run, log];
}

test("kept moves are not played after another device's move", async (t) => {
  reset(t);
  const [run, log] = resumed(["12", "u"], { seq: 6 });
  assert.deepEqual(run.shown.columns, START.columns);
  await log.refuse(0, "out_of_order");
  assert.deepEqual([log.sent, log.setbacks, run.queue], [["6:12"], ["outdated 2"], []]);
});

test("a move that did arrive is not counted among those that were not played", (t) => {
  reset(t);
  const [run, log] = resumed(["12"], { seq: 9 });
  touch(run, "1*", "9S", 0);
  run.takeAck({ seq: 6, moves: ["12"] });
  assert.deepEqual([log.sent, log.setbacks, run.queue], [["6:12"], ["outdated 1"], []]);
});

test("kept moves are not played on an earlier board, or on other cards", (t) => {
  reset(t);
  for (const fields of [{ seq: 4 }, { seq: 5, reserve: ["2D"] }]) {
    const [, log] = resumed(["12", "d"], fields);
    assert.deepEqual([log.sent, log.setbacks], [[], ["outdated 2"]]);
  }
});

test("undo is shown at once, and stops at a deal even after a refresh", (t) => {
  reset(t);
  const [run] = begin(START, "elk");
  type(run, "12");
  run.takeAck({ seq: 1, moves: ["12", "4f"], legal: [] });
  assert.equal(run.nothingToUndo, false);
  type(run, "u");
  assert.deepEqual(run.shown.columns, START.columns);
  run.takeAck({ seq: 2, moves: ["u"] });
  run.takeBoard({ ...START, seq: 2 });
  type(run, "12", "d");
  run.takeAck({ seq: 3, moves: ["12"] });
  run.takeAck({ seq: 4, moves: ["d"], dealt: [] });
  assert.equal(run.nothingToUndo, true);
  assert.equal(begin(run.board, "elk")[0].nothingToUndo, true);
});
