/** The host's side of the lobby: the start, bots, the settings, and an invitation in the room's link. */

import { readProof } from "../address.js";
import { byId, setText, showIf } from "../dom.js";
import { offers } from "../memory.js";
import { confirmed, confirmedAtCost, onPress } from "./dialogs.js";
import { settingsForm } from "./settings.js";

/** @import {App} from "../app.js" */
/** @import {Room} from "#messages" */

/** @param {App} app */
export default function hosting({ session }) {
  const settings = settingsForm(session);
  const attached = byId("attach", HTMLInputElement);
  attached.oninput = () => session.onChange();
  onPress("start", start);
  onPress("add-bot", () =>
    session.ask({ t: "add_bot", strength: byId("strength", HTMLSelectElement).value }),
  );

  async function start() {
    if (!(await settings.applied())) return;
    if (!(await confirmedAtCost(session, { of: "start" }, "Start the night?", "", "Start"))) return;
    const away = session.room?.players.filter(({ kind, online }) => kind === "human" && !online);
    const names = new Intl.ListFormat("en").format(away?.map(({ label }) => label) ?? []);
    const text = "Whoever is offline races only if they are back before the countdown ends.";
    if (names && !(await confirmed(`Start without ${names}?`, text, "Start"))) return;
    await session.ask({ t: "start" });
  }

  function drawInvitation() {
    const { invite } = readProof(attached.value) ?? {};
    const lack = attached.value
      ? "That is not a whole invitation."
      : "Whoever runs the server makes invitations.";
    setText("attach-note", invite ? "The link above now carries it." : lack);
    byId("link").dataset.fragment = invite && session.isHost ? `#invite=${invite}` : "";
  }

  return {
    open() {
      settings.reset();
      attached.value = "";
    },
    /** @param {Room} room */
    draw(room) {
      const { isHost } = session;
      showIf({ hosting: isHost, settings: isHost, attaching: isHost && offers("members_only") });
      setText("start", room.rounds ? "Start the night" : "Start the race");
      drawInvitation();
      settings.draw(room);
    },
  };
}
