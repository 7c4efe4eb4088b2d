/** On a result: the table of the round, the tie or the challenge that the run belongs to. */

import { byId, make } from "../../dom.js";
import { pause } from "../../net/connection.js";
import { attempt } from "../../widgets/dialogs.js";
import { ordinal } from "../../words.js";
import { button, row } from "./pieces.js";
import { eventState, runsTable } from "./tables.js";

/** @import {App} from "../../app.js" */
/** @import {Room} from "#messages" */

/** A result can reach its player a moment before it reaches the table. */
const [ASKS, ASK_AGAIN_MS] = [8, 400];
const MOST_ROWS = 8;

/** @param {App} app */
export default function outcome(app) {
  const { session } = app;
  const section = byId("result-table");
  /** The race whose table is shown, or on its way. */
  let shown = "";

  /** @param {string} text @param {string} path */
  const leaveFor = (text, path, look = "") =>
    button(text, () => session.leave().then(() => app.go(path, { replace: true })), look);

  /** @param {Room} room */
  async function read({ challenge, event = "", contest }) {
    if (challenge) {
      const { entries } = await session.ask({ t: "challenge_table", race: challenge });
      const ways = [leaveFor("The whole table", `#challenge/${challenge}`)];
      return { entries, ways, note: "Only each player’s first attempt counts." };
    }
    const table = await session.ask({ t: "event_table", event });
    const whole = table.event.entrants ? "See the cup" : "See the league";
    const ways = [leaveFor(whole, `#contest/${contest}`, "primary")];
    return { entries: table.entries, ways, note: eventState(app, table.event) };
  }

  /** @param {Room} room */
  async function fill(room) {
    for (let ask = 0; ask < ASKS && shown === room.race && session.room; ask++) {
      const { entries, ways, note } = await read(room);
      const mine = entries.find(({ id }) => id === session.playerId);
      const placed = entries.filter(({ place }) => place).length;
      const top = entries.filter((entry, at) => at < MOST_ROWS || entry === mine);
      section.replaceChildren(
        make("h2", "", mine?.place ? `You are ${ordinal(mine.place)} of ${placed}` : "The table"),
        runsTable(app, top),
        make("small", "", note),
        row(...ways),
      );
      section.hidden = shown !== room.race;
      if (typeof mine?.score === "number") return;
      await pause(ASK_AGAIN_MS);
    }
  }

  return {
    /** @param {Room} room */
    draw(room) {
      const race = session.result && (room.challenge || room.contest) ? room.race : "";
      if (race === shown) return;
      shown = race;
      section.hidden = true;
      if (race) attempt(() => fill(room));
    },
  };
}
