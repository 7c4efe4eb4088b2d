/** A guided ending on the real table. Its script stands in for the server, which hears nothing. */

import { currentRoute } from "../../address.js";
import { byId, make, setText, showIf } from "../../dom.js";
import { Refusal } from "../../net/connection.js";
import { afterMoves, readTransfer } from "../../net/moves.js";
import { Run } from "../../net/run.js";
import { Hand } from "../../table/hand.js";
import { listenToKeys } from "../../table/keyboard.js";
import { listenToPointer } from "../../table/pointer.js";
import { Table } from "../../table/table.js";
import { onPress, openDialog } from "../../widgets/dialogs.js";
import { MODES, VARIANTS } from "../../words.js";
import { retrace } from "../replay/recording.js";

/** @import {App} from "../../app.js" */
/** @import {Move} from "#requests" */
/** @import {Position} from "../../net/moves.js" */
/** @typedef {{turn: string, task: string, why: string, only?: string[]}} Step `turn` is as in a
 * race file, and the last step has none; `only` lists the variants that have the step */

/** The terminal client teaches from the same file. @type {{start: Position, steps: Step[]}} */
const SCRIPT = await (await fetch(new URL("script.json", import.meta.url))).json();

const NUDGE = "Not that one. Play the card that is lit.";
/** The buttons that some steps ask for, by their move. @type {Record<string, string>} */
const TOOLS = { u: "undo", z: "restart" };
const FIRST_SPRINT = { ...MODES.short.settings, grade: "easy", coach: true };

/** Returns the function that opens it. @param {App} app */
export default function lessonStage(app) {
  const { session } = app;
  const dialog = byId("lesson", HTMLDialogElement);
  const table = new Table(byId("lesson-table"));
  /** @type {Run | null} */
  let run = null;
  let variant = "";
  const say = (/** @type {string} */ text) => setText("lesson-remark", text);
  const hand = new Hand(() => (dialog.open ? run : null), table, say);

  listenToPointer(table, hand);
  listenToKeys(table, hand, {
    z: () => hand.restart(),
    escape: () => (hand.picked ? hand.cancel() : dialog.close()),
  });
  for (const id of ["lesson-skip", "lesson-done"]) onPress(id, () => dialog.close());
  onPress("lesson-undo", () => hand.undo());
  onPress("lesson-restart", () => hand.restart());
  onPress("lesson-sprint", () => {
    dialog.close();
    return app.practise({ variant, ...FIRST_SPRINT });
  });

  /** @param {Step[]} steps @param {number} seq */
  function announce(steps, seq) {
    const { task, why, turn } = steps[seq];
    // Somebody with a room to be in is not led away from it.
    const next = session.room || currentRoute().isLink ? "lesson-done" : "lesson-sprint";
    byId("lesson-step").replaceChildren(make("b", "", task), why);
    Object.assign(byId("lesson-progress"), { max: steps.length - 1, value: seq });
    for (const [move, tool] of Object.entries(TOOLS)) {
      byId(`lesson-${tool}`).hidden = !turn;
      byId(`lesson-${tool}`).classList.toggle("primary", turn === move);
    }
    showIf({ "lesson-skip": turn, "lesson-seat": session.me });
    showIf({ "lesson-done": false, "lesson-sprint": false, [next]: !turn });
    if (!turn) byId(next).focus();
  }

  return (/** @type {string} */ chosen) => {
    variant = chosen;
    const steps = SCRIPT.steps.filter(({ only }) => only?.includes(variant) ?? true);
    const look = { game: `${Date.now()}`, hasReserve: !VARIANTS[variant]?.noReserve, sprint: true };
    const lesson = scriptedRun(steps);
    let shownStep = -1;

    lesson.onSetback = (setback) => {
      hand.explain(setback);
      const tool = TOOLS[steps[shownStep]?.turn];
      say(tool ? `Press ${byId(`lesson-${tool}`).textContent}, below.` : NUDGE);
    };
    lesson.onChange = () => {
      const { seq, legal: [wanted = ""] = [] } = lesson.board;
      table.show(lesson.shown, look);
      const transfer = readTransfer(wanted);
      if (transfer) hand.suggest(transfer);
      else hand.refresh();
      if (seq !== shownStep) announce(steps, seq);
      shownStep = seq;
    };
    run = lesson;
    openDialog(dialog);
    lesson.begin();
    say("Tap the card that is lit, or drag it.");
  };
}

/** A run in which the next step's move is the only one listed. @param {Step[]} steps */
function scriptedRun(steps) {
  const turns = steps.slice(0, -1).map(({ turn }) => turn);
  const positions = retrace(SCRIPT.start, turns, (before, turn) =>
    afterMoves(before, turn.split(" ")),
  );
  /** @param {number} seq @returns {import("#messages").Board} */
  const boardAt = (seq) => {
    const legal = turns[seq]?.split(" ", 1) ?? [];
    return { t: "board", race: "", ...positions[seq], seq, legal };
  };
  const teacher = {
    ping() {},
    /** @param {Move} request */
    async request({ seq, move }) {
      await Promise.resolve(); // An answer never comes in the middle of its request.
      const [wanted = ""] = run.board.legal ?? [];
      const spellings = [wanted, `${wanted[0]}*`, `${wanted.slice(0, 2)}*`];
      if (seq !== run.board.seq + 1 || !spellings.includes(move)) {
        throw new Refusal({ code: "illegal_move", message: NUDGE });
      }
      run.takeAck({ ...boardAt(seq), moves: turns[seq - 1].split(" ") });
      if (wanted in TOOLS) run.takeBoard(boardAt(seq));
    },
  };
  const run = new Run(teacher, boardAt(0), { undo: false });
  return run;
}
