/** Talk and reactions: a panel before and after a race, and a strip beside the table during one. */

import { byId, make, setText, showIf, syncList, whileShown } from "../dom.js";
import { offers, recall, remember } from "../memory.js";
import { isolate } from "../words.js";
import { attempt, notify, onPress, openDialog } from "./dialogs.js";

/** @import {App} from "../app.js" */
/** @import {Reacted, Room, Said} from "#messages" */

/** @type {Record<string, [picture: string, words: string]>} */
const REACTIONS = {
  wave: ["👋", "Wave"],
  clap: ["👏", "Clap"],
  laugh: ["😄", "Laugh"],
  wow: ["😮", "Wow"],
  oops: ["🙈", "Oops"],
  good_game: ["🤝", "Good game"],
};
const LONGEST = 200;
const MUTES_KEPT = 200;
const LATEST_MS = 5000;
/** An empty box is still in use for this long after a key, as another line may follow. */
const TYPING_MS = 3000;

/** @param {App} app */
export default function talk({ session, transcript }) {
  const log = byId("talk-lines");
  const text = byId("talk-text", HTMLInputElement);
  const dialog = byId("talk-dialog", HTMLDialogElement);
  const latest = make("p", "latest");
  let muted = new Set(recall().muted);
  /** The rows of the log. @type {Map<Said | Reacted, HTMLElement>} */
  let rows = new Map();

  let typedAt = Number.NEGATIVE_INFINITY;
  let sending = Promise.resolve();

  /** The room has no label for somebody forgotten or banned, and their words go with it. */
  const lines = () => transcript.lines.filter(({ player }) => session.room?.labels[player]);
  const audible = () => lines().filter(({ player }) => !muted.has(player));

  /** @param {Said | Reacted} line */
  const speaker = (line) =>
    session.labelOf(line.player) + (line.t === "said" && line.watcher ? " (watching)" : "");

  function reactionButtons() {
    return Object.entries(REACTIONS).map(([reaction, [picture, words]]) => {
      const button = make("button", "", picture);
      button.title = button.ariaLabel = words;
      // The focus stays on the cards, so that Enter and the arrows still play.
      button.onmousedown = (event) => event.preventDefault();
      button.onclick = () => attempt(() => session.connection.request({ t: "react", reaction }));
      return button;
    });
  }

  /** The box is free for the next line at once. A line that is refused comes back to it. */
  function send() {
    const typed = text.value;
    const line = typed.replace(/\s+/g, " ").trim().normalize();
    const length = [...line].length;
    if (length > LONGEST) return notify(`That has ${length} characters; the most is ${LONGEST}.`);
    if (!line) return dialog.close();
    text.value = "";
    const say = () =>
      session.ask({ t: "say", text: line }).catch((refusal) => {
        text.value = `${typed} ${text.value}`.trimEnd();
        throw refusal;
      });
    sending = sending.then(() => attempt(say));
  }

  /** @param {string} player @param {boolean} silent */
  function mute(player, silent) {
    const others = (recall().muted ?? []).filter((id) => id !== player);
    muted = new Set((silent ? [...others, player] : others).slice(-MUTES_KEPT));
    remember({ muted: [...muted] });
    session.onChange();
  }

  /** Rows that stay are left alone, so that a screen reader hears only what is new. */
  function drawLog() {
    const before = rows;
    rows = new Map(audible().map((line) => [line, before.get(line) ?? logRow(line)]));
    for (const [line, row] of before) if (!rows.has(line)) row.remove();
    for (const [index, [line, row]] of [...rows].entries()) {
      setText(row.children[0], speaker(line));
      if (log.children[index] !== row) log.insertBefore(row, log.children[index] ?? null);
    }
  }

  /** @param {Said | Reacted} line */
  function logRow(line) {
    const mine = line.player === session.playerId;
    return make("p", mine ? "mine" : "", make("bdi", "who"), " ", make("bdi", "", content(line)));
  }

  function drawMutes() {
    const labels = new Map(lines().map((line) => [line.player, speaker(line)]));
    for (const { id, kind, label } of session.players) if (kind === "human") labels.set(id, label);
    labels.delete(session.playerId);
    const people = [...labels].map(([id, label]) => ({ id, label }));
    syncList(byId("mutes"), people, "mute-row", (part, { id, label }) => {
      const box = /** @type {HTMLInputElement} */ (part("muting"));
      setText(part("who"), label);
      box.checked = muted.has(id);
      box.onchange = () => mute(id, box.checked);
    });
    showIf({ muting: people.length });
  }

  function drawLatest() {
    const line = audible().at(-1);
    const fresh = line && session.connection.now() - line.at < LATEST_MS;
    // The picture comes first, since a long name is cut short.
    const words = (/** @type {Said | Reacted} */ line) =>
      line.t === "said"
        ? `${speaker(line)}: ${isolate(line.text)}`
        : `${content(line)} ${speaker(line)}`;
    setText(latest, fresh ? words(line) : "");
  }

  /** The one panel goes to whichever screen is on show. */
  function placePanel() {
    const screen = document.querySelector("main:not([hidden])")?.id;
    const slot = document.getElementById(`${screen}-talk`);
    if (slot && byId("talk").parentElement !== slot) slot.append(byId("talk"));
  }

  /** A change of screen has taken the focus from the box, and its keys would become moves. */
  function resumeTyping() {
    if (!text.value && performance.now() - typedAt > TYPING_MS) return;
    placePanel();
    if (!byId("race").hidden) openDialog(dialog);
    text.focus();
  }

  byId("talk-reactions").append(...reactionButtons());
  byId("race-reactions").append(latest, ...reactionButtons());
  whileShown("race-reactions", drawLatest);
  onPress("talk-send", send);
  onPress("open-talk", () => {
    openDialog(dialog);
    session.onChange();
  });
  for (const type of ["focus", "keydown"]) {
    text.addEventListener(type, () => {
      typedAt = performance.now();
    });
  }

  return {
    /** @param {Room} room @param {Element | null} [focused] before the screen was drawn */
    draw(room, focused) {
      const words = room.kind === "race";
      const on = offers("talk") && (words || room.kind === "quick");
      const rivals = session.players.some(
        ({ id, kind, status }) =>
          kind === "human" && id !== session.playerId && status !== "waiting",
      );
      const title = words ? "Talk" : "Reactions";
      setText("talk-title", title);
      setText("open-talk", title);
      setText("talk-hurry", session.racing ? "The race is on." : "The race is about to begin.");
      showIf({
        "talk-hurry":
          session.racing || (room.phase === "countdown" && session.me?.status === "playing"),
        talk: on,
        "open-talk": on,
        "talk-form": words,
        "race-reactions": on && (rivals || !session.me),
      });
      drawLatest();
      if (focused === text && document.activeElement !== text) resumeTyping();
      // Skipped while out of sight, since a race draws on every move.
      if (!byId("race").hidden && !dialog.open) return;
      placePanel();
      drawLog();
      drawMutes();
    },
  };
}

/** @param {Said | Reacted} line */
function content(line) {
  return line.t === "said" ? line.text : (REACTIONS[line.reaction]?.[0] ?? line.reaction);
}
