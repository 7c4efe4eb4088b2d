import assert from "node:assert/strict";
import test from "node:test";
import {
  afterMoves,
  foresee,
  readTransfer,
  writeTransfer,
} from "../milligan_web/static/net/moves.js";
import { board } from "./browser.js";

const RUN = board(["9S 8H 7C", "TD", "8D"], { legal: ["12x3", "13", "14", "14x2"], best: ["13"] });
const foreseen = (start, move, card) => {
  const transfer = foresee(start, { move, card });
  return transfer && writeTransfer(transfer);
};

test("notation is written as it was read, and an action is no transfer", () => {
  for (const move of ["35", "r6x12", "4f"]) assert.equal(writeTransfer(readTransfer(move)), move);
  for (const move of ["d", "u", "3*", "35*", "f3"]) assert.equal(readTransfer(move), null);
});

test("moves are carried out on a copy, and twin cards take a foundation each", () => {
  const start = board(["AH", "AH", "9S 8H"]);
  const after = afterMoves(start, ["1f", "2f", "3rx2", "d"], ["KC", "QC"]);
  assert.deepEqual(after.foundations, [0, 0, 0, 0, 1, 1, 0, 0]);
  assert.deepEqual(after.columns.slice(0, 3), [["KC"], ["QC"], []]);
  assert.deepEqual([after.reserve, after.rows_left], [["9S", "8H"], 11]);
  assert.deepEqual(start, board(["AH", "AH", "9S 8H"]));
});

test("a shorthand comes to what the server listed", () => {
  assert.equal(foreseen(RUN, "1*"), "13");
  assert.equal(foreseen(RUN, "14*"), "14x2");
  assert.equal(foreseen(RUN, "21"), undefined);
});

test("a tap moves the card and those on it to the first place listed, and none under it", () => {
  const start = { ...RUN, legal: ["12x3", "13", "1rx3", "1rx2", "1r"], best: ["12x3"] };
  assert.equal(foreseen(start, "1*", { name: "9S", depth: 0 }), "12x3");
  assert.equal(foreseen(start, "1*", { name: "8H", depth: 1 }), "1rx2");
  assert.equal(foreseen(start, "1*", { name: "7C", depth: 2 }), "13");
  assert.equal(foreseen({ ...start, legal: ["12x3"] }, "1*", { name: "7C", depth: 2 }), undefined);
  assert.equal(foreseen(start, "1*", { name: "7H", depth: 2 }), undefined);
});

test("a tap on the reserve's last card sends it up, or else the whole run back", () => {
  const start = board(["9S"], { reserve: ["8H", "7C"], legal: ["rf", "r1x2"] });
  const last = { name: "7C", depth: 1 };
  assert.equal(foreseen(start, "r*", last), "rf");
  assert.equal(foreseen({ ...start, legal: ["r1x2"] }, "r*", last), "r1x2");
});

test("with no list, only a move of cards that exist to a column or the reserve is drawn", () => {
  const unlisted = { ...RUN, legal: undefined };
  assert.equal(foreseen(unlisted, "21"), "21");
  for (const move of ["21x2", "2f", "2*", "21*", "d"])
    assert.equal(foreseen(unlisted, move), undefined);
});
