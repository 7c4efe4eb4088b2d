/** Everyone's progress, as bars. */

import { byId, make, setText, syncList } from "../dom.js";
import { CARDS, condition, racers } from "../racers.js";
import { ordinal, splitLabel, withKind } from "../words.js";
import { attempt } from "./dialogs.js";

/** @import {Room} from "#messages" */
/** @import {Session} from "../net/session.js" */

const cramped = matchMedia("(max-aspect-ratio: 1/1), (max-width: 500px), (max-height: 450px)");
const tiny = matchMedia("(max-width: 379px), (max-height: 379px)");

/** @param {Session} session @param {Room} room @param {{showAll: boolean}} options */
export function drawRivals(session, room, { showAll }) {
  const { me } = session;
  const ranked = racers(room);
  const maySpectate = me && room.spectate && room.phase === "racing" && !session.racing;
  const rows = showAll || maySpectate ? undefined : tiny.matches ? 3 : cramped.matches ? 4 : 8;
  byId("rivals").classList.toggle("choosing", Boolean(maySpectate));
  const awaited = ranked.filter(
    ({ kind, ended, retire_at }) => retire_at || (me?.ended && kind === "human" && !ended),
  );
  const fitting = [...new Set([me, ranked[0], ...awaited, ...ranked])].slice(0, rows);
  const shown = ranked.filter((player) => fitting.includes(player));
  // Counts stay low and close for most of a whole deal, so the bars grow a suit at a time.
  const reach = 13 * Math.ceil(((ranked[0]?.score ?? 0) + 4) / 13);
  const scale = room.format === "sprint" ? CARDS : Math.min(CARDS, reach);

  syncList(byId("rivals"), shown, "rival-row", (part, player, row) => {
    const looking = session.rival?.player === player.id;
    row.classList.toggle("mine", player === me);
    row.classList.toggle("out", player.ended && player.status !== "won");
    row.classList.toggle("looking", looking);
    setText(part("place"), player.place ? ordinal(player.place) : "–");
    setLabel(part("name"), player.label);
    setText(part("count"), `${player.score}`);
    setText(part("state"), withKind(player, condition(player, room)));
    part("fill").style.width = `${(100 * player.score) / scale}%`;
    part("look").hidden = !maySpectate || player === me || player.kind === "ghost";
    part("look").ariaLabel = looking ? "Stop watching" : `Watch ${player.label}`;
    part("look").onclick = () => attempt(() => session.spectate(looking ? undefined : player.id));
  });
  const unseen = ranked.length - shown.length;
  setText("more-rivals", unseen ? `and ${unseen} more` : "");
}

/** A label is cut short before its "#2", which may be all that tells it from another.
 * @param {HTMLElement} element @param {string} label */
function setLabel(element, label) {
  if (element.textContent === label) return;
  element.replaceChildren(...splitLabel(label).map((part) => make("span", "", part)));
}
