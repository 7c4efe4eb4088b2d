/** Everyone's progress, as bars, and the turns of a race that are worth a word. */

import { byId, make, setText, syncList } from "../dom.js";
import { byRank, ordinal, placeAmong, plural, splitLabel, statusName, withKind } from "../words.js";
import { attempt } from "./dialogs.js";

/** @import {Player, Room} from "#messages" */
/** @import {Session} from "../net/session.js" */

const CARDS = 104;
const cramped = matchMedia("(max-aspect-ratio: 1/1), (max-width: 500px), (max-height: 450px)");
const tiny = matchMedia("(max-width: 379px), (max-height: 379px)");

/** @param {Session} session */
function racers({ players, room }) {
  return players
    .filter(({ status }) => room?.phase !== "racing" || status !== "waiting")
    .sort(byRank);
}

/** @param {Session} session @param {Room} room @param {{showAll: boolean}} options */
export function drawRivals(session, room, { showAll }) {
  const { me } = session;
  const ranked = racers(session);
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
    setText(part("place"), player.score ? ordinal(placeAmong(player, ranked)) : "–");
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

/** @param {Player} player @param {Room} room */
function condition(player, { format, phase, leavers }) {
  const { kind, status, ended, online, rows_left, foundation, score } = player;
  if (status === "won") return "finished";
  if (leavers?.includes(player)) return "left";
  // A recording that has run out is reported as resigned, however its race ended.
  if (kind === "ghost" && status === "resigned") return "done";
  if (ended || status === "stuck") return statusName(status);
  if (kind === "human" && !online) return "offline";
  if (phase === "countdown") return "ready";
  if (foundation < score) return `back at ${foundation}`;
  if (format === "sprint") return `${CARDS - score} to go`;
  return rows_left ? `${plural(rows_left, "row")} left` : "all dealt";
}

/** The person whose win began the others' last seconds. @param {Session} session */
export function graceStarter(session) {
  const { grace = null, phase } = session.room ?? {};
  if (grace === null || phase !== "racing") return undefined;
  return racers(session).find(({ kind, status }) => kind === "human" && status === "won");
}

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
    const [ranked, { me }] = [racers(session), session];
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
    if (left <= 120_000 && !graceStarter(session)) facts.push({ text: "Under two minutes left." });
    const fresh = isNewRace ? [] : facts.filter(({ text }) => !known.has(text));
    known = new Set(facts.map(({ text }) => text));
    return fresh.findLast(({ mood }) => mood) ?? passes.at(-1) ?? fresh.at(-1);
  };
}
