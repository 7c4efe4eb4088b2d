/** In practice: hints, word that the game is lost, and the way back to a win. */

import { byId, setText, showIf } from "../dom.js";
import { remember } from "../memory.js";
import { cardsOf, readTransfer } from "../net/moves.js";
import { cardName, pileName, plural } from "../words.js";
import { attempt, onPress } from "./dialogs.js";

/** @import {App} from "../app.js" */
/** @import {Hand} from "../table/hand.js" */
/** @import {Hint, Verdict} from "#messages" */

/** @param {App} app @param {Hand} hand */
export function coachFor(app, hand) {
  const { session } = app;
  const box = byId("coach", HTMLInputElement);
  /** The latest word that my game is lost. Moves keep it so, until one goes back.
   * @type {Hint | Verdict | null} */
  let loss = null;

  const isLost = () => loss && hand.run?.queue.every(({ move }) => move !== "u" && move !== "z");
  /** Whether that is of the position on the table. @param {Hint | Verdict | null} word */
  const isCurrent = (word) => word?.seq === hand.run?.board.seq && !hand.run?.queue.length;

  /** @param {Hint | Verdict | null} word */
  function noteLoss(word) {
    loss = word;
    session.onChange();
  }

  async function hint() {
    const answer = await session.ask({ t: "hint" });
    if (!hand.run || !isCurrent(answer)) return;
    if (answer.lost) {
      hand.say("Hint: no move wins from here.");
      return noteLoss(answer);
    }
    const transfer = readTransfer(answer.move ?? "");
    if (!transfer) return hand.say(answer.move ? "Hint: deal." : "No way forward is in sight.");
    const { source, target, count } = transfer;
    const card = cardsOf(hand.run.board, source).at(-count) ?? "";
    const under = /\d/.test(target) && cardsOf(hand.run.board, target).at(-1);
    const where = `${under ? `the ${cardName(under)}, in ` : ""}${pileName(target)}`;
    hand.suggest(transfer);
    hand.say(`Hint: the ${cardName(card)} to ${where}.`);
  }

  async function goBack() {
    if (!isLost()) return;
    // The way holds only for its own position, and a hint knows the way from this one.
    const way = isCurrent(loss) ? loss : await session.ask({ t: "hint" });
    const { back_to = null, undos = null } = way ?? {};
    if (back_to === null || !isCurrent(way)) return;
    if (undos === null) return app.practise({ retry: session.room?.race, at: back_to });
    for (let undone = 0; undone < undos; undone++) hand.undo();
    hand.say(`Back ${plural(undos, "move")}. From here you can still win.`);
  }

  /** @param {boolean} on */
  async function turn(on) {
    await session.ask({ t: "coach", on });
    remember({ coach: on });
    if (!on) noteLoss(null);
    hand.say(on ? "The coach is on." : "The coach is off. The menu turns it on again.");
  }

  session.connection.listen("verdict", (verdict) => {
    if (verdict.race === session.room?.race) noteLoss(verdict);
  });
  // One follows each undo and restart, and begins each game.
  session.connection.listen("board", ({ seq }) => loss && seq !== loss.seq && noteLoss(null));
  box.onchange = () => attempt(() => turn(box.checked));
  onPress("coach-off", () => turn(false));
  onPress("go-back", goBack);
  onPress("hint", hint);

  return {
    keys: { h: () => attempt(hint), b: () => attempt(goBack, byId("go-back")) },
    draw() {
      const practice = hand.run && session.room?.kind === "practice";
      if (!practice) loss = null;
      const hasWay = typeof loss?.back_to === "number";
      const undos = isCurrent(loss) && loss?.undos;
      box.checked = session.room?.coach ?? false;
      setText("go-back", undos ? `Go back ${plural(undos, "move")}` : "Go back");
      showIf({
        hint: practice,
        "coach-switch": practice,
        // With no way back, the notice of a dead end offers more.
        lost: isLost() && (hasWay || session.me?.status !== "stuck"),
        "go-back": hasWay,
        "coach-off": box.checked,
      });
    },
  };
}
