/** Before a race: the invitation, who is here, and the host's settings. */

import { displayCode, isLoopback, shareLink } from "../address.js";
import { attempt, confirmed, copies, onPress } from "../dialogs.js";
import { byId, setText, showIf, syncList } from "../dom.js";
import { clock, dealSummary, plural, VARIANTS } from "../words.js";

/** @import {App} from "../app.js" */
/** @import {Player, Room} from "../net/protocol.js" */

/** A change is broadcast after it is answered; until then the controls keep what was chosen. */
const BROADCAST_LAG_MS = 300;

/** @param {App} app */
export function lobbyScreen({ session }) {
  const settings = byId("settings", HTMLFieldSetElement);
  const variant = byId("set-variant", HTMLSelectElement);
  const limit = byId("set-limit", HTMLSelectElement);
  const grade = byId("set-grade", HTMLSelectElement);
  const seed = byId("set-seed", HTMLInputElement);
  const undo = byId("set-undo", HTMLInputElement);
  const spectate = byId("set-spectate", HTMLInputElement);
  let unanswered = 0;

  /** @param {HTMLElement} control @param {() => object} change */
  function configures(control, change) {
    control.addEventListener("change", async () => {
      unanswered++;
      setText("lobby-deal", "Changing the settings…");
      await attempt(() => session.ask({ t: "configure", ...change() }));
      setTimeout(() => {
        unanswered--;
        if (session.room) drawSettings(session.room);
      }, BROADCAST_LAG_MS);
    });
  }

  configures(variant, () => ({ variant: variant.value }));
  configures(limit, () => ({ time_limit: Number(limit.value) }));
  configures(grade, () => ({ grade: grade.value }));
  configures(seed, () => (seed.value.trim() ? { seed: seed.value } : { grade: grade.value }));
  configures(undo, () => ({ undo: undo.checked }));
  configures(spectate, () => ({ spectate: spectate.checked }));
  copies("copy-link", "link");
  onPress("start", () => session.ask({ t: "start" }));
  onPress("ready", () => session.ask({ t: "ready", ready: !session.me?.ready }));
  onPress("lobby-leave", () => session.leave());
  onPress("add-bot", () =>
    session.ask({ t: "add_bot", strength: byId("strength", HTMLSelectElement).value }),
  );

  /** @param {Player} player */
  async function remove({ id, label, kind }) {
    const agreed =
      kind !== "human" ||
      (await confirmed(`Remove ${label}?`, "They cannot come back to this room.", "Remove"));
    if (agreed) await session.ask({ t: "remove", player: id });
  }

  /** @param {Room} room */
  function drawSettings(room) {
    settings.disabled = !session.isHost;
    if (unanswered) return;
    select(variant, room.variant, room.variant);
    select(limit, `${room.time_limit}`, clock(room.time_limit * 1000));
    grade.value = room.wanted_grade ?? "any";
    if (document.activeElement !== seed) seed.value = room.seed ?? "";
    undo.checked = room.undo;
    spectate.checked = room.spectate;
    setText("lobby-gist", VARIANTS[room.variant]?.gist ?? "");
    setText("lobby-deal", dealSummary(room));
  }

  /** @param {Room} room */
  function drawPlayers(room) {
    syncList(byId("seats"), room.players, "seat-row", (part, player, row) => {
      const state = seatState(player, room);
      row.classList.toggle("mine", player === session.me);
      setText(part("avatar"), [...player.label][0]);
      setText(part("name"), player.label);
      setText(part("points"), room.number > 1 ? plural(player.points, "point") : "");
      setText(part("state"), state);
      part("state").dataset.state = state;
      part("remove").hidden = !session.isHost || player === session.me || player.kind === "ghost";
      part("remove").ariaLabel = `Remove ${player.label}`;
      part("remove").onclick = () => attempt(() => remove(player));
    });
  }

  return {
    /** @param {Room} room */
    draw(room) {
      const { isHost, me } = session;
      const host = room.players.find(({ id }) => id === room.host);
      const link = shareLink(`r/${room.code}`, session.publicUrl);
      setText("lobby-title", `Room ${displayCode(room.code)}`);
      setText("lobby-number", room.number > 1 ? `Race ${room.number}` : "Lobby");
      byId("link", HTMLInputElement).value = link;
      setText("lobby-command", `milligan join ${link}`);
      setText("ready", me?.ready ? "Not ready after all" : "I’m ready");
      setText("lobby-wait", isHost ? "" : `${host?.label ?? "The host"} starts the race.`);
      showIf({
        invite: room.kind === "race",
        "local-link": isLoopback(link),
        ghosts: room.players.some(({ kind }) => kind === "ghost"),
        start: isHost,
        bots: isHost,
        ready: me && !isHost,
      });
      drawPlayers(room);
      drawSettings(room);
    },
  };
}

/** @param {Player} player @param {Room} room */
function seatState({ id, kind, online, ready }, room) {
  if (kind !== "human") return kind;
  if (!online) return "offline";
  if (id === room.host) return "host";
  return ready ? "ready" : "not ready";
}

/** Choose a value, adding it if another client picked one that we do not offer.
 * @param {HTMLSelectElement} menu @param {string} value @param {string} label */
function select(menu, value, label) {
  if (![...menu.options].some((option) => option.value === value)) {
    menu.add(new Option(label, value));
  }
  menu.value = value;
}
