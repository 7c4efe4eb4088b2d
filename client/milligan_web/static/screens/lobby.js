/** Before a race: the invitation, who is here, and what will be played. */

import { displayCode, isLoopback, shareLink } from "../address.js";
import { byId, setText, showIf, whileShown } from "../dom.js";
import { copies, onPress } from "../widgets/dialogs.js";
import { drawSeats } from "../widgets/seats.js";
import {
  clock,
  dealSummary,
  gameTitle,
  gistOf,
  hostNote,
  isolate,
  modeOf,
  plural,
  secondsUntil,
} from "../words.js";

/** @import {App} from "../app.js" */
/** @import {Room} from "#messages" */

/** @param {App} app */
export function lobbyScreen(app) {
  const { session } = app;
  const link = byId("link", HTMLInputElement);
  copies("copy-link", "link");
  onPress("ready", () => session.ask({ t: "ready", ready: !session.me?.ready }));
  onPress("lobby-leave", () => session.leave());
  whileShown("lobby", () => session.room && setText("lobby-wait", waitNote(session.room)));

  /** @param {Room} room */
  function waitNote({ kind, host, lent_by, next_at = 0 }) {
    if (kind === "quick") {
      const seconds = secondsUntil(next_at, session.connection.now());
      return `The countdown begins in ${seconds} s. Bots fill the room to three.`;
    }
    if (lent_by) return hostNote(session);
    return session.isHost
      ? "If you step away, a friend stands in as host until you are back."
      : `${session.labelOf(host)} starts the race.`;
  }

  return {
    open: () => app.part("widgets/hosting")?.open?.(""),
    /** @param {Room} room */
    draw(room) {
      const { isHost, me, publicUrl } = session;
      const quick = room.kind === "quick";
      drawSeats(byId("seats"), session, room);
      app.part("widgets/hosting", isHost)?.draw?.(room);
      link.value = shareLink(`r/${room.code}${link.dataset.fragment ?? ""}`, publicUrl);
      byId("lobby-tv", HTMLAnchorElement).href = shareLink(`tv/${room.code}`);
      setText("lobby-title", quick ? "Quick match" : `Room ${displayCode(room.code)}`);
      setText("lobby-number", room.number > 1 && !room.rounds ? `Race ${room.number}` : "Lobby");
      setText("lobby-command", `milligan join ${link.value}`);
      setText("ready", me?.ready ? "Not ready after all" : "I’m ready");
      setText("lobby-wait", waitNote(room));
      setText("lobby-stakes", room.stakes.text);
      setText("lobby-terms", isHost ? "" : terms(room));
      setText("lobby-gist", gistOf(modeOf(room), room.variant));
      if (!isHost) setText("lobby-deal", dealSummary(room));
      showIf({
        "lobby-watching": session.watching,
        invite: room.kind === "race",
        "local-link": isLoopback(link.value),
        ghosts: room.players.some(({ kind }) => kind === "ghost"),
        ready: me && !isHost && !quick,
      });
    },
  };
}

/** The settings, for those who cannot change them. @param {Room} room */
function terms(room) {
  return [
    gameTitle(room),
    `${clock(room.time_limit * 1000)} on the clock`,
    room.grace !== null && `${room.grace}\u00a0s more after a win`,
    room.rounds && `a night of ${plural(room.rounds, "round")}`,
    room.seed && `seed ${isolate(room.seed)}`,
    !room.undo && "no undo",
    !room.spectate && "no spectating",
    room.listed && "open to all",
  ]
    .filter(Boolean)
    .join(" · ");
}
