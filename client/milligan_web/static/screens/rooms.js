/** The rooms that anybody may join or watch. */

import { displayCode } from "../address.js";
import { byId, setText, showIf, syncList } from "../dom.js";
import { attempt, onPress } from "../widgets/dialogs.js";
import { gameTitle, plural } from "../words.js";

/** @import {App} from "../app.js" */

const REFRESH_MS = 3000;
/** @type {Record<string, string>} */
const PHASES = { lobby: "in the lobby", countdown: "starting", finished: "between races" };

/** @param {App} app */
export default function roomsScreen(app) {
  const { session } = app;

  async function refresh() {
    const { rooms, online } = await session.connection.request({ t: "rooms" });
    const list = byId("room-list");
    // A room keeps its row, so that a tap does not land on another that has moved there.
    const shown = [...list.children].map((row) => row.getAttribute("data-id"));
    const rank = (/** @type {string} */ code) => shown.indexOf(code) + 1 || shown.length + 1;
    const items = rooms.map((room) => ({ ...room, id: room.code }));
    items.sort((a, b) => rank(a.code) - rank(b.code));
    syncList(list, items, "room-row", (part, room) => {
      const { code, kind, phase, players, joinable } = room;
      const title = kind === "quick" ? "Quick match" : `Room ${displayCode(code)}`;
      setText(part("game"), gameTitle(room));
      setText(part("state"), `${title} · ${plural(players, "player")} · ${PHASES[phase] ?? phase}`);
      part("join").hidden = !joinable;
      for (const t of /** @type {const} */ (["join", "watch"])) {
        part(t).ariaLabel = `${part(t).textContent} room ${displayCode(code)}`;
        part(t).onclick = () => attempt(() => app.enter({ t, code }), part(t));
      }
    });
    setText("rooms-online", `${plural(online, "player")} online`);
    showIf({ "rooms-empty": !rooms.length });
  }

  setInterval(() => {
    if (!byId("rooms").hidden && !document.hidden) refresh().catch(() => {});
  }, REFRESH_MS);
  onPress("rooms-quick", () => app.quickMatch.queue());
  onPress("rooms-back", () => app.go(""));

  return {
    open() {
      byId("room-list").replaceChildren();
      app.load(async () => ((await app.connect()) ? refresh() : app.go("")));
    },
  };
}
