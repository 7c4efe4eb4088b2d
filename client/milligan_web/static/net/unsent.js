/** Keeps the moves that the server has not acknowledged, for a refresh or another tab. */

/** @import {Storage, Unsent} from "./run.js" */

const KEY = "milligan:unsent";
/** A player can be in a race, a daily, a challenge and a practice game at once. */
const RUNS = 4;

/** This tab's own, which another tab's saving must not wipe out. @type {Map<string, Unsent>} */
const own = new Map();

/** @returns {(Unsent & {run: string})[]} */
function read() {
  try {
    return [...JSON.parse(localStorage.getItem(KEY) ?? "[]")];
  } catch {
    return [];
  }
}

/** @param {string} player @param {string} race @returns {Storage} */
export function storageFor(player, race) {
  const run = `${player} ${race}`;
  return {
    load: () =>
      own.get(run)?.queue.length ? own.get(run) : read().find((kept) => kept.run === run),
    save(unsent) {
      own.set(run, unsent);
      const others = read().filter((kept) => kept.run !== run);
      try {
        localStorage.setItem(KEY, JSON.stringify([{ ...unsent, run }, ...others].slice(0, RUNS)));
      } catch {
        // With no storage, a refresh makes a new player, who has no use for these.
      }
    },
  };
}
