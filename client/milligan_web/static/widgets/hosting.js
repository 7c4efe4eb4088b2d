/** The host's side of the lobby: the start, who may stay, and an invitation in the room's link. */

import { readProof } from "../address.js";
import { byId, setText, showIf, syncList } from "../dom.js";
import { offers } from "../memory.js";
import { attempt, confirmed, onPress } from "./dialogs.js";
import { ignoreDoubleTap } from "./double-tap.js";
import { settingsForm } from "./settings.js";

/** @import {App} from "../app.js" */
/** @import {Player, Room} from "#messages" */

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
    const { rounds, players = [] } = session.room ?? {};
    const reset = "A night starts from 0, so the points from this room’s earlier races go.";
    const losesPoints = rounds && players.some(({ points }) => points);
    if (losesPoints && !(await confirmed("Start the night?", reset, "Start"))) return;
    const away = session.room?.players.filter(({ kind, online }) => kind === "human" && !online);
    const names = new Intl.ListFormat("en").format(away?.map(({ label }) => label) ?? []);
    const text = "Whoever is offline races only if they are back before the countdown ends.";
    if (names && !(await confirmed(`Start without ${names}?`, text, "Start"))) return;
    await session.ask({ t: "start" });
  }

  /** @param {Player} player */
  async function handOver({ id, label }) {
    const text = "They will choose the settings and start the races.";
    if (await confirmed(`Make ${label} the host?`, text, "Hand over")) {
      await session.ask({ t: "hand_over", player: id });
    }
  }

  /** @param {Player} player */
  async function remove({ id, label, kind }) {
    const agreed =
      kind !== "human" ||
      (await confirmed(`Remove ${label}?`, "They stay out until you let them back in.", "Remove"));
    if (agreed) await session.ask({ t: "remove", player: id });
  }

  /** @param {Room} room */
  function drawPlayers(room) {
    syncList(byId("seats"), room.players, "seat-row", (part, player) => {
      const mayManage = session.isHost && player !== session.me && player.id !== room.lent_by;
      part("promote").hidden = !mayManage || player.kind !== "human" || !player.online;
      part("promote").ariaLabel = `Make host: ${player.label}`;
      part("promote").onclick = () => attempt(() => handOver(player));
      part("remove").hidden = !mayManage || player.kind === "ghost";
      part("remove").ariaLabel = `Remove ${player.label}`;
      part("remove").onclick = () => {
        ignoreDoubleTap();
        attempt(() => remove(player));
      };
    });
    syncList(byId("removed"), room.removed ?? [], "removed-row", (part, { id, name }) => {
      setText(part("name"), name);
      part("readmit").ariaLabel = `Let ${name} back in`;
      part("readmit").onclick = () => attempt(() => session.ask({ t: "readmit", player: id }));
    });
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
      drawPlayers(room);
      drawInvitation();
      settings.draw(room);
    },
  };
}
