/** Move notation, and carrying out moves that the server has allowed. Nothing here judges one. */

/** @import {Board} from "#messages" */
/** @typedef {Pick<Board, "columns" | "foundations" | "reserve" | "rows_left">} Position */
/** @typedef {{source: string, target: string, count: number}} Transfer */
/** @typedef {{name: string, depth: number}} CardAt `depth` cards lie under it in its pile */
/**
 * A move as the player made it. With a `card`, it moves that card and whatever is on it by then.
 * @typedef {{move: string, auto: boolean, card?: CardAt, seq?: number, acked?: boolean}} Input
 */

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

/** The moves that the server lists from a pile. @param {Board} board @param {string} source */
export function movesFrom({ legal = [] }, source) {
  return legal.flatMap((move) => (move[0] === source && readTransfer(move)) || []);
}

/** How many cards lie from an input's card to its pile's end, or 0 if the card is not there.
 * @param {Position} position @param {Pick<Input, "move" | "card">} input */
export function countFrom(position, { move, card }) {
  const cards = cardsOf(position, move[0]);
  return card && cards[card.depth] === card.name ? cards.length - card.depth : 0;
}

/**
 * The transfer that an input comes to, if that can be told without the server. A board with no
 * `legal` is itself a prediction, and on it a move to a named pile is assumed to be legal.
 * @param {Board} board @param {Omit<Input, "auto">} input @returns {Transfer | undefined}
 */
export function foresee(board, input) {
  const [source, target] = input.move;
  if (!/[1-8r]/.test(source)) return undefined;
  const count =
    input.card && !input.seq ? countFrom(board, input) : readTransfer(input.move)?.count;
  if (count === 0) return undefined;
  const listed = movesFrom(board, source);
  if (target === "*") {
    if (!count) return listed.find((move) => board.best?.includes(writeTransfer(move)));
    // The server lists the best first. The reserve's run goes back to a column only as a whole.
    const whole = source === "r" ? listed.find((move) => move.count > count) : undefined;
    return listed.find((move) => move.count === count) ?? whole;
  }
  if (board.legal) {
    const fitting = listed.filter((move) => move.target === target);
    return fitting.sort((a, b) => b.count - a.count).find((move) => !count || move.count === count);
  }
  const drawable = count && count <= cardsOf(board, source).length && target !== "f";
  return drawable ? { source, target, count } : undefined;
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
