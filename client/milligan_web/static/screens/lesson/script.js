/** The lesson's ending, as a recorded game. A test plays it through the server's engine. */

/** @import {Position} from "../../net/moves.js" */
/** @typedef {{turn: string, task: string, why: string}} Step `turn` is as in a race file */

/** @type {Position} */
export const START = {
  columns: [
    "KH 9D",
    "KD QC",
    "JH TS",
    "KS QH",
    "JC JS 8H TD 9S",
    "KC QD JD",
    "TH TD TC 9D 9H 8S KD",
    "QS QD JD",
  ].map((column) => column.split(" ")),
  foundations: [13, 9, 8, 8, 13, 7, 13, 7],
  reserve: [],
  rows_left: 0,
};

const FOLLOWERS = "7f 5f 7f 7f 2f 5f 7f 7f 6f 7f 2f 5f 5f 4f 8f 2f 6f 8f 6f 8f 1f 2f 3f 4f";

/** A way into a dead end and out of it, and then the win. @param {string} variant
 * @returns {Step[]} */
export function stepsFor(variant) {
  const hasReserve = variant !== "millie";
  const kingsOnly = variant === "miss-milligan";
  const fillReserve = {
    turn: "8r",
    task: "Lift the other red jack into the reserve.",
    why: "It holds any one card or run. Fill it with care.",
  };
  const aside = hasReserve
    ? {
        turn: "5rx2",
        task: "Tap the red 10 to lift its run into the reserve.",
        why: `It covers a green card.${kingsOnly ? " The gap takes only a king." : ""}`,
      }
    : {
        turn: "53x2",
        task: "Move the red 10 and its 9 into the gap.",
        why: "They cover a green card.",
      };
  return [
    {
      turn: "1f",
      task: "Tap the 9 of diamonds to send it up.",
      why: "Get every card up, by suit, from ace to king. Green cards are needed next.",
    },
    {
      turn: "62",
      task: "Move the red jack onto the black queen.",
      why: "Columns build down in alternating colours. Tap it, or drag it.",
    },
    ...(hasReserve ? [fillReserve] : []),
    {
      turn: "u",
      task: "A dead end! Press Undo.",
      why: "No green card can be freed now. Undo takes back a move.",
    },
    { turn: "z", task: "Now press Restart.", why: "That takes back every move, for a fresh try." },
    { turn: "1f", task: "Send up the 9 of diamonds again.", why: "That move was fine." },
    {
      turn: "32x2",
      task: "Move the jack of hearts onto the black queen.",
      why: "Cards in order are a run, and move as one. A dark line shows where a run breaks.",
    },
    aside,
    { turn: "5f", task: "Send up the 8 of hearts.", why: "That uncovers a black jack." },
    {
      turn: hasReserve ? "r5x2" : "35x2",
      task: "Bring the red 10 back, onto the black jack.",
      why: hasReserve ? "A run leaves the reserve for a column whole." : "That frees the gap.",
    },
    {
      turn: `73 ${FOLLOWERS}`,
      task: "Move the king into the gap, and win.",
      why: `${kingsOnly ? "Only a king" : "Any card"} can fill a gap. Safe cards then go up by themselves.`,
    },
  ];
}
