/** Playing by finger or mouse: a tap sends a card to its best place, a drag puts it somewhere. */

import { COLUMNS } from "../net/moves.js";
import { CARD_RATIO } from "./layout.js";

/** @import {Hand} from "./hand.js" */
/** @import {Table} from "./table.js" */

const DRAG_THRESHOLD = 7;
// The second click of a double click would deal again, or play the card underneath.
const DOUBLE_CLICK_MS = 350;

/** @param {Table} table @param {Hand} hand @param {HTMLElement} dealButton */
export function listenToPointer(table, hand, dealButton) {
  let dragged = false;
  let lastClick = { pile: "", at: 0 };

  /** @param {string} pile @param {MouseEvent} event */
  function repeats(pile, { timeStamp, detail }) {
    const soon = timeStamp - lastClick.at < DOUBLE_CLICK_MS || (pile === "d" && detail === 2);
    const repeated = pile === lastClick.pile && soon;
    if (!repeated) lastClick = { pile, at: timeStamp };
    return repeated;
  }

  dealButton.addEventListener("click", (event) => repeats("d", event) || hand.deal());

  table.element.addEventListener("click", (event) => {
    const byKeyboard = event.detail === 0;
    if (!hand.run || (dragged && !byKeyboard)) return;
    const at = table.locate(event.target);
    if (!at) return hand.cancel();
    if (!byKeyboard && repeats(at.pile, event)) return;
    if (at.pile === "d") hand.deal();
    else if (byKeyboard || hand.picked) hand.choose(at.pile, at.count > 1 ? at.count : undefined);
    else if (at.count) hand.tap(at.pile, at.count);
  });

  table.element.addEventListener("pointerdown", (down) => {
    dragged = false;
    const at = table.locate(down.target);
    if (!hand.run || !at?.count || !down.isPrimary || down.button !== 0) return;
    const cards = table.pile(at.pile).cards.slice(-at.count);
    const listening = new AbortController();
    let [dx, dy] = [0, 0];

    /** @param {PointerEvent} event */
    const follow = (event) => {
      if (event.pointerId !== down.pointerId) return;
      [dx, dy] = [event.clientX - down.clientX, event.clientY - down.clientY];
      if (!dragged && Math.hypot(dx, dy) < DRAG_THRESHOLD) return;
      if (!dragged) hand.pick(at.pile, at.count);
      dragged = true;
      for (const card of cards) {
        card.classList.add("dragged");
        card.style.transform = `translate(${dx}px, ${dy}px)`;
      }
    };

    /** @param {PointerEvent} event */
    const release = (event) => {
      if (event.pointerId !== down.pointerId) return;
      listening.abort();
      if (!dragged) return;
      for (const card of cards) {
        card.classList.remove("dragged");
        card.style.transform = "";
      }
      // An answer from the server may have moved these cards while they were in the air.
      const now = table.locate(cards[0]);
      const intact = event.type === "pointerup" && now?.pile === at.pile && now.count === at.count;
      const target = intact ? pileUnder(table, hand, at, dx, dy) : undefined;
      table.drop(cards, dx, dy, () => {
        if (target && target !== at.pile) hand.put({ source: at.pile, target, count: at.count });
        else hand.cancel();
      });
    };

    const { signal } = listening;
    addEventListener("pointermove", follow, { signal });
    addEventListener("pointerup", release, { signal });
    addEventListener("pointercancel", release, { signal });
  });
}

/**
 * The pile that the dragged card covers most, favouring one that will take it.
 * @param {Table} table @param {Hand} hand @param {{pile: string, count: number}} from
 * @param {number} dx @param {number} dy
 */
function pileUnder(table, hand, from, dx, dy) {
  const [card] = table.pile(from.pile).cards.slice(-from.count);
  const { x, y, width } = table.spotOf(card);
  const moves = hand.movesFrom(from.pile).filter(({ count }) => count === from.count);
  let best = { pile: "", score: 0 };
  for (const [name, slot] of Object.entries(table.layout.slots)) {
    if (name === "d" || table.pile(name).group.hidden) continue;
    const depth = COLUMNS.includes(name) ? Number.POSITIVE_INFINITY : slot.width * CARD_RATIO;
    const breadth = slot.width + (name === "r" ? table.layout.reserveSpread : 0);
    const across = overlap(x + dx, width, slot.x, breadth);
    const down = overlap(y + dy, width * CARD_RATIO, slot.y, depth);
    const welcome = moves.some(({ target }) => target === name[0]);
    const score = across * down * (welcome ? 4 : 1);
    if (score > best.score) best = { pile: name[0], score };
  }
  return best.pile;
}

/** @param {number} a @param {number} aLength @param {number} b @param {number} bLength */
function overlap(a, aLength, b, bLength) {
  return Math.max(0, Math.min(a + aLength, b + bLength) - Math.max(a, b));
}
