/** What makes it feel like a race: the countdown, the news that flashes up, and the sounds. */

import { byId, motionAllowed, setText } from "../dom.js";
import { recall } from "../memory.js";
import { commentator } from "./commentator.js";

/** @import {Room} from "#messages" */
/** @import {Session} from "../net/session.js" */
/** @import {Tune} from "../table/sounds.js" */

const NEWS_MS = 4000;
const FLASH_MS = 2500;
const GO_MS = 900;

/** @param {Tune} tune */
export async function sound(tune) {
  if (recall().sound) (await import("../table/sounds.js").catch(() => null))?.play(tune);
}

/** Returns a function to call on each tick, which returns any news too small for the banner.
 * @param {Session} session */
export function cues(session) {
  const comment = commentator(session);
  const [number, banner] = [byId("countdown-number"), byId("flash")];
  let news = { text: "", until: 0 };
  let flashEnds = 0;
  let before = { race: "", seconds: 0, cards: 0 };

  /** @param {string} text @param {Tune} mood */
  function flash(text, mood, ms = FLASH_MS) {
    setText(banner, text);
    banner.dataset.mood = mood;
    flashEnds = Date.now() + ms;
    pop(banner);
    sound(mood);
  }

  return (/** @type {Room} */ room) => {
    const wait = (room.starts_at ?? 0) - session.connection.now();
    const counting = room.phase === "countdown" && session.me?.status !== "waiting";
    const seconds = counting ? Math.max(1, Math.ceil(wait / 1000)) : 0;
    const cards = session.run?.board.foundations.reduce((sum, height) => sum + height) ?? 0;
    const sameRace = room.race === before.race;
    if (!sameRace) flashEnds = news.until = 0;
    if (seconds && (seconds !== before.seconds || !sameRace)) {
      setText(number, `${seconds}`);
      pop(number);
      if (seconds <= 5) sound("count");
    }
    if (sameRace && before.seconds && room.phase === "racing") flash("Go!", "go", GO_MS);
    else if (sameRace && cards > before.cards) sound(cards === 104 ? "win" : "up");
    before = { race: room.race, seconds, cards };

    const latest = room.phase === "racing" ? comment(room) : undefined;
    if (latest?.mood) flash(latest.text, latest.mood);
    else if (latest) news = { text: latest.text, until: Date.now() + NEWS_MS };
    if (Date.now() > flashEnds) setText(banner, "");
    return Date.now() < news.until ? news.text : "";
  };
}

/** @param {HTMLElement} element */
function pop(element) {
  if (motionAllowed()) element.animate({ scale: [1.35, 1] }, { duration: 250, easing: "ease-out" });
}
