/** The turns of a race that are worth a word to somebody in it. */

import { CARDS, graceStarter, racers } from "../racers.js";

/** @import {Room} from "#messages" */
/** @import {Session} from "../net/session.js" */
/** @typedef {{text: string, mood?: "ahead" | "behind" | "finish"}} News */

/** Returns a function that is shown each state of the room, and returns what is new in it.
 * @param {Session} session */
export function commentator(session) {
  let race = "";
  /** @type {Set<string>} */
  let known = new Set();
  /** Who is ahead of me. Level scores change nothing. @type {Map<string, boolean>} */
  let ahead = new Map();
  return (/** @type {Room} */ room) => {
    const [ranked, { me }] = [racers(room), session];
    const isNewRace = race !== room.race;
    if (isNewRace) [race, ahead] = [room.race, new Map()];
    /** @type {News[]} */
    const facts = [];
    /** @type {News[]} */
    const passes = [];
    if (ranked.length > 1 && ranked[0].score > ranked[1].score) {
      facts.push({ text: ranked[0] === me ? "You lead." : `${ranked[0].label} leads.` });
    }
    for (const { id, label, rows_left, status, score } of ranked.toReversed()) {
      if (id === session.playerId) continue;
      if (!rows_left && room.format !== "sprint") {
        facts.push({ text: `${label} has dealt the last row.` });
      }
      if (score >= CARDS - 20) facts.push({ text: `${label} is nearly there.` });
      if (status === "won") facts.push({ text: `${label} has finished!`, mood: "finish" });
      if (!me || !session.racing || score === me.score) continue;
      const leads = score > me.score;
      if (ahead.get(id) === !leads) {
        const text = leads ? `${label} overtakes you!` : `You pass ${label}!`;
        passes.push({ text, mood: leads ? "behind" : "ahead" });
      }
      ahead.set(id, leads);
    }
    const left = (room.ends_at ?? Number.POSITIVE_INFINITY) - session.connection.now();
    if (left <= 120_000 && !graceStarter(room)) facts.push({ text: "Under two minutes left." });
    const fresh = isNewRace ? [] : facts.filter(({ text }) => !known.has(text));
    known = new Set(facts.map(({ text }) => text));
    return fresh.findLast(({ mood }) => mood) ?? passes.at(-1) ?? fresh.at(-1);
  };
}
