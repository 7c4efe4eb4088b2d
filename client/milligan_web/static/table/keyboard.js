/** The terminal client's keys, and arrow keys that walk the cards. */

import { COLUMNS } from "../net/moves.js";

/** @import {Hand} from "./hand.js" */
/** @import {Table} from "./table.js" */

/** @type {Record<string, string>} */
const PUNCTUATION = { Comma: ",", Period: ".", Minus: "-", Equal: "=" };

/** The names that a key may go by, best first: what it types, then what it types on a US
 * keyboard. The number row goes by place alone, since on AZERTY its 6 types a minus.
 * @param {KeyboardEvent} event */
export function keyNames({ key = "", code = "", shiftKey }) {
  const byPlace = /^(?:Key|Digit)(.)$/.exec(code)?.[1] ?? PUNCTUATION[code] ?? "";
  if (code.startsWith("Digit") && !shiftKey) return [byPlace];
  return [key.toLowerCase(), code === "Slash" && shiftKey ? "?" : byPlace.toLowerCase()];
}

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
  /** @type {Record<string, (event: KeyboardEvent) => unknown>} */
  const keys = {
    ...repeatable,
    ...each([...COLUMNS, "r", "f"], (pile) => hand.choose(pile)),
    d: (event) => hand.deal(event),
    u: () => hand.undo(),
    ...each(["escape", "backspace"], () => hand.cancel()),
    ...commands,
  };

  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (!hand.run || table.isCovered || event.target instanceof HTMLInputElement) return;
    if (keyNames(event).includes("?")) return; // The help, on every screen.
    const key = keyNames(event).find((name) => name in keys) ?? "";
    // A held Enter would click the stock over and over.
    if (key in keys || (event.key === "Enter" && event.repeat)) event.preventDefault();
    if (!event.repeat || key in repeatable) keys[key]?.(event);
  });
}
