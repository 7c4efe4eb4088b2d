/** The faces of the cards, drawn from the symbols in the page. */

import { make, makeSvg } from "../dom.js";
import { RANKS } from "../net/moves.js";
import { cardName } from "../words.js";

// Each pip is a column (left, middle or right) and a height from 0 to 6.
const CORNERS = "l0 r0 l6 r6";
const EIGHT = `${CORNERS} l2 r2 l4 r4`;
/** @type {Record<string, string>} */
const PIPS = {
  2: "m0 m6",
  3: "m0 m3 m6",
  4: CORNERS,
  5: `${CORNERS} m3`,
  6: `${CORNERS} l3 r3`,
  7: `${CORNERS} l3 r3 m1.5`,
  8: `${CORNERS} l3 r3 m1.5 m4.5`,
  9: `${EIGHT} m3`,
  T: `${EIGHT} m1 m5`,
};

/** @param {string} suit @param {number} x @param {number} y @param {number} size */
function pip(suit, x, y, size, className = "") {
  const box = { x: x - size / 2, y: y - size / 2, width: size, height: size };
  return makeSvg("use", { href: `#suit-${suit}`, class: className, ...box });
}

/** @param {string} suit */
export function suitIcon(suit) {
  return makeSvg("svg", { viewBox: "0 0 2 2", class: "suit" }, pip(suit, 1, 1, 2));
}

/** @param {string} rank @param {string} suit */
function picture(rank, suit) {
  if (RANKS.indexOf(rank) > 9) {
    return [makeSvg("use", { href: `#court-${rank}` }), pip(suit, 50, 88, 17, "badge")];
  }
  if (rank === "A") return [pip(suit, 50, 50, 60)];
  const pips = PIPS[rank].split(" ").map((spot) => {
    const x = 26 + 24 * "lmr".indexOf(spot[0]);
    return pip(suit, x, 15 + 12.2 * Number(spot.slice(1)), 22, "fine");
  });
  return [...pips, pip(suit, 50, 52, 60, "coarse")];
}

/** @param {string} card */
const isRed = (card) => "DH".includes(card[1]);

/** For drawing only: what may move is the server's to say.
 * @param {string} under @param {string} card */
export const looksLikeRun = (under, card) =>
  isRed(under) !== isRed(card) && RANKS.indexOf(under[0]) === RANKS.indexOf(card[0]) + 1;

/** @param {string} card such as `TH` */
export function makeCard(card) {
  const [rank, suit] = card;
  const element = make(
    "button",
    isRed(card) ? "card red" : "card",
    make("span", "index", rank === "T" ? "10" : rank, suitIcon(suit)),
    makeSvg("svg", { viewBox: "0 0 100 108", class: "picture" }, ...picture(rank, suit)),
  );
  element.dataset.card = card;
  element.setAttribute("aria-label", cardName(card));
  return element;
}
