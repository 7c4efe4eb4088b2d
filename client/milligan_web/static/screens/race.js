/** The countdown and the race: the table, the clock, the rivals and the tools. */

import { displayCode } from "../address.js";
import { byId, setText, showIf } from "../dom.js";
import { recall, remember } from "../memory.js";
import { graceStarter } from "../racers.js";
import { autoPlays, Hand, inputName, setbackNote } from "../table/hand.js";
import { listenToKeys } from "../table/keyboard.js";
import { listenToPointer } from "../table/pointer.js";
import { Table, UNDEALT } from "../table/table.js";
import { coachFor } from "../widgets/coach.js";
import { cues, sound } from "../widgets/cues.js";
import {
  attempt,
  confirmed,
  confirmedAtCost,
  notify,
  onPress,
  openDialog,
} from "../widgets/dialogs.js";
import { drawRivals } from "../widgets/rivals.js";
import { clock, dealSummary, plural, VARIANTS, variantTitle } from "../words.js";

/** @import {App} from "../app.js" */
/** @import {Room} from "#messages" */

const WAITING_NAMED = 3;
/** @type {Record<string, string>} */
const OUTCOMES = { won: "You cleared the table!", stuck: "A dead end" };
const UNDEALT_SPRINT = { ...UNDEALT, rows_left: 0 };

/** @param {App} app */
export default function raceScreen(app) {
  const { session } = app;
  const screen = byId("race");
  const table = new Table(byId("table"));
  const auto = byId("auto", HTMLInputElement);
  const sounds = byId("sounds", HTMLInputElement);
  const options = byId("options", HTMLDialogElement);
  let remark = "";

  /** @param {string} text */
  function say(text) {
    remark = text;
    tick();
  }

  const hand = new Hand(() => (session.racing ? session.run : null), table, say);
  const cue = cues(session);
  const coach = coachFor(app, hand);

  session.onSetback = (setback) => {
    if (session.racing) hand.explain(setback);
    else if (session.me?.status !== "won") notify(setbackNote(setback));
  };

  async function resign() {
    const race = session.room?.race;
    const chased = session.players.some(({ kind, ended }) => kind !== "human" && !ended);
    const text = `Your run ends here and keeps its score.${chased ? " Bots and ghosts play on." : ""}`;
    if (await confirmedAtCost(session, { of: "resign" }, "Resign?", text, "Resign")) {
      await session.ask({ t: "resign", race });
    }
  }

  /** A restart cannot be undone, so it needs a yes unless there is nothing to lose. */
  async function restart() {
    if (session.room?.format !== "sprint") return say("Only a sprint can be started again.");
    if (!session.room.undo) return say("This race has no undo, so you cannot start again.");
    const text = "The cards go back to the start. Your best score stands, and the clock runs on.";
    const stuck = session.me?.status === "stuck";
    if (stuck || (await confirmed("Start again?", text, "Start again"))) hand.restart();
  }

  async function end() {
    const race = session.room?.race;
    const begun = session.room?.phase === "racing";
    const text = begun ? "Every run stops at its score." : "The race is called off.";
    if (await confirmedAtCost(session, { of: "end" }, "End the race?", text, "End the race")) {
      await session.ask({ t: "end", race });
    }
  }

  async function leave() {
    const text = "Leaving resigns your run at its score.";
    if (
      !session.racing ||
      (await confirmedAtCost(session, { of: "resign" }, "Leave?", text, "Leave"))
    ) {
      await session.leave();
    }
  }

  function toggleAuto() {
    auto.checked = !autoPlays();
    remember({ auto: auto.checked });
    say(`Safe cards ${auto.checked ? "now" : "no longer"} go up by themselves.`);
    if (auto.checked) hand.playSafe();
  }

  auto.checked = autoPlays();
  auto.addEventListener("change", toggleAuto);
  sounds.checked = recall().sound ?? false;
  sounds.addEventListener("change", () => {
    remember({ sound: sounds.checked });
    sound("ahead");
  });
  onPress("open-options", () => openDialog(options));
  // The menu makes way, before the button acts, for whatever dialog that opens.
  const closeMenu = (/** @type {Event} */ { target }) =>
    target instanceof HTMLButtonElement && options.close();
  options.addEventListener("click", closeMenu, { capture: true });
  onPress("undo", () => hand.undo());
  onPress("restart", restart);
  onPress("stuck-restart", restart);
  onPress("stuck-undo", () => hand.undo());
  onPress("resign", resign);
  onPress("stuck-resign", resign);
  onPress("end", end);
  onPress("race-leave", leave);
  byId("deal").addEventListener("click", (event) => hand.deal(event));
  listenToPointer(table, hand);
  listenToKeys(table, hand, {
    a: toggleAuto,
    ...coach.keys,
    q: () => attempt(resign),
    z: restart,
  });
  addEventListener("resize", () => session.onChange());
  setInterval(tick, 200);

  /** Whatever changes with time alone. */
  function tick() {
    const { room, me } = session;
    if (!room || screen.hidden) return;
    const now = session.connection.now();
    const [start, finish] = [room.starts_at ?? now, room.ends_at ?? now];
    const left = finish - Math.max(now, start);
    const countsUp = room.kind === "practice" && left > 600_000;
    setText("clock", clock(countsUp ? now - start : left + 999));
    byId("clock").classList.toggle("urgent", left <= 120_000);
    const warning = session.racing && me?.retire_at;
    if (warning) setText("retire-clock", clock(warning - now));
    showIf({ retiring: warning });
    const current = cue(room);
    setText(
      "remark",
      session.racing ? remark || current || advice() : current || watcherAdvice(room),
    );
  }

  /** Says that the server is silent, and what is kept for it. */
  function connectionNote() {
    const { run, interrupted } = session;
    if (!interrupted && !run?.stalled) return "";
    const state = interrupted ? "Reconnecting…" : "No answer yet…";
    if (!run?.queue.length) return state;
    const names = run.unseen.slice(-WAITING_NAMED).map(inputName);
    if (run.unseen.length > names.length) names.unshift("…");
    const unseen = names.length ? ` To come: ${names.join(", ")}.` : "";
    return `${state} ${plural(run.queue.length, "move")} kept.${unseen}`;
  }

  function advice() {
    if (hand.hasPlayed) return "";
    if (session.room?.retry) return "Play on from here. It counts in no record.";
    const next = session.room?.format === "sprint" ? "Green ones go up next." : "No moves? Deal.";
    return `Tap a card to play it, or drag it. ${next}`;
  }

  /** @param {Room} room */
  function watcherAdvice(room) {
    const { me, rival } = session;
    if (room.phase !== "racing") return me?.status === "waiting" ? "You are in the next race." : "";
    if (rival) return "Choose them again to stop watching.";
    if (!me) return "You are watching. The cards stay hidden.";
    const offer = room.spectate ? " Choose a player to watch their table." : "";
    if (me.status === "waiting") return `You are in the next race.${offer}`;
    return me.ended ? offer.trim() : "";
  }

  return {
    open: () => say(""),
    /** @param {Room} room */
    draw(room) {
      const { run, rival, me, racing } = session;
      const counting = room.phase === "countdown" && me?.status !== "waiting";
      const notInRace = !me || me.status === "waiting";
      const sprint = room.format === "sprint";
      const undealt = sprint ? UNDEALT_SPRINT : UNDEALT;
      const position = rival ?? run?.shown ?? (notInRace ? null : undealt);
      const winner = graceStarter(room);
      const trouble = connectionNote();
      setText("link-state", trouble);
      const occasion = room.contest ? "club game" : room.kind;
      const where = room.kind === "race" ? `Room ${displayCode(room.code)}` : occasion;
      screen.classList.toggle("no-table", !position);
      table.element.classList.toggle("idle", !racing);
      const watched = session.players.find(({ id }) => id === rival?.player);
      setText("race-title", watched ? `${watched.label}’s table` : variantTitle(room.variant));
      setText("race-where", where);
      screen.classList.toggle("in-grace", Boolean(winner));
      const grace = winner === me ? "The others have" : `${winner?.label} finished! Time left:`;
      setText("grace", winner ? grace : "");
      const goal = sprint ? "First to put all 104 cards up wins. " : "";
      const terms = `${dealSummary(room)} ${room.stakes.text}`;
      setText("countdown-deal", goal + terms);
      setText("options-deal", terms);
      if (me?.ended) {
        setText("outcome-title", OUTCOMES[me.status] ?? "Your run is over");
        setText("outcome-score", `${plural(me.score, "card")} up in ${clock(me.ms)}`);
      }
      showIf({
        outcome: run && me?.ended && !rival && room.phase === "racing",
        "outcome-why": me?.status === "stuck",
        countdown: counting,
        stuck: racing && me?.status === "stuck",
        grace: winner,
        deal: racing && !sprint,
        restart: racing && sprint && room.undo,
        "stuck-undo": !run?.nothingToUndo,
        "stuck-restart": sprint,
        "link-state": trouble,
        undo: racing && room.undo,
        resign: racing,
        end: session.isHost && room.kind === "race",
      });
      byId("deal", HTMLButtonElement).disabled = !run?.shown.rows_left;
      table.show(position ?? undealt, {
        game: room.race + (rival?.player ?? ""),
        hasReserve: !VARIANTS[room.variant]?.noReserve,
        sprint,
      });
      drawRivals(session, room, { showAll: !position });
      coach.draw();
      hand.refresh();
      tick();
    },
  };
}
