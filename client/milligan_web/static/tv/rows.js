/** Everybody's row. One element follows a player through every scene, and slides to its place. */

import { byId, make, motionAllowed, setText, syncList } from "../dom.js";
import { ordinal, plural, splitLabel } from "../words.js";

/** @import {Row, Scene} from "./scenes.js" */
/** @typedef {{left: number, top: number, width: number, height: number}} Slot in percent */

const MOST_WIDE_LANES = 5;
const MOST_LANES = 12;
const LEADERS = 8;
/** A night's table can outgrow the room's seats. */
const MOST_ROWS = 68;
const GOLDEN_ANGLE = 137.5;
const MOTION = { duration: 450, easing: "ease-in-out" };

/** @type {Map<string, number>} */
const hues = new Map();

/** Each newcomer's colour is far from those just before it. @param {string} id */
function hueOf(id) {
  if (!hues.has(id)) hues.set(id, 200 + GOLDEN_ANGLE * hues.size);
  return `${hues.get(id)}`;
}

/** @param {Row} row */
function initial({ kind, label }) {
  return { bot: "🤖", ghost: "👻" }[kind] ?? /[\p{L}\p{N}\p{So}]/u.exec(label)?.[0] ?? "";
}

/** @param {number} count @param {number} left @param {number} width @param {number} tallest
 * @returns {Slot[]} */
function columns(count, left, width, tallest) {
  const across = count <= MOST_LANES ? 1 : count <= 36 ? 2 : 3;
  const down = Math.ceil(count / across);
  const height = Math.min(100 / down, tallest);
  const top = left ? 0 : (100 - down * height) / 2;
  return Array.from({ length: count }, (_, index) => ({
    left: left + (Math.floor(index / down) * width) / across,
    top: top + (index % down) * height,
    width: width / across,
    height,
  }));
}

/** A few racers get a lane each. In a crowd, the leaders stay large. @param {Scene} scene */
function layOut({ name, rows, podium }) {
  const count = Math.min(rows.length, MOST_ROWS);
  if (name === "lobby") return { style: "strips", slots: columns(count, 38, 62, 12.5) };
  if (podium?.length) return { style: "strips", slots: columns(count, 46, 54, 12.5) };
  const style = count <= MOST_WIDE_LANES ? "lanes wide" : "lanes";
  if (count <= MOST_LANES) return { style, slots: columns(count, 0, 100, 36) };
  const slots = [...columns(LEADERS, 0, 38, 12.5), ...columns(count - LEADERS, 38, 62, 12.5)];
  return { style: "strips", slots };
}

/** @param {Scene} scene */
export function drawRows(scene) {
  const list = byId("rows");
  const { style, slots } = layOut(scene);
  const rows = scene.rows.slice(0, slots.length);
  list.className = `${style}${scene.finishLine ? " to-the-line" : ""}`;
  syncList(list, rows, "row", (part, row, element) => {
    const rose =
      scene.name === "racing" && (row.place ?? Number.NaN) < Number(element.dataset.place);
    if (rose) part("place").animate({ color: ["#7dffa8", "#7dffa8", "inherit"] }, 2000);
    element.dataset.place = `${row.place}`;
    element.dataset.mood = row.mood ?? "";
    element.style.setProperty("--hue", hueOf(row.id));
    setText(part("place"), row.place ? `${row.place}` : "");
    // A long name is cut before the number that tells it from another.
    const [name, number] = splitLabel(row.label);
    setText(part("name"), name);
    setText(part("number"), number);
    setText(part("runner"), initial(row));
    setText(part("note"), row.note ?? "");
    setText(part("value"), row.value ?? "");
    const slot = Object.entries(slots[rows.indexOf(row)]);
    glide(element, Object.fromEntries(slot.map(([side, percent]) => [side, `${percent}%`])));
    glide(part("fill"), { width: `${100 * (row.share ?? 0)}%` });
  });
}

/** Not a CSS transition, which would stop as a row is put at its new place in the list.
 * @param {HTMLElement} element @param {Record<string, string>} to */
function glide(element, to) {
  const read = () =>
    Object.fromEntries(Object.keys(to).map((key) => [key, element.style.getPropertyValue(key)]));
  const from = read();
  Object.assign(element.style, to);
  const moved = from.width && JSON.stringify(from) !== JSON.stringify(read());
  if (moved && motionAllowed()) element.animate([from, to], MOTION);
}

/** @param {Row[]} steps best first */
export function drawPodium(steps) {
  const list = byId("podium");
  const key = JSON.stringify(steps);
  list.hidden = !steps.length;
  if (list.dataset.key === key) return;
  list.dataset.key = key;
  const items = steps.map((row, index) => {
    const block = make(
      "div",
      "step",
      make("b", "", ordinal(row.place ?? 1)),
      plural(Number(row.value), "pt"),
    );
    const item = make(
      "li",
      "",
      make("span", "runner", initial(row)),
      make("bdi", "", row.label),
      block,
    );
    item.dataset.place = `${row.place}`;
    item.style.setProperty("--hue", hueOf(row.id));
    item.style.order = `${index % 2 ? -index : index}`;
    return item;
  });
  list.replaceChildren(...items);
}
