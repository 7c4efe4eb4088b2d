/** A night of rounds: the running table, the podium, and the host's say in what comes next. */

import { shareLink } from "../address.js";
import { byId, make, setText, showIf, whileShown } from "../dom.js";
import { clock, ordinal, plural, secondsUntil } from "../words.js";
import { confirmedAtCost, onPress } from "./dialogs.js";
import { saveSheet } from "./files.js";
import { fillPoints } from "./rankings.js";

/** @import {App} from "../app.js" */
/** @import {Final, NightStanding, NightTable, Room} from "#messages" */

/** @param {App} app */
export default function night({ session }) {
  /** @type {NightTable | Final | null} */
  let drawn = null;

  const hold = () => session.ask({ t: "hold", held: session.room?.night !== "held" });

  async function end() {
    const racing = session.room?.phase === "racing";
    const text = `${racing ? "This round stops at its scores. " : ""}The table becomes final.`;
    if (await confirmedAtCost(session, { of: "end_night" }, "End the night?", text, "End it")) {
      await session.ask({ t: "end_night" });
    }
  }

  function whatNext() {
    const { night, number = 0, next_at, host } = session.room ?? {};
    const round = `Round ${number + 1}`;
    if (night === "over") return "";
    if (night === "held")
      return `${round} waits for ${session.isHost ? "you" : session.labelOf(host)}.`;
    const seconds = secondsUntil(next_at ?? 0, session.connection.now());
    return seconds ? `${round} begins in ${clock(seconds * 1000)}.` : `${round} is about to begin.`;
  }

  /** @param {NightTable | Final} table */
  function drawTable({ t, rounds, standings }) {
    const placed = standings.filter(({ kind, place }) => kind === "human" && place <= 3);
    setText(
      "night-title",
      `${t === "final" ? "Final table, after" : "After"} ${plural(rounds, "round")}`,
    );
    byId("podium").replaceChildren(...(t === "final" ? podium(placed) : []));
    fillPoints("night-table", standings, session.me?.id);
  }

  whileShown("night", () => setText("night-next", whatNext()));
  onPress("night-now", () => session.ask({ t: "start" }));
  for (const id of ["night-hold", "race-hold"]) onPress(id, hold);
  for (const id of ["night-end", "race-end-night"]) onPress(id, end);
  onPress("night-csv", () => saveSheet(session, { table: "night" }));

  return {
    /** @param {Room} room */
    draw(room) {
      const table = session.nightTable;
      const inCharge = session.isHost && room.night && room.night !== "over";
      const held = room.night === "held";
      if (table && table !== drawn) drawTable(table);
      drawn = table;
      setText("night-next", whatNext());
      setText("night-hold", held ? "Carry on" : "Hold");
      setText("race-hold", held ? "Let the next round follow" : "Hold the next round");
      byId("night-tv", HTMLAnchorElement).href = shareLink(`tv/${room.code}`);
      showIf({
        night: table,
        "night-now": inCharge,
        "night-hold": inCharge,
        "night-end": inCharge,
        "race-hold": inCharge && room.number !== room.rounds,
        "race-end-night": inCharge,
      });
    },
  };
}

/** One step for each place, which may be shared. @param {NightStanding[]} placed */
function podium(placed) {
  return [...new Set(placed.map(({ place }) => place))].map((place) => {
    const sharing = placed.filter((standing) => standing.place === place);
    const points = make("small", "", plural(sharing[0].points, "point"));
    const names = sharing.map(({ label }) => make("bdi", "", label));
    return make("li", `place-${place}`, ...names, make("div", "step", ordinal(place), points));
  });
}
