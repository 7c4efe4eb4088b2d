/** The terminal client's keys, and arrow keys that walk the cards. */

import { COLUMNS } from "../net/moves.js";

/** @import {Hand} from "./hand.js" */
/** @import {Table} from "./table.js" */

/** @param {Iterable<string>} keys @param {(key: string) => void} action */
function each(keys, action) {
  return Object.fromEntries([...keys].map((key) => [key, () => action(key)]));
}

/** @param {Table} table @param {Hand} hand @param {Record<string, () => unknown>} commands */
export function listenToKeys(table, hand, commands) {
  /** @param {number} step */
  function sideways(step) {
    const piles = ["d", "r", "f", ...COLUMNS].filter((name) => !table.pile(name).group.hidden);
    const from = table.locate(document.activeElement)?.pile ?? hand.picked?.source;
    table.focus(from ? (piles.at((piles.indexOf(from) + step) % piles.length) ?? from) : "1");
  }

  /** @param {number} step */
  function upwards(step) {
    const at = table.locate(document.activeElement);
    if (hand.picked) hand.resize(step);
    else table.focus(at?.pile ?? "1", (at?.count ?? 0) + step);
  }

  /** @type {Record<string, () => unknown>} */
  const repeatable = {
    arrowleft: () => sideways(-1),
    arrowright: () => sideways(1),
    arrowup: () => upwards(1),
    arrowdown: () => upwards(-1),
    ...each("<,-", () => hand.resize(-1)),
    ...each(">.+=", () => hand.resize(1)),
  };
  /** @type {Record<string, () => unknown>} */
  const keys = {
    ...repeatable,
    ...each([...COLUMNS, "r", "f"], (pile) => hand.choose(pile)),
    d: () => hand.deal(),
    u: () => hand.undo(),
    ...each(["escape", "backspace"], () => hand.cancel()),
    ...commands,
  };

  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (!hand.run || document.querySelector("dialog[open]")) return;
    const key = event.key.toLowerCase();
    // A held Enter would click the stock over and over.
    if (key in keys || (key === "enter" && event.repeat)) event.preventDefault();
    if (!event.repeat || key in repeatable) keys[key]?.();
  });
}
