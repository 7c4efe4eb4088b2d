/** What the screen shows of a room at one moment. Nothing here touches the page. */

import { CARDS, condition, graceStarter, isAway, racers } from "../racers.js";
import { clock, gameTitle, plural, tieBreak } from "../words.js";

/** @import {Final, NightStanding, NightTable, Result, Room} from "#messages" */
/**
 * @typedef {{id: string, label: string, kind: string, place?: number, share?: number,
 *   value?: string, note?: string, mood?: "done" | "out"}} Row `share` of its track is filled
 * @typedef {{name: string, eyebrow?: string, title: string, rows: Row[], remark?: string,
 *   timer?: {label: string, until: number}, podium?: Row[], finishLine?: boolean}} Scene
 */

const SUIT = 13;
const RESULT_MS = 8000;

const names = new Intl.ListFormat("en");

/** @param {Room} room @returns {Scene} */
export function lobby(room) {
  const { players, rounds, next_at } = room;
  const host = players.find(({ id }) => id === room.host)?.label;
  return {
    name: "lobby",
    eyebrow: [gameTitle(room), rounds && plural(rounds, "round")].filter(Boolean).join(" · "),
    title: "Scan to join the race",
    timer: next_at ? { label: "Starts in", until: next_at } : undefined,
    remark: `${plural(players.length, "player")} here.${host ? ` ${host} starts the race.` : ""}`,
    rows: players.map((player) => ({
      ...who(player),
      value: player.ready ? "✓" : "",
      note: isAway(player) ? "offline" : player.ready ? "ready" : "",
      mood: isAway(player) ? "out" : undefined,
    })),
  };
}

/** @param {Room} room @param {number} lowest the lowest score seen in this race
 * @returns {Scene} */
export function race(room, lowest) {
  const ranked = racers(room);
  const racing = room.phase === "racing";
  const share = track(room, lowest, ranked[0]?.score ?? 0);
  const label = graceStarter(room) ? "Last chance" : "Time left";
  return {
    name: room.phase,
    eyebrow: gameTitle(room),
    title: racing ? raceName(room) : `${raceName(room)}: get ready`,
    timer: racing && room.ends_at ? { label, until: room.ends_at } : undefined,
    finishLine: share(CARDS) === 1,
    rows: ranked.map((player) => ({
      ...who(player),
      place: player.place,
      share: racing ? share(player.score) : 0,
      value: racing ? `${player.score}` : "",
      note: player.status === "won" ? clock(player.ms) : racing ? condition(player, room) : "",
      mood: player.status === "won" ? "done" : player.ended || isAway(player) ? "out" : undefined,
    })),
  };
}

/**
 * A race's result, and after a while the table that it leads to.
 * @param {Room} room @param {Result | null} result @param {NightTable | Final | null} table
 * @param {{lowest: number, age: number}} seen `age` is the time since the result
 * @returns {Scene}
 */
export function aftermath(room, result, table, { lowest, age }) {
  const isFinal = table?.t === "final";
  const linger = isFinal ? RESULT_MS : Math.min(RESULT_MS, 400 * room.pause);
  if (isFinal && (!result || age >= linger)) return podium(table);
  if (!result) return race({ ...room, phase: "racing", ends_at: null }, lowest);
  if (result.series && Math.floor(age / RESULT_MS) % 2) return series(room, result.series, result);
  const current = table?.rounds === room.number && age >= linger;
  return {
    ...(current ? standings(room, table) : outcome(room, result, lowest)),
    timer: room.next_at ? { label: "Next round in", until: room.next_at } : undefined,
    ...(room.night === "held" && { remark: "The host is holding the next round." }),
  };
}

/** @param {Room} room @param {Result} result @param {number} lowest @returns {Scene} */
function outcome(room, result, lowest) {
  const standings = result.with_ghosts ?? result.standings;
  const nothing = result.called_off ? "Called off" : "Nobody scored";
  const share = track(room, lowest, standings[0]?.score ?? 0);
  const [first, second] = standings;
  const gap = second?.score === first?.score ? (second?.ms - first?.ms) / 1000 : 0;
  return {
    name: "result",
    eyebrow: `${raceName(room)} · Result`,
    title: first?.ms ? victory(standings, "") : nothing,
    remark: gap > 0 && gap < 1 ? `A photo finish: ${gap.toFixed(3)} s between them.` : "",
    finishLine: share(CARDS) === 1,
    rows: standings.map((run) => ({
      ...who(run),
      place: run.place,
      share: share(run.score),
      value: run.status === "won" ? clock(run.ms) : `${run.score}`,
      note: run.points ? `+${plural(run.points, "pt")}` : "",
      mood: run.status === "won" ? "done" : undefined,
    })),
  };
}

/** @param {Room} room @param {NightTable | Final} table @returns {Scene} */
function standings(room, { rounds, standings }) {
  const left = (room.rounds ?? rounds) - rounds;
  return {
    name: "table",
    eyebrow: `After round ${rounds} of ${room.rounds}`,
    title: "The table",
    remark: `${lead(standings)} ${plural(left, "round")} to go.`,
    rows: pointRows(standings, (entry) => entry.rounds.at(-1)),
  };
}

/** @param {Room} room @param {NightStanding[]} table @param {Result} result @returns {Scene} */
function series(room, table, { standings }) {
  return {
    name: "table",
    eyebrow: `After ${plural(room.number, "race")}`,
    title: "The table",
    remark: lead(table),
    rows: pointRows(table, (entry) => standings.find(({ id }) => id === entry.id)?.points),
  };
}

/** @param {Final} final @returns {Scene} */
function podium({ rounds, standings }) {
  const rows = pointRows(standings, () => 0);
  const honoured = standings.filter(({ kind, place }) => kind === "human" && place <= 3);
  // Ties can put a crowd on the steps, and then the table says it better.
  const steps = honoured.length > 5 ? [] : rows.filter((r) => honoured.some((h) => h.id === r.id));
  return {
    name: "final",
    eyebrow: `After ${plural(rounds, "round")}`,
    title: honoured.length ? victory(honoured, " the night") : "The night is over",
    remark: "Thank you for playing.",
    podium: steps,
    rows: rows.filter((row) => !steps.includes(row)),
  };
}

/** @param {NightStanding[]} entries @param {(entry: NightStanding) => unknown} gained
 * @returns {Row[]} */
function pointRows(entries, gained) {
  const most = Math.max(1, ...entries.map(({ points }) => points));
  return entries.map((entry) => ({
    ...who(entry),
    place: entry.place,
    share: entry.points / most,
    value: `${entry.points}`,
    note: tieBreak(entry, entries) || (gained(entry) ? `+${gained(entry)}` : ""),
  }));
}

/** @param {{label: string, place: number}[]} entries @param {string} prize */
function victory(entries, prize) {
  const winners = entries.filter(({ place }) => place === entries[0].place).map((w) => w.label);
  if (winners.length === 1) return `${winners[0]} wins${prize}!`;
  const all = winners.length > 3 ? `${winners.length} players` : names.format(winners);
  return `${all} share${prize || " first place"}!`;
}

/** @param {NightStanding[]} entries */
function lead([first, second]) {
  if (!second) return "";
  const gap = first.points - second.points;
  if (gap) return `${first.label} leads by ${plural(gap, "point")}.`;
  if (first.place < second.place) return `${first.label} leads on first places.`;
  return `${first.label} and ${second.label} are level.`;
}

/** How far along a score is. Tracks show the stretch where the race is, in whole suits.
 * @param {Room} room @param {number} lowest @param {number} highest */
function track({ format }, lowest, highest) {
  const sprint = format === "sprint";
  const start = sprint ? Math.min(CARDS - SUIT, SUIT * Math.floor(lowest / SUIT)) : 0;
  const end = sprint ? CARDS : Math.min(CARDS, 2 * SUIT * Math.ceil((highest + 4) / (2 * SUIT)));
  return (/** @type {number} */ score) => (score - start) / (end - start);
}

/** @param {Room} room */
function raceName({ night, number, rounds }) {
  if (!night) return number > 1 ? `Race ${number}` : "The race";
  return number === rounds && number > 1 ? "The last round" : `Round ${number} of ${rounds}`;
}

/** @param {{id: string, label: string, kind: string}} player */
const who = ({ id, label, kind }) => ({ id, label, kind });
