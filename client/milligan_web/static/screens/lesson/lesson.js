/** A guided ending on the real table. Its script stands in for the server, which hears nothing. */

import { byId, make, setText, showIf } from "../../dom.js";
import { Refusal } from "../../net/connection.js";
import { readTransfer } from "../../net/moves.js";
import { Run } from "../../net/run.js";
import { Hand } from "../../table/hand.js";
import { listenToKeys } from "../../table/keyboard.js";
import { listenToPointer } from "../../table/pointer.js";
import { Table } from "../../table/table.js";
import { openDialog } from "../../widgets/dialogs.js";
import { VARIANTS } from "../../words.js";
import { lessonFor } from "./script.js";

/** @import {App} from "../../app.js" */
/** @import {Move} from "#requests" */
/** @import {Step} from "./script.js" */

const NUDGE = "Not that one. Play the card that is lit.";
const END = {
  task: "You cleared the table!",
  why: "In a race everyone gets the same cards. Most cards up wins, and the quicker breaks a tie.",
};

/** Returns the function that opens it. @param {App} app */
export default function lessonStage({ session }) {
  const dialog = byId("lesson", HTMLDialogElement);
  const table = new Table(byId("lesson-table"));
  /** @type {Run | null} */
  let run = null;
  const say = (/** @type {string} */ text) => setText("lesson-remark", text);
  const hand = new Hand(() => (dialog.open ? run : null), table, say);

  listenToPointer(table, hand);
  listenToKeys(table, hand, { escape: () => (hand.picked ? hand.cancel() : dialog.close()) });
  for (const id of ["lesson-skip", "lesson-done"]) byId(id).onclick = () => dialog.close();

  return (/** @type {{variant: string, format: string}} */ { variant, format }) => {
    const hasReserve = !VARIANTS[variant]?.noReserve;
    const deals = format === "classic";
    const { start, dealt, steps } = lessonFor({ deals, hasReserve });
    const game = `${Date.now()}`;
    const lesson = scriptedRun(start, dealt, steps);
    let shownStep = -1;

    lesson.onSetback = (setback) => {
      hand.explain(setback);
      say(steps[shownStep]?.turn === "d" ? "Deal first: tap the blue stock." : NUDGE);
    };
    lesson.onChange = () => {
      const { seq, legal: [wanted = ""] = [] } = lesson.board;
      table.show(lesson.shown, { game, hasReserve, sprint: false });
      const transfer = readTransfer(wanted);
      if (transfer) hand.suggest(transfer);
      else hand.refresh();
      table.pile("d").slot.classList.toggle("target", wanted === "d");
      if (seq === shownStep) return;
      shownStep = seq;
      const { task, why } = steps[seq] ?? END;
      byId("lesson-step").replaceChildren(make("b", "", task), why);
      Object.assign(byId("lesson-progress"), { max: steps.length, value: seq });
      showIf({ "lesson-skip": wanted, "lesson-done": !wanted, "lesson-seat": session.me });
      if (!wanted) byId("lesson-done").focus();
    };
    run = lesson;
    say("");
    showIf({ "lesson-done": false });
    openDialog(dialog);
    lesson.begin();
  };
}

/** A run in which the next step's move is the only one listed.
 * @param {import("../../net/moves.js").Position} start @param {string[]} dealt @param {Step[]} steps */
function scriptedRun(start, dealt, steps) {
  const movesOf = (/** @type {number} */ step) => steps[step]?.turn.split(" ") ?? [];
  const listed = (/** @type {number} */ seq) => ({ seq, legal: movesOf(seq).slice(0, 1) });
  const teacher = {
    ping() {},
    /** @param {Move} request */
    async request({ seq, move }) {
      await Promise.resolve(); // An answer never comes in the middle of its request.
      const moves = movesOf(seq - 1);
      const shorthands = [`${moves[0]?.[0]}*`, `${moves[0]?.slice(0, 2)}*`];
      if (seq !== run.board.seq + 1 || ![moves[0], ...shorthands].includes(move)) {
        throw new Refusal({ code: "illegal_move", message: NUDGE });
      }
      run.takeAck({ moves, dealt, ...listed(seq) });
    },
  };
  const run = new Run(teacher, { t: "board", race: "", ...start, ...listed(0) }, { undo: false });
  return run;
}
