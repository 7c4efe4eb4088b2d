/** Who is in the room, watching it or removed from it, with the host's say over each. */

import { setText, syncList } from "../dom.js";
import { plural } from "../words.js";
import { attempt, confirmed, confirmedAtCost } from "./dialogs.js";
import { ignoreDoubleTap } from "./double-tap.js";

/** @import {Player, Room} from "#messages" */
/** @import {Session} from "../net/session.js" */
/** @typedef {{id: string, label: string, kind: string, state: string, notes?: string}} Row */

/** @param {HTMLElement} list @param {Session} session @param {Room} room */
export function drawSeats(list, session, room) {
  const { isHost, playerId } = session;
  const { players, watchers = [], removed = [] } = room;
  const unseated = watchers.filter(({ id }) => !players.some((player) => player.id === id));
  /** @type {Row[]} */
  const rows = [
    ...players.map((player) => ({
      ...player,
      state: seatState(player, room),
      notes: seatNotes(player, session, room),
    })),
    ...unseated.map((watcher) => ({ ...watcher, kind: "watcher", state: "watching" })),
    ...(isHost ? removed : []).map((person) => ({ ...person, kind: "removed", state: "removed" })),
  ];
  syncList(list, rows, "seat-row", (part, row, element) => {
    const { id, label, kind, state, notes = "" } = row;
    const mayManage = isHost && id !== playerId && id !== room.lent_by;
    /** @param {string} name @param {boolean} offered @param {string} words
     * @param {() => Promise<unknown>} action */
    const offer = (name, offered, words, action) => {
      part(name).hidden = !(mayManage && offered);
      part(name).ariaLabel = words;
      part(name).onclick = () => {
        ignoreDoubleTap();
        attempt(action);
      };
    };
    element.classList.toggle("mine", id === playerId);
    setText(part("avatar"), /[^\s\p{DI}]/u.exec(label)?.[0] ?? "");
    setText(part("name"), label);
    setText(part("points"), notes);
    setText(part("state"), state);
    part("state").dataset.state = state;
    const isHere = kind === "human" && state !== "offline";
    offer("promote", isHere, `Make host: ${label}`, () => handOver(session, row));
    offer("remove", kind !== "ghost" && kind !== "removed", `Remove ${label}`, () =>
      remove(session, row),
    );
    offer("readmit", kind === "removed", `Let ${label} back in`, () =>
      session.ask({ t: "readmit", player: id }),
    );
  });
}

/** @param {Session} session @param {Row} row */
async function handOver(session, { id, label }) {
  const text = "They will choose the settings and start the races.";
  if (await confirmed(`Make ${label} the host?`, text, "Hand over")) {
    await session.ask({ t: "hand_over", player: id });
  }
}

/** @param {Session} session @param {Row} row */
async function remove(session, { id: player, label, kind }) {
  const text = kind === "bot" ? "" : "They cannot play, watch or talk until you let them back in.";
  if (
    await confirmedAtCost(session, { of: "remove", player }, `Remove ${label}?`, text, "Remove")
  ) {
    await session.ask({ t: "remove", player });
  }
}

/** @param {Player} player @param {Room} room */
function seatState({ id, kind, online, ready }, room) {
  if (kind !== "human") return kind;
  if (id === room.lent_by) return "host, away";
  if (!online) return "offline";
  if (id === room.host) return "host";
  if (room.phase !== "lobby") return "here";
  return ready || room.kind === "quick" ? "ready" : "not ready";
}

/** @param {Player} player @param {Session} session @param {Room} room */
function seatNotes({ id, points }, session, room) {
  const { rating, provisional } = session.ratingOf(id) ?? {};
  const notes = [
    rating && `${provisional ? "Provisional rating" : "Rating"} ${rating}`,
    room.number > 1 && plural(points, "point"),
  ];
  return notes.filter(Boolean).join(" · ");
}
