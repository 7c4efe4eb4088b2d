/** Who is in a race and how each stands, for the page and the big screen alike. */

import { plural, statusName } from "./words.js";

/** @import {Player, Room} from "#messages" */

export const CARDS = 104;

/** Those in the race, by the server's places. @param {Room} room */
export function racers({ players, leavers = [] }) {
  const inRace = [...players, ...leavers].filter(({ status }) => status !== "waiting");
  const last = inRace.length + 1;
  return inRace.sort((a, b) => (a.place ?? last) - (b.place ?? last));
}

/** @param {Player} player */
export const isAway = ({ kind, online }) => kind === "human" && !online;

/** @param {Player} player @param {Room} room */
export function condition(player, { format, phase, leavers }) {
  const { kind, status, ended, rows_left, foundation, score } = player;
  if (status === "won") return "finished";
  if (leavers?.includes(player)) return "left";
  // A recording that has run out is reported as resigned, however its race ended.
  if (kind === "ghost" && ended) return "done";
  if (ended || status === "stuck") return statusName(status);
  if (isAway(player)) return "offline";
  if (phase === "countdown") return "ready";
  if (foundation < score) return `back at ${foundation}`;
  if (format !== "sprint" && rows_left) return `${plural(rows_left, "row")} left`;
  return `${CARDS - score} to go`;
}

/** The person whose win began the others' last seconds. @param {Room} room */
export function graceStarter(room) {
  if (room.grace === null || room.phase !== "racing") return undefined;
  return racers(room).find(({ kind, status }) => kind === "human" && status === "won");
}
