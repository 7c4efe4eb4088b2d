/** Playing by finger or mouse: a tap sends a card to its best place, a drag puts it somewhere. */

import { COLUMNS } from "../net/moves.js";
import { isDoubleTap } from "../widgets/double-tap.js";
import { CARD_RATIO } from "./layout.js";

/** @import {Hand} from "./hand.js" */
/** @import {Table} from "./table.js" */

const DRAG_THRESHOLD = 7;
/** A finger that slides no further than this meant to tap. */
const TAP_SLIDE = 16;
/** A browser may send a gesture's `click` this long after its end. */
const CLICK_LAG_MS = 500;

/**
 * Taps are taken from pointer events. A `click` is not sent for a second finger, or when the
 * card has moved since it was touched.
 * @param {Table} table @param {Hand} hand
 */
export function listenToPointer(table, hand) {
  let gestureEndedAt = Number.NEGATIVE_INFINITY;

  /** @param {Element | null} element @param {boolean} byKeyboard */
  function press(element, byKeyboard) {
    const at = table.locate(element);
    if (!byKeyboard && isDoubleTap()) hand.say("A double tap counts as one.");
    else if (!at) hand.cancel();
    else if (byKeyboard || hand.picked) hand.choose(at.pile, at.count > 1 ? at.count : undefined);
    else if (element?.matches(".folded")) table.unfold(at.pile, at.count);
    else if (at.count && at.pile !== "f") hand.tap(at.pile, at.count);
  }

  table.element.addEventListener("click", (event) => {
    if (!hand.run || !(event.target instanceof Element)) return;
    const byKeyboard = event.detail === 0;
    if (!byKeyboard && event.timeStamp - gestureEndedAt < CLICK_LAG_MS) return;
    if (table.locate(event.target)?.pile === "d") hand.deal(event);
    else press(event.target.closest("button"), byKeyboard);
  });

  table.element.addEventListener("pointerdown", (down) => {
    gestureEndedAt = Number.NEGATIVE_INFINITY;
    const card = table.cardAt(down);
    const at = table.locate(card);
    if (!card || !at || down.button !== 0) return;
    if (!hand.run) return card.matches(".folded") && table.unfold(at.pile, at.count);
    const cards = table.pile(at.pile).cards.slice(-at.count);
    const listening = new AbortController();
    let [dx, dy, furthest] = [0, 0, 0];

    /** @param {PointerEvent} event */
    const follow = (event) => {
      if (event.pointerId !== down.pointerId) return;
      [dx, dy] = [event.clientX - down.clientX, event.clientY - down.clientY];
      const distance = Math.hypot(dx, dy);
      if (furthest <= TAP_SLIDE && distance > TAP_SLIDE) {
        const now = table.locate(card);
        if (now && now.pile !== "f") hand.lift(now.pile, now.count);
      }
      furthest = Math.max(furthest, distance);
      if (furthest < DRAG_THRESHOLD) return;
      for (const { classList, style } of cards) {
        classList.add("dragged");
        style.transform = `translate(${dx}px, ${dy}px)`;
      }
    };

    /** @param {PointerEvent} event */
    const finish = (event) => {
      // An answer from the server may have moved these cards while they were held.
      const now = table.locate(card);
      if (event.type !== "pointerup" || !hand.run || !now || now.pile === "f") return hand.cancel();
      if (furthest <= TAP_SLIDE) return press(card, false);
      const target = now.pile === at.pile && pileUnder(table, hand, now);
      if (target && target !== now.pile) hand.put({ source: now.pile, target, count: now.count });
      else hand.cancel();
    };

    /** @param {PointerEvent} event */
    const release = (event) => {
      if (event.pointerId !== down.pointerId) return;
      listening.abort();
      gestureEndedAt = event.timeStamp;
      if (furthest < DRAG_THRESHOLD) return finish(event);
      for (const { classList, style } of cards) {
        classList.remove("dragged");
        style.transform = "";
      }
      table.drop(cards, dx, dy, () => finish(event));
    };

    const { signal } = listening;
    addEventListener("pointermove", follow, { signal });
    addEventListener("pointerup", release, { signal });
    addEventListener("pointercancel", release, { signal });
  });
}

/**
 * The pile that the dropped card covers most, favouring one that will take it.
 * @param {Table} table @param {Hand} hand @param {{pile: string, count: number}} from
 */
function pileUnder(table, hand, from) {
  const [card] = table.pile(from.pile).cards.slice(-from.count);
  const { x, y, width } = table.spotOf(card);
  const moves = hand.movesFrom(from.pile).filter(({ count }) => count === from.count);
  let best = { pile: "", score: 0 };
  for (const [name, slot] of Object.entries(table.layout.slots)) {
    if (name === "d" || table.pile(name).group.hidden) continue;
    const depth = COLUMNS.includes(name) ? Number.POSITIVE_INFINITY : slot.width * CARD_RATIO;
    const breadth = slot.width + (name === "r" ? table.layout.reserveSpread : 0);
    const across = overlap(x, width, slot.x, breadth);
    const down = overlap(y, width * CARD_RATIO, slot.y, depth);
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
