/** Where each pile and card goes on a table of a given size. All in CSS pixels. */

import { COLUMNS } from "../net/moves.js";

/**
 * @typedef {{x: number, y: number, width: number}} Spot
 * @typedef {{slots: Record<string, Spot>, bottom: number, reserveSpread: number}} Layout
 */

export const CARD_RATIO = 1.4;
/** A narrower card has one large pip, and a strip deep enough for a finger. */
export const SMALL_CARD = 62;
export const FOUNDATIONS = [..."01234567"].map((index) => `f${index}`);

/** Below this a rank cannot be read, so some cards are folded to a mere edge instead. */
export const THINNEST_STRIP = 14;
const FOLDED_STRIP = 3;
const RUN_GAP = 2;
const KEY_LABEL = 20;

/** @param {number} width @param {number} height @returns {Layout} */
export function layOut(width, height) {
  return width > 1.1 * height && width > 380 ? wide(width, height) : upright(width, height);
}

/** The stock and foundations stand at the left, which leaves the columns the whole height.
 * @param {number} width @param {number} height */
function wide(width, height) {
  const pitch = Math.floor(Math.min(width / 10.3, height / 4.6, 136));
  const card = Math.round(pitch * 0.89);
  const small = Math.floor(Math.min(card * 0.9, (height - KEY_LABEL - 54) / 5 / CARD_RATIO));
  const side = 2 * small + 8 + Math.round(pitch * 0.32);
  const left = Math.round((width - side - 7 * pitch - card) / 2);
  const row = Math.round(small * CARD_RATIO) + 8;
  /** @type {Record<string, Spot>} */
  const slots = { d: { x: left + Math.round(small / 2) + 4, y: KEY_LABEL, width: small } };
  slots.r = { ...slots.d, x: left };
  for (const [index, pile] of FOUNDATIONS.entries()) {
    const y = KEY_LABEL + 18 + row * (1 + (index >> 1));
    slots[pile] = { x: left + (index % 2) * (small + 8), y, width: small };
  }
  for (const [index, pile] of COLUMNS.entries()) {
    slots[pile] = { x: left + side + index * pitch, y: KEY_LABEL, width: card };
  }
  return { slots, bottom: height - 4, reserveSpread: small + 8 };
}

/** A row of smaller cards on top: the foundations, then the stock.
 * @param {number} width @param {number} height */
function upright(width, height) {
  const pitch = (width - 4) / 8;
  const gap = Math.max(3, Math.round(pitch * 0.07));
  const card = Math.floor(pitch - gap);
  const left = 2 + gap / 2;
  const small = Math.floor(card * 0.75);
  /** @type {Record<string, Spot>} */
  const slots = {};
  for (const [index, pile] of FOUNDATIONS.entries()) {
    slots[pile] = { x: Math.round(left + index * (small + gap - 1)), y: 4, width: small };
  }
  const y = Math.round(small * CARD_RATIO) + KEY_LABEL + 2;
  for (const [index, pile] of COLUMNS.entries()) {
    slots[pile] = { x: Math.round(left + index * pitch), y, width: card };
  }
  slots.d = { x: slots[8].x + card - small, y: 4, width: small };
  slots.r = { ...slots.d, x: slots.f7.x + small + 5 * gap };
  return { slots, bottom: height - 2, reserveSpread: slots.d.x - slots.r.x };
}

/**
 * The spots of a pile's cards, each with the height of the strip that shows of it.
 * @param {Layout} layout @param {string} pile
 * @param {{breaks: boolean, parted: boolean}[]} cards does each begin a run, and after a gap?
 * @param {number} [focus] the index of a card that must be readable
 */
export function fanOut({ slots, bottom, reserveSpread }, pile, cards, focus) {
  const [slot, count] = [slots[pile], cards.length];
  const usual = slot.width < SMALL_CARD ? Math.min(slot.width * 0.62, 28) : slot.width * 0.34;
  if (!COLUMNS.includes(pile)) {
    // Only the first and last cards of the reserve's run need to be readable.
    const spread = pile === "r" ? reserveSpread : 0;
    const head = Math.min(spread * 0.8, slot.width * 0.95);
    const step = Math.min((spread - head) / Math.max(count - 2, 1), 6);
    const shift = (/** @type {number} */ index) => index && Math.round(head + (index - 1) * step);
    return cards.map((_, index) => ({ ...slot, x: slot.x + shift(index), strip: usual }));
  }
  const room = bottom - slot.y - slot.width * CARD_RATIO;
  const gaps = RUN_GAP * cards.filter(({ parted }) => parted).length;
  const even = Math.min(usual, (room - gaps) / Math.max(count - 1, 1));
  // A crowded column's last card may run off the table, as its index is at its top.
  const strips =
    even >= THINNEST_STRIP || count < 2 ? null : fold(cards, room + slot.width * 0.6, focus);
  let y = slot.y;
  return cards.map(({ parted }, index) => {
    const [top, strip] = [y + (parted && !strips ? RUN_GAP : 0), strips?.[index] ?? even];
    y = top + strip;
    return { ...slot, y: Math.round(top), strip };
  });
}

/**
 * Choose which buried cards of a crowded column stay readable: those nearest the focus, or with
 * no focus the ends of runs, starting from the exposed card.
 * @param {{breaks: boolean}[]} cards @param {number} room @param {number} [focus]
 */
function fold(cards, room, focus) {
  const buried = cards.length - 1;
  const edge = Math.min(FOLDED_STRIP, (room - 3 * THINNEST_STRIP) / buried);
  const readable = Math.floor((room - buried * edge) / (THINNEST_STRIP - edge));
  /** @param {number} index */
  const distance = (index) => {
    if (focus !== undefined) return Math.abs(index - focus);
    return buried - index + (cards[index].breaks || cards[index + 1].breaks ? 0 : buried);
  };
  const indices = [...Array(buried).keys()];
  const shown = indices.sort((a, b) => distance(a) - distance(b)).slice(0, readable);
  return cards.map((_, index) =>
    index === buried || shown.includes(index) ? THINNEST_STRIP : edge,
  );
}
