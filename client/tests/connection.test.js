import assert from "node:assert/strict";
import test from "node:test";
import { board, http, reset, settle, sockets } from "./browser.js";

const { Session } = await import("../milligan_web/static/net/session.js");

const ROOM = {
  t: "room",
  code: "K7MQ4X",
  race: "race",
  kind: "race",
  phase: "racing",
  players: [],
};

let players = 0;

async function connected() {
  const session = new Session();
  session.connection.open("Fox");
  await sockets[0].greet();
  session.playerId = `${++players}`; // Each has kept moves of its own.
  return session;
}

async function racing() {
  const session = await connected();
  session.enter({ t: "join", code: ROOM.code });
  await sockets[0].answer(ROOM);
  sockets[0].receive(board(["8H", "9C"]));
  return session;
}

for (const [cause, status] of [
  ["no network", 0],
  ["a proxy with no server", 502],
]) {
  test(`with ${cause} no socket is tried, and one is within 5 s of its end`, async (t) => {
    const pass = reset(t);
    const { connection } = await connected();
    http.status = status;
    sockets[0].close();
    await pass(200_000);
    assert.deepEqual([sockets.length, http.asked[0]], [1, "/games/healthz"]);

    http.status = 200;
    await pass(5000);
    assert.equal(sockets.length, 2);
    await sockets[1].greet();
    assert.deepEqual([connection.reconnecting, sockets[1].sent[0].token], [false, "secret"]);
  });
}

test("a first connection that failed is not tried again until HTTP answers", async (t) => {
  reset(t);
  const { connection } = new Session();
  const opening = connection.open("Fox");
  sockets[0].close();
  await assert.rejects(opening, { code: "offline" });
  http.status = 0;
  await assert.rejects(connection.open("Fox"), { code: "offline" });
  assert.equal(sockets.length, 1);
});

test("a greeting that is refused for good ends the reconnecting", async (t) => {
  const pass = reset(t);
  const { connection } = await connected();
  const reasons = [];
  connection.onRejected = ({ reason }) => reasons.push(reason);
  sockets[0].close();
  await pass(300);
  await sockets[1].greet({ t: "error", code: "forbidden", message: "No.", reason: "banned" });
  await pass(20_000);
  assert.deepEqual([reasons, sockets.length], [["banned"], 2]);
});

test("a move into silence is sent again on a new socket, once the board has come", async (t) => {
  const pass = reset(t);
  const session = await racing();
  session.run.play({ move: "12", auto: false });
  await pass(7000);
  await sockets[1].greet();
  await sockets[1].answer(ROOM);
  assert.equal(sockets[1].sent.length, 2);
  sockets[1].receive(board(["8H", "9C"]));
  assert.deepEqual(
    sockets[1].sent.map((request) => request.move ?? request.t),
    ["hello", "join", "12"],
  );
});

test("moves that the next race overtakes are dropped with a word", async (t) => {
  reset(t);
  const session = await racing();
  const setbacks = [];
  session.onSetback = (setback) => setbacks.push(setback);
  session.run.play({ move: "12", auto: false });
  sockets[0].receive({ ...ROOM, race: "next", phase: "countdown" });
  await settle();
  assert.deepEqual([setbacks, session.run], [[{ cause: "outdated", dropped: 1 }], null]);
});
