/** A replay's moves and findings, in words. */

import { cardsOf, readTransfer } from "../../net/moves.js";
import { cardName, pileName } from "../../words.js";

/** @import {Analysis} from "#messages" */
/** @import {Position} from "../../net/moves.js" */

/** @type {Record<string, string>} */
const ACTIONS = { d: "deal a row", u: "undo", z: "back to the start" };

/** @param {Position} position @param {string} move */
export function describe(position, move) {
  const transfer = readTransfer(move);
  if (!transfer) return ACTIONS[move];
  const { source, target, count } = transfer;
  const more = count > 1 ? ` and ${count - 1} more` : "";
  return `${cardName(cardsOf(position, source).at(-count) ?? "")}${more} to ${pileName(target)}`;
}

/** @param {Analysis} analysis */
export function finding({ line, slip }) {
  if (!line) return "No win was found, even from the start.";
  if (!slip) return "No move lost the game: there was still a win from where you stopped.";
  const verdict = slip.proved ? "lost the game" : "may have lost the game";
  const stock = slip.board.rows_left ? " The solver knew the stock, which you could not." : "";
  return `Your move ${slip.seq} ${verdict}. ${slip.why}${stock}`;
}
