/** What floats over the screen and goes by itself: confetti and reactions. */

import { byId, make, motionAllowed } from "../dom.js";
import { recall } from "../memory.js";

/** @import {Reacted} from "#messages" */

/** @type {Record<string, string>} */
const FACES = { wave: "👋", clap: "👏", laugh: "😄", wow: "😮", oops: "🙈", good_game: "🤝" };
const MOST_REACTIONS = 6;
const REACTION_MS = 3500;
const CONFETTI = 70;

/** @param {number} low @param {number} high */
const between = (low, high) => low + Math.random() * (high - low);

export function confetti() {
  if (!motionAllowed()) return;
  for (let count = 0; count < CONFETTI; count++) {
    const piece = make("span", "confetti", `${"♠♥♣♦"[count % 4]}\ufe0e`);
    piece.style.left = `${between(0, 100)}%`;
    piece.style.color = `hsl(${between(0, 360)} 90% 72%)`;
    byId("effects").append(piece);
    const fallen = `translate(${between(-12, 12)}vw, 115vh) rotate(${between(-540, 540)}deg)`;
    const timing = { duration: between(2200, 3800), delay: between(0, 900), easing: "ease-in" };
    piece.animate({ transform: ["none", fallen] }, timing).onfinish = () => piece.remove();
  }
}

/** Each takes a free spot along the bottom, and in a flood the rest go unshown.
 * @param {Reacted} reacted */
export function showReaction({ reaction, label, player }) {
  if (recall().muted?.includes(player)) return;
  const free = [...Array(MOST_REACTIONS).keys()].find((n) => !document.getElementById(`spot-${n}`));
  if (free === undefined || !Object.hasOwn(FACES, reaction)) return;
  const bubble = make(
    "p",
    "reaction",
    make("span", "", FACES[reaction]),
    make("bdi", "name", label),
  );
  bubble.id = `spot-${free}`;
  bubble.style.setProperty("--spot", `${free}`);
  byId("effects").append(bubble);
  setTimeout(() => bubble.remove(), REACTION_MS);
}
