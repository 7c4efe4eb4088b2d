/** Move notation, and carrying out moves that the server has allowed. Nothing here judges one. */

/** @import {Position} from "./protocol.js" */
/** @typedef {{source: string, target: string, count: number}} Transfer */

export const RANKS = "A23456789TJQK";
export const SUITS = "CDHS";
export const COLUMNS = [..."12345678"];

/** @param {string} move @returns {Transfer | null} */
export function readTransfer(move) {
  const found = /^([1-8r])([1-8rf])(?:x(\d+))?$/.exec(move);
  return found && { source: found[1], target: found[2], count: Number(found[3] ?? 1) };
}

/** @param {Transfer} transfer */
export function writeTransfer({ source, target, count }) {
  return source + target + (count > 1 ? `x${count}` : "");
}

/** @param {Position} position @param {string} pile `1` to `8`, or `r` */
export function cardsOf(position, pile) {
  return pile === "r" ? position.reserve : position.columns[Number(pile) - 1];
}

/**
 * @template {Position} P
 * @param {P} before @param {string[]} moves @param {string[]} [dealt]
 */
export function afterMoves(before, moves, dealt = []) {
  const position = structuredClone(before);
  for (const move of moves) {
    const transfer = readTransfer(move);
    if (transfer) {
      carry(position, transfer);
    } else if (move === "d") {
      for (const [column, card] of dealt.entries()) position.columns[column].push(card);
      position.rows_left -= 1;
    }
  }
  return position;
}

/** @param {Position} position @param {Transfer} transfer */
function carry(position, { source, target, count }) {
  const cards = cardsOf(position, source).splice(-count);
  if (target !== "f") {
    cardsOf(position, target).push(...cards);
    return;
  }
  for (const card of cards) position.foundations[foundationFor(position, card)]++;
}

/** Which of its suit's two foundations a card lands on, given that it may go up.
 * @param {Position} position @param {string} card */
export function foundationFor({ foundations }, card) {
  const first = 2 * SUITS.indexOf(card[1]);
  return foundations[first] === RANKS.indexOf(card[0]) ? first : first + 1;
}
