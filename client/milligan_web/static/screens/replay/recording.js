/** A race file, laid out for stepping through. It applies recorded moves and judges none. */

import { afterMoves, COLUMNS } from "../../net/moves.js";

/** @import {Position} from "../../net/moves.js" */
/** @import {RaceFile, FiledRun} from "#racefile" */
/**
 * @typedef {FiledRun & {turns: string[], times: number[], counts: number[]}} Recording
 *   `times` and `counts` begin with the start position
 */

/**
 * The state at the start and after each turn. Undo and restart return to an earlier one.
 * @template S @param {S} start @param {string[]} turns @param {(state: S, turn: string) => S} play
 */
export function retrace(start, turns, play) {
  let trail = [start];
  const states = turns.map((turn) => {
    if (turn === "z") trail = [start];
    else if (turn === "u") trail.pop();
    else trail.push(play(trail[trail.length - 1], turn));
    return trail[trail.length - 1];
  });
  return [start, ...states];
}

/** Every position of a game. @param {string[]} deck @param {string[]} turns
 * @param {string} [opening] the moves that lead to a sprint's start */
export function positionsOf(deck, turns, opening) {
  const rows = deck.length / COLUMNS.length;
  const row = (/** @type {number} */ left) =>
    deck.slice(-left * COLUMNS.length).slice(0, COLUMNS.length);
  /** @param {Position} position @param {string} turn */
  const play = (position, turn) => afterMoves(position, turn.split(" "), row(position.rows_left));
  /** @type {Position} */
  const dealt = {
    columns: row(rows).map((card) => [card]),
    foundations: COLUMNS.map(() => 0),
    reserve: [],
    rows_left: rows - 1,
  };
  return retrace((opening?.split(" ") ?? []).reduce(play, dealt), turns, play);
}

/** Everyone's game, best first. @param {RaceFile} file @returns {Recording[]} */
export function recordingsOf({ players, opening = "" }) {
  /** @param {number} count @param {string} moves */
  const addCardsUp = (count, moves) => count + moves.split("f").length - 1;
  const recordings = players.map((player) => {
    const turns = player.moves.map(([, turn]) => turn);
    const times = [0, ...player.moves.map(([ms]) => ms)];
    return { ...player, turns, times, counts: retrace(addCardsUp(0, opening), turns, addCardsUp) };
  });
  return recordings.sort((a, b) => a.place - b.place);
}

/** How many turns had been played by then. @param {Recording} recording @param {number} ms */
export const stepAt = ({ times }, ms) =>
  Math.max(
    0,
    times.findLastIndex((time) => time <= ms),
  );
