/** What the ranked tables share. */

import { byId, make, setText, showIf, tableRow } from "../dom.js";
import { clock, ordinal, plural, tieBreak, withKind } from "../words.js";
import { attempt, onPress } from "./dialogs.js";

/** @import {NightStanding, RatingEntry} from "#messages" */

const RACES_TO_BE_RANKED = 5;
export const PAGE = 10;
const MOST_UNFOLDED = 8;

/** A name, with notes beneath it. @param {string} label @param {string[]} notes */
export const nameCell = (label, ...notes) =>
  make(
    "div",
    "",
    make("bdi", "name", label),
    ...notes.filter(Boolean).map((note) => make("small", "", note)),
  );

/** A cell's content, as the way to a replay.
 * @param {string} text @param {() => Promise<unknown>} open */
export function replayButton(text, open) {
  const button = make("button", "link replay name", text);
  button.ariaLabel = `Replay: ${text}`;
  button.onclick = () => attempt(open, button);
  return button;
}

/** A run's time, and how far behind the one above it is if the clock alone might not show it.
 * @param {{score: number, ms: number}} run @param {{score: number, ms: number}} [above] */
export function timeCell({ score, ms }, above) {
  const gap = above?.score === score ? ms - above.ms : 0;
  if (gap <= 0 || gap >= 1000) return clock(ms);
  return make("div", "", clock(ms), make("small", "gap", `+${(gap / 1000).toFixed(3)} s`));
}

/** @param {RatingEntry} me */
export function ratingNote({ rating, races, place }) {
  if (!races) return "You have had no rated race of this kind yet.";
  const yours = `Your rating is ${rating} after ${plural(races, "race")}`;
  if (place) return `${yours}: ${ordinal(place)} on the table.`;
  if (races >= RACES_TO_BE_RANKED) return `${yours}. Race again to return to the table.`;
  return `${yours}. It is provisional for ${RACES_TO_BE_RANKED - races} more.`;
}

/** Fill a table. A long one shows its top and my row until asked, so that what follows is in reach.
 * @param {string} id of the table; `ID-rows` is its body and `ID-all` its button
 * @param {HTMLElement[]} rows */
export function fillTable(id, rows) {
  const [table, button] = [byId(id), byId(`${id}-all`)];
  const draw = () => {
    const whole = button.ariaExpanded === "true";
    button.hidden = rows.length <= MOST_UNFOLDED;
    setText(button, whole ? "Show fewer" : `Show all ${rows.length}`);
    table.classList.toggle("folded-rows", !button.hidden && !whole);
  };
  byId(`${id}-rows`).replaceChildren(...rows);
  button.onclick = () => {
    button.ariaExpanded = `${button.ariaExpanded !== "true"}`;
    draw();
  };
  draw();
}

/** The rows of a night's or a series' table. @param {NightStanding[]} table */
export function pointsRows(table) {
  return table.map((row) => {
    const byRound = row.rounds.map((points) => points ?? "–").join(" + ");
    const note = row.rounds.length && row.kind !== "human" ? "takes no points" : byRound;
    const who = nameCell(row.label, note && withKind(row, note));
    const points = make("div", "", `${row.points}`, make("small", "gap", tieBreak(row, table)));
    return { id: row.id, cells: [ordinal(row.place), who, points] };
  });
}

/** @param {string} id @param {NightStanding[]} table @param {string | undefined} me */
export function fillPoints(id, table, me) {
  const rows = pointsRows(table).map((row) => tableRow(row.cells, { mine: row.id === me }));
  fillTable(id, rows);
}

/** Work the Previous and Next of a table. Returns a function to be told each page that is shown.
 * @param {string} table the prefix of its ids @param {(offset: number) => Promise<unknown>} load */
export function pager(table, load) {
  const previous = byId(`${table}-previous`, HTMLButtonElement);
  const next = byId(`${table}-next`, HTMLButtonElement);
  let first = 0;

  /** @param {number} step @param {HTMLButtonElement} pressed @param {HTMLButtonElement} other */
  async function turn(step, pressed, other) {
    await load(first + step * PAGE);
    if (pressed.disabled) other.focus();
  }

  onPress(previous.id, () => turn(-1, previous, next));
  onPress(next.id, () => turn(1, next, previous));
  return (/** @type {number} */ offset, /** @type {number} */ total) => {
    first = offset;
    setText(`${table}-range`, `${offset + 1}–${Math.min(offset + PAGE, total)} of ${total}`);
    previous.disabled = !offset;
    next.disabled = offset + PAGE >= total;
    showIf({ [`${table}-pages`]: total > PAGE, [`${table}-csv`]: total });
  };
}
