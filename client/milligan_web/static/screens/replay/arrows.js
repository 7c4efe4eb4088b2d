/** Moves drawn as arrows over a table, so that two can show at once. */

import { makeSvg } from "../../dom.js";
import { foundationFor, readTransfer } from "../../net/moves.js";
import { CARD_RATIO } from "../../table/layout.js";

/** @import {Position} from "../../net/moves.js" */
/** @import {Table} from "../../table/table.js" */

/** Returns a function that draws moves, by class name, on the position that the table shows.
 * @param {Table} table */
export function arrowsOver(table) {
  const sheet = makeSvg("svg", { class: "arrows", "aria-hidden": "true" });
  let redraw = () => {};
  table.element.append(sheet);
  new ResizeObserver(() => redraw()).observe(table.element);

  /** @param {Position} position @param {string} move @param {number} side of the cards, 0 to 1 */
  function outline(position, move, side) {
    const { source = "d", target = "d", count = 1 } = readTransfer(move) ?? {};
    const first = table.pile(source).cards.at(-count);
    const card = first?.dataset.card ?? "";
    const pile = target === "f" ? `f${foundationFor(position, card)}` : target;
    const last = table.pile(pile).cards.at(-1);
    const from = first ? table.spotOf(first) : table.layout.slots.d;
    const end = first ? table.spotOf(table.pile(source).cards.at(-1) ?? first) : from;
    const to = last ? table.spotOf(last) : table.layout.slots[pile];
    const bottom = end.y + end.width * CARD_RATIO;
    const inset = 3 * side; // Both moves may be of the same cards.
    const [left, right] = [from.x + inset - 2, end.x + end.width - inset + 2];
    const frame = `M${left} ${from.y + inset - 2}H${right}V${bottom - inset + 2}H${left}Z`;
    if (!first) return frame;
    // From and to the lower halves, which leaves the cards' names readable.
    const across = 0.35 + 0.3 * side;
    const [x, y] = [to.x + across * to.width, to.y + to.width];
    const [startX, startY] = [end.x + across * end.width, end.y + end.width];
    const angle = Math.atan2(startY - y, startX - x);
    const barb = (/** @type {number} */ turn) =>
      `M${x} ${y}l${12 * Math.cos(angle + turn)} ${12 * Math.sin(angle + turn)}`;
    return `${frame}M${startX} ${startY}L${x} ${y}${barb(0.5)}${barb(-0.5)}`;
  }

  return (/** @type {Position} */ position, /** @type {Record<string, string>} */ moves) => {
    redraw = () =>
      sheet.replaceChildren(
        ...Object.entries(moves).map(([name, move], side) =>
          makeSvg("path", { class: name, d: outline(position, move, side) }),
        ),
      );
    redraw();
  };
}
