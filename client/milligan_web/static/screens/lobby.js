/** Before a race: the invitation, who is here, and what will be played. */

import { displayCode, isLoopback, shareLink } from "../address.js";
import { byId, setText, showIf, syncList, whileShown } from "../dom.js";
import { copies, onPress } from "../widgets/dialogs.js";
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
/** @import {Player, Room} from "#messages" */

/** @param {App} app */
export function lobbyScreen(app) {
  const { session, company } = app;
  const link = byId("link", HTMLInputElement);
  copies("copy-link", "link");
  onPress("ready", () => session.ask({ t: "ready", ready: !session.me?.ready }));
  onPress("lobby-leave", () => session.leave());
  whileShown("lobby", () => session.room && setText("lobby-wait", waitNote(session.room)));

  /** @param {Room} room */
  function waitNote(room) {
    return `${session.watching ? "You are watching. " : ""}${startNote(room)}`;
  }

  /** @param {Room} room */
  function startNote({ kind, host, lent_by, next_at = 0 }) {
    if (kind === "quick") {
      const seconds = secondsUntil(next_at, session.connection.now());
      return `The countdown begins in ${seconds} s. Bots fill the room to three.`;
    }
    if (lent_by) return hostNote(session);
    return session.isHost
      ? "If you step away, a friend stands in as host until you are back."
      : `${session.labelOf(host)} starts the race.`;
  }

  /** @param {Room} room */
  function drawPlayers(room) {
    syncList(byId("seats"), room.players, "seat-row", (part, player, row) => {
      const state = seatState(player, room);
      const { rating, provisional } = company.ratingOf(player.id) ?? {};
      const notes = [
        rating && `${provisional ? "Provisional rating" : "Rating"} ${rating}`,
        room.number > 1 && plural(player.points, "point"),
      ];
      row.classList.toggle("mine", player === session.me);
      setText(part("avatar"), /[^\s\p{DI}]/u.exec(player.label)?.[0] ?? "");
      setText(part("name"), player.label);
      setText(part("points"), notes.filter(Boolean).join(" · "));
      setText(part("state"), state);
      part("state").dataset.state = state;
    });
  }

  return {
    open: () => app.part("widgets/hosting")?.open?.(""),
    /** @param {Room} room */
    draw(room) {
      const { isHost, me, publicUrl } = session;
      const quick = room.kind === "quick";
      drawPlayers(room);
      app.part("widgets/hosting", isHost)?.draw?.(room);
      link.value = shareLink(`r/${room.code}${link.dataset.fragment ?? ""}`, publicUrl);
      byId("lobby-tv", HTMLAnchorElement).href = shareLink(`tv/${room.code}`);
      setText("lobby-title", quick ? "Quick match" : `Room ${displayCode(room.code)}`);
      setText("lobby-number", room.number > 1 && !room.rounds ? `Race ${room.number}` : "Lobby");
      setText("lobby-command", `milligan join ${link.value}`);
      setText("ready", me?.ready ? "Not ready after all" : "I’m ready");
      setText("lobby-wait", waitNote(room));
      setText("lobby-terms", isHost ? "" : terms(room));
      setText("lobby-gist", gistOf(modeOf(room), room.variant));
      if (!isHost) setText("lobby-deal", dealSummary(room));
      showIf({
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
  const rated = room.rated && room.seed_source === "server";
  return [
    gameTitle(room),
    `${clock(room.time_limit * 1000)} on the clock`,
    room.grace != null && `${room.grace}\u00a0s more after a win`,
    room.rounds && `a night of ${plural(room.rounds, "round")}`,
    room.seed && `seed ${isolate(room.seed)}`,
    !room.undo && "no undo",
    !room.spectate && "no spectating",
    rated ? "rated" : "not rated",
    room.listed && "open to all",
  ]
    .filter(Boolean)
    .join(" · ");
}

/** @param {Player} player @param {Room} room */
function seatState({ id, kind, online, ready }, room) {
  if (kind !== "human") return kind;
  if (id === room.lent_by) return "host, away";
  if (!online) return "offline";
  if (id === room.host) return "host";
  if (room.kind === "quick") return "ready";
  return ready ? "ready" : "not ready";
}
