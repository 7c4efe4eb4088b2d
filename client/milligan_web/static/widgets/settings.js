/** The lobby's settings. No change loses a seed or a ghost unless the host agrees. */

import { byId, setText, showIf } from "../dom.js";
import { offers } from "../memory.js";
import { Refusal } from "../net/connection.js";
import { clock, dealSummary, isolate, MODES, modeOf, plural } from "../words.js";
import { chosen, confirmed, notify } from "./dialogs.js";

/** @import {Room} from "#messages" */
/** @import {Configure} from "#requests" */
/** @import {Session} from "../net/session.js" */
/** @typedef {Omit<Configure, "t">} Change */

/** A change is broadcast after it is answered; until then the controls keep what was chosen. */
const BROADCAST_LAG_MS = 300;
const MOST_ROUNDS = 20;
const SWITCHES = /** @type {const} */ (["undo", "spectate", "rated", "listed", "announce"]);

/** @param {Session} session */
export function settingsForm(session) {
  const variant = byId("set-variant", HTMLSelectElement);
  const mode = byId("set-mode", HTMLSelectElement);
  const grace = byId("set-grace", HTMLSelectElement);
  const limit = byId("set-limit", HTMLSelectElement);
  const grade = byId("set-grade", HTMLSelectElement);
  const seed = byId("set-seed", HTMLInputElement);
  const rounds = byId("set-rounds", HTMLSelectElement);
  const pause = byId("set-pause", HTMLSelectElement);
  const box = (/** @type {string} */ name) => byId(`set-${name}`, HTMLInputElement);
  for (let count = 1; count <= MOST_ROUNDS; count++) {
    rounds.add(new Option(plural(count, "round"), `${count}`));
  }
  let unanswered = 0;
  /** Changes go one at a time. Resolves to whether the latest in flight was made. */
  let queue = Promise.resolve(true);
  /** The room's seed, known here before the broadcast tells it. */
  let roomSeed = "";
  /** Whether the box holds text that the server has not accepted. */
  let seedEdited = false;

  /** @param {() => Promise<boolean>} change */
  function enqueue(change) {
    unanswered++;
    const made = queue.then(change).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
      notify(error.message);
      return false;
    });
    queue = made;
    return made.finally(() => {
      if (queue === made) queue = Promise.resolve(true);
      setTimeout(() => {
        unanswered--;
        if (session.room) draw(session.room);
      }, BROADCAST_LAG_MS);
    });
  }

  /** @param {Change} change */
  async function send(change) {
    setText("lobby-deal", "Changing the settings…");
    await session.ask({ t: "configure", ...change });
    return true;
  }

  /** @param {Change} change one that brings a new deal */
  async function changeDeal(change) {
    const losses = [];
    if (roomSeed && change.seed === undefined) losses.push("The seed will be dropped.");
    if (session.room?.players.some(({ kind }) => kind === "ghost")) {
      losses.push("The ghosts raced this deal, so they will leave.");
    }
    if (losses.length && !(await confirmed("Change the deal?", losses.join(" "), "Change it"))) {
      return false;
    }
    await send(change);
    roomSeed = change.seed ?? "";
    return true;
  }

  /** Null if the host gives up. @param {string} text */
  async function meantSeed(text) {
    if (!text.trim()) return "";
    const [tidy, typed] = (await session.ask({ t: "read_seed", text })).readings;
    if (!typed) return tidy.seed;
    const difference = `As typed it is ${isolate(typed.spelled)}, which deals other cards.`;
    const answer = await chosen(
      `Did you mean ${isolate(tidy.spelled)}?`,
      difference,
      "Yes",
      "As typed",
    );
    return { yes: tidy.seed, other: typed.seed }[answer] ?? null;
  }

  async function applySeed() {
    if (!seedEdited) return true;
    const typed = seed.value;
    try {
      const meant = await meantSeed(typed);
      const applied = meant !== null && (meant === roomSeed || (await changeDeal({ seed: meant })));
      if (seed.value === typed) resetSeed();
      return applied;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      setText("seed-problem", `${error.message} Correct or clear the seed to start.`);
      showIf({ "seed-problem": true });
      return false;
    }
  }

  function resetSeed() {
    seedEdited = false;
    showIf({ "seed-problem": false });
  }

  /** @param {Room} room */
  function draw(room) {
    if (!session.isHost) resetSeed();
    if (unanswered) return;
    select(variant, room.variant, room.variant);
    select(mode, modeOf(room), modeOf(room));
    select(grace, `${room.grace ?? "none"}`, `${room.grace} s more`);
    select(limit, `${room.time_limit}`, clock(room.time_limit * 1000));
    grade.value = room.wanted_grade ?? "any";
    roomSeed = room.seed ?? "";
    if (!seedEdited) seed.value = roomSeed;
    rounds.value = `${room.rounds ?? "none"}`;
    select(pause, `${room.pause}`, `${room.pause} seconds`);
    for (const name of SWITCHES) box(name).checked = Boolean(room[name]);
    const shared = room.kind === "race";
    showIf({
      "choose-rounds": shared,
      "choose-pause": room.rounds,
      "choose-announce": room.rounds && offers("announce"),
      "choose-rated": shared,
      "choose-listed": shared && offers("quick"),
    });
    setText("lobby-deal", dealSummary(room));
  }

  /** @param {Change} change */
  const keepingSeed = (change) =>
    enqueue(() => changeDeal({ ...change, seed: roomSeed || undefined }));
  variant.onchange = () => keepingSeed({ variant: variant.value });
  mode.onchange = () => keepingSeed({ ...MODES[mode.value]?.settings });
  grace.onchange = () =>
    enqueue(() => send({ grace: grace.value === "none" ? "none" : Number(grace.value) }));
  grade.onchange = () => enqueue(() => changeDeal({ grade: grade.value }));
  limit.onchange = () => enqueue(() => send({ time_limit: Number(limit.value) }));
  rounds.onchange = () => enqueue(() => send({ rounds: Number(rounds.value) || "none" }));
  pause.onchange = () => enqueue(() => send({ pause: Number(pause.value) }));
  for (const name of SWITCHES) {
    box(name).onchange = () => enqueue(() => send({ [name]: box(name).checked }));
  }
  seed.onchange = () => enqueue(applySeed);
  seed.oninput = () => {
    seedEdited = true;
  };

  return {
    draw,
    reset: resetSeed,
    /** Whether the room is as the form shows it, once every change has been answered. */
    async applied() {
      // A tap on a button does not end the typing in Safari, and a refused seed is still there.
      const applied = (await queue) && (!seedEdited || (await enqueue(applySeed)));
      if (seedEdited) seed.focus();
      return applied;
    },
  };
}

/** Choose a value, adding it if another client picked one that we do not offer.
 * @param {HTMLSelectElement} menu @param {string} value @param {string} label */
function select(menu, value, label) {
  if (![...menu.options].some((option) => option.value === value)) {
    menu.add(new Option(label, value));
  }
  menu.value = value;
}
