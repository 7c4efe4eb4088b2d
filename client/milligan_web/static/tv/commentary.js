/** The turns of a race that are worth a word. */

import { CARDS } from "../racers.js";
import { clock, ordinal } from "../words.js";

/** @import {Player} from "#messages" */
/** @typedef {{text: string, weight: number, cheer?: boolean}} News */

const READING_MS = 3000;
const STALE_MS = 12_000;
const HOME_STRAIGHT = CARDS - 10;

/** @param {Player[]} before @param {Player[]} now both best first @returns {Generator<News>} */
function* turns(before, now) {
  for (const [index, racer] of now.entries()) {
    const { label, status, score, ms, place = 0 } = racer;
    const was = before.findIndex(({ id }) => id === racer.id);
    if (was < 0) continue;
    const changed = status !== before[was].status;
    if (changed && status === "won") {
      const text = `${label} finishes ${ordinal(place)}, in ${clock(ms)}!`;
      yield { text, weight: index ? 4 : 5, cheer: !index };
    } else if (changed && status === "stuck") {
      yield { text: `${label} has hit a dead end.`, weight: 0 };
    } else if (index < was && score > before[was].score) {
      const passed = before[index].label;
      if (!index) yield { text: `${label} takes the lead!`, weight: 3 };
      else yield { text: `${label} passes ${passed} for ${ordinal(place)}.`, weight: 1 };
    } else if (!index && score >= HOME_STRAIGHT && before[was].score < HOME_STRAIGHT) {
      yield { text: `${label} is on the home straight.`, weight: 2 };
    }
  }
}

export class Commentary {
  /** @type {Player[]} */
  #before = [];
  #latest = { text: "", weight: 0, at: 0 };

  /** @param {() => void} cheer */
  constructor(cheer) {
    this.cheer = cheer;
  }

  /** What to say now. A line stays long enough to be read, unless there is bigger news.
   * @param {Player[]} racers best first @param {number} now */
  follow(racers, now) {
    const [news] = [...turns(this.#before, racers)].sort((a, b) => b.weight - a.weight);
    this.#before = racers.map((racer) => ({ ...racer }));
    if (news && (news.weight > this.#latest.weight || now - this.#latest.at > READING_MS)) {
      this.#latest = { ...news, at: now };
      if (news.cheer) this.cheer();
    }
    return now - this.#latest.at < STALE_MS ? this.#latest.text : "";
  }
}
