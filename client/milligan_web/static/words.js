/** How the page words things. The server may name what we do not know, so each has a fallback. */

import { RANKS, SUITS } from "./net/moves.js";

/** @import {DailyInfo, NightStanding, Room} from "#messages" */
/** @import {Session} from "./net/session.js" */
/** @typedef {{variant: string, format?: string, length?: string}} Game */

/** A format and a length, as one choice.
 * @type {Record<string, {title: string, gist: string, settings: Omit<Game, "variant">}>} */
export const MODES = {
  standard: {
    title: "Sprint",
    gist: "The ending, in about three minutes.",
    settings: { format: "sprint", length: "standard" },
  },
  short: {
    title: "Short sprint",
    gist: "The last 20 moves or so, in about a minute.",
    settings: { format: "sprint", length: "short" },
  },
  classic: {
    title: "Classic",
    gist: "The whole deal, in about ten minutes.",
    settings: { format: "classic" },
  },
};

/** @param {Game} game */
export const modeOf = ({ format, length = "standard" }) =>
  format === "sprint" ? length : "classic";
/** @param {Game} game */
export const gameTitle = (game) =>
  `${MODES[modeOf(game)]?.title ?? "Sprint"} · ${variantTitle(game.variant)}`;
/** @param {string} mode @param {string} variant */
export const gistOf = (mode, variant) => [MODES[mode]?.gist, VARIANTS[variant]?.gist].join(" ");

const RESERVE_RULE =
  "With the stock empty, the reserve takes its place. It holds one card or run, which " +
  "goes back to a column whole, or to the foundations a card at a time.";

/** @type {Record<string, {title: string, gist: string, rules: string[], noReserve?: true}>} */
export const VARIANTS = {
  "miss-milligan": {
    title: "Miss Milligan",
    gist: "Only kings fill gaps; a reserve helps.",
    rules: ["An empty column takes only a king, or a run headed by one.", RESERVE_RULE],
  },
  millie: {
    title: "Millie",
    gist: "Any card fills a gap; there is no reserve.",
    rules: ["An empty column takes any card or run. There is no reserve."],
    noReserve: true,
  },
  "imperial-guards": {
    title: "Imperial Guards",
    gist: "Any card fills a gap, and there is a reserve. The kindest.",
    rules: ["An empty column takes any card or run.", RESERVE_RULE],
  },
};

const RANK_NAMES = "ace 2 3 4 5 6 7 8 9 10 jack queen king".split(" ");
const SUIT_NAMES = ["clubs", "diamonds", "hearts", "spades"];
const ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });
/** @type {Record<string, string>} */
const SUFFIXES = { one: "st", two: "nd", few: "rd" };

const RIGHT_TO_LEFT =
  /[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

/** A user's text, made safe to put in a sentence: it cannot reorder the words around it.
 * @param {string} text */
export const isolate = (text) => (RIGHT_TO_LEFT.test(text) ? `\u2068${text}\u2069` : text);

/** A label's name, and the " #2" that may be all that tells it from another.
 * @param {string} label */
export function splitLabel(label) {
  const [, name, number = ""] = /^(.*?)( #\d+)?$/s.exec(label) ?? [];
  return [name, number];
}

/** @param {string} label */
export function isolateLabel(label) {
  const [name, number] = splitLabel(label);
  return isolate(name) + number;
}

/** @param {string} variant */
export const variantTitle = (variant) => VARIANTS[variant]?.title ?? variant;
/** @param {string} suit */
export const suitName = (suit) => SUIT_NAMES[SUITS.indexOf(suit)];
/** @param {string} card */
export const cardName = (card) => `${RANK_NAMES[RANKS.indexOf(card[0])]} of ${suitName(card[1])}`;
/** @param {string} pile */
export const pileName = (pile) =>
  ({ r: "the reserve", f: "a foundation" })[pile] ?? `column ${pile}`;
/** @param {string} status */
export const statusName = (status) =>
  status === "stuck" ? "dead end" : status.replaceAll("_", " ");
/** @param {number} place */
export const ordinal = (place) => place + (SUFFIXES[ORDINALS.select(place)] ?? "th");
/** @param {number} count @param {string} noun */
export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Marks a bot or a ghost whose label does not.
 * @param {{kind: string, label: string}} player @param {string} note */
export const withKind = ({ kind, label }, note) =>
  kind === "human" || label.includes(` ${kind}`) ? note : `${kind} · ${note}`;

/** Why a row of a table stands apart from others with its points, if it does.
 * @param {NightStanding} row @param {NightStanding[]} table */
export function tieBreak({ kind, points, place, firsts }, table) {
  const rivals = table.filter((other) => other.kind === kind && other.points === points);
  return rivals.some((other) => other.place !== place) ? plural(firsts, "first") : "";
}

/** @param {number} ms */
export function clock(ms) {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  const pad = (/** @type {number} */ count) => `${count % 60}`.padStart(2, "0");
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${pad(minutes)}`}:${pad(seconds)}`;
}

/** @param {number} instant @param {number} now */
export const secondsUntil = (instant, now) => Math.max(0, Math.ceil((instant - now) / 1000));

/** @param {string} date YYYY-MM-DD */
export function dayName(date) {
  return new Date(date).toLocaleDateString(undefined, { dateStyle: "medium", timeZone: "UTC" });
}

/** @param {number} instant */
export function localTime(instant) {
  return new Date(instant).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** @param {DailyInfo} info */
export function replayNote({ seed, reveals_at }) {
  const when = seed ? "are open" : `open ${localTime(reveals_at)}`;
  return `This daily’s replay and “where it slipped” ${when}: choose a name on its leaderboard.`;
}

/** @param {Room} room */
export function dealSummary({ seed_source, proven, grade }) {
  if (seed_source === "host") return "A known deal: somebody could have studied it.";
  if (!proven) return "A secret deal, not proven winnable.";
  return `A secret deal, proven winnable${grade ? ` and graded ${grade}` : ""}.`;
}

/** @param {Session} session */
export function hostNote(session) {
  const { room, isHost } = session;
  const who = isHost ? "You are" : `${session.labelOf(room?.host)} is`;
  return `${who} the host${room?.lent_by ? ` until ${session.labelOf(room.lent_by)} is back` : ""}.`;
}
