/** The lesson's ending, as a recorded game. A test plays it through the server's engine. */

/** @import {Position} from "../../net/moves.js" */
/** @typedef {{turn: string, task: string, why: string}} Step `turn` is as in a race file */

const COLUMNS = ["KS QH", "9H TS 8H", "JC TH JD", "KH QC", "TD 9S QD", "KC JH", "KD QS", "JS"];
const FOUNDATIONS = [13, 10, 13, 9, 13, 7, 13, 8];

/** @type {Step} */
const DEAL = {
  turn: "d",
  task: "Tap the stock to deal.",
  why: "When you run out of moves, deal a card onto every column. This is the last of twelve rows.",
};
/** @type {Step[]} */
const BUILDING = [
  {
    turn: "2f",
    task: "Tap the 8 of hearts to send it up.",
    why: "The eight foundations go up by suit, from ace to king. The aim is to get every card there.",
  },
  {
    turn: "23",
    task: "Move the black 10 onto the red jack.",
    why: "Columns build down in alternating colours. Drag it there, or just tap it.",
  },
  { turn: "2f", task: "Send up the 9 of hearts.", why: "That is what the 10 was covering." },
  {
    turn: "34x2",
    task: "Move the red jack onto the black queen.",
    why: "Cards in order are a run, and move as one: the 10 comes along.",
  },
];
/** @type {Step} */
const RESERVE = {
  turn: "5r",
  task: "Lift the red queen into the reserve.",
  why: "She is in the way, with no black king to go on. Once the stock is empty, the reserve holds one card or run.",
};
/** @type {Step} */
const GAP = {
  turn: "52",
  task: "Move the red queen to the empty column.",
  why: "She is in the way, with no black king to go on. In this game any card can fill a gap.",
};

/**
 * @param {{deals: boolean, hasReserve: boolean}} game
 * @returns {{start: Position, dealt: string[], steps: Step[]}}
 */
export function lessonFor({ deals, hasReserve }) {
  const columns = COLUMNS.map((column) => column.split(" "));
  const dealt = deals ? columns.flatMap((column) => column.splice(-1)) : [];
  const aside = hasReserve ? RESERVE : GAP;
  const win = {
    turn: `5f 3f 4f 5f 3f 4f 6f 8f 1f 4f 7f ${aside.turn[1]}f 1f 4f 6f 7f`,
    task: "Send up the 9 of spades, and win.",
    why: "Cards that are no longer needed follow by themselves.",
  };
  return {
    start: { columns, foundations: FOUNDATIONS, reserve: [], rows_left: deals ? 1 : 0 },
    dealt,
    steps: [...(deals ? [DEAL] : []), ...BUILDING, aside, win],
  };
}
