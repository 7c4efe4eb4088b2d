/** The countdown and the race: the table, the clock, the rivals and the tools. */

import { displayCode } from "../address.js";
import { attempt, confirmed, onPress } from "../dialogs.js";
import { byId, setText, showIf } from "../dom.js";
import { recall, remember } from "../memory.js";
import { readTransfer } from "../net/moves.js";
import { Hand } from "../table/hand.js";
import { listenToKeys } from "../table/keyboard.js";
import { listenToPointer } from "../table/pointer.js";
import { Table, UNDEALT } from "../table/table.js";
import { clock, dealSummary, plural, VARIANTS, variantTitle } from "../words.js";
import { commentator, drawRivals } from "./rivals.js";

/** @import {App} from "../app.js" */
/** @import {Room} from "../net/protocol.js" */

const NEWS_MS = 4000;

/** @param {App} app */
export function raceScreen({ session }) {
  const screen = byId("race");
  const table = new Table(byId("table"));
  const auto = byId("auto", HTMLInputElement);
  const options = byId("options", HTMLDialogElement);
  let remark = "";
  let news = { text: "", until: 0 };

  /** @param {string} text */
  function say(text) {
    remark = text;
    tick();
  }

  const hand = new Hand(session, table, say);
  const comment = commentator(session, (text) => {
    news = { text, until: Date.now() + NEWS_MS };
  });

  session.onMoveRefused = ({ message }, move) => {
    say(message);
    if (/^[1-8r]/.test(move)) table.shake(move[0], readTransfer(move)?.count ?? 1);
  };

  async function resign() {
    if (await confirmed("Resign?", "Your run ends here and keeps its score.", "Resign")) {
      await session.ask({ t: "resign" });
    }
  }

  async function end() {
    if (await confirmed("End the race?", "Every run stops at its score.", "End the race")) {
      await session.ask({ t: "end" });
    }
  }

  async function leave() {
    const text = "Leaving resigns your run at its score.";
    if (!session.racing || (await confirmed("Leave?", text, "Leave"))) await session.leave();
  }

  function toggleAuto() {
    auto.checked = !(recall().auto ?? true);
    remember({ auto: auto.checked });
    say(`Safe cards ${auto.checked ? "now" : "no longer"} go up by themselves.`);
  }

  auto.checked = recall().auto ?? true;
  auto.addEventListener("change", toggleAuto);
  onPress("open-options", () => options.showModal());
  // The menu makes way, before the button acts, for whatever dialog that opens.
  const closeMenu = (/** @type {Event} */ { target }) =>
    target instanceof HTMLButtonElement && options.close();
  options.addEventListener("click", closeMenu, { capture: true });
  onPress("undo", () => hand.undo());
  onPress("hint", () => hand.askHint());
  onPress("resign", resign);
  onPress("stuck-resign", resign);
  onPress("end", end);
  onPress("race-leave", leave);
  listenToPointer(table, hand, byId("deal"));
  listenToKeys(table, hand, {
    a: toggleAuto,
    h: () => attempt(() => hand.askHint()),
    q: () => attempt(resign),
  });
  addEventListener("resize", () => session.onChange());
  setInterval(tick, 200);

  /** Whatever changes with time alone. */
  function tick() {
    const { room, me } = session;
    if (!room || screen.hidden) return;
    const now = session.connection.now();
    const [start, finish] = [room.starts_at ?? now, room.ends_at ?? now];
    const left = finish - Math.max(now, start);
    const leisurely = room.kind === "practice" && left > 600_000;
    setText("clock", clock(leisurely ? now - start : left + 999));
    byId("clock").classList.toggle("urgent", left <= 120_000);
    setText("countdown-number", `${Math.max(1, Math.ceil((start - now) / 1000))}`);
    const warning = session.racing && me?.retire_at;
    if (warning) setText("retire-clock", clock(warning - now));
    showIf({ retiring: warning });
    if (room.phase === "racing") comment(room);
    const current = Date.now() < news.until ? news.text : "";
    setText("remark", session.racing ? remark || current || advice() : current || onlooking(room));
  }

  function advice() {
    return session.run?.board.seq ? "" : "Tap a card to play it, or drag it. No moves? Deal.";
  }

  /** @param {Room} room */
  function onlooking(room) {
    const { me, rival } = session;
    if (room.phase !== "racing") return "";
    if (rival) return "Choose them again to stop watching.";
    if (!me) return "You are watching. The cards stay hidden.";
    const offer = room.spectate ? " Choose a player to watch their table." : "";
    if (me.status === "waiting") return `You are in the next race.${offer}`;
    return me.ended ? offer.trim() : "";
  }

  return {
    open: () => say(""),
    /** @param {Room} room */
    draw(room) {
      const { run, rival, me, racing } = session;
      const counting = room.phase === "countdown";
      const sidelined = !me || (!counting && me.status === "waiting");
      const position = rival ?? run?.shown ?? (sidelined ? null : UNDEALT);
      const where = room.kind === "race" ? `Room ${displayCode(room.code)}` : room.kind;
      screen.classList.toggle("no-table", !position);
      table.element.classList.toggle("idle", !racing);
      const watched = room.players.find(({ id }) => id === rival?.player);
      setText("race-title", watched ? `${watched.label}’s table` : variantTitle(room.variant));
      setText("race-where", where);
      setText("countdown-deal", dealSummary(room));
      setText("options-deal", dealSummary(room));
      if (me?.ended) {
        setText(
          "outcome-title",
          me.status === "won" ? "You cleared the table!" : "Your run is over",
        );
        setText("outcome-score", `${plural(me.score, "card")} up in ${clock(me.ms)}`);
      }
      showIf({
        outcome: run && me?.ended && !rival && room.phase === "racing",
        countdown: counting,
        stuck: racing && me?.status === "stuck",
        deal: racing,
        undo: racing && room.undo,
        hint: racing && room.kind === "practice",
        resign: racing,
        end: session.isHost && room.kind === "race" && !counting,
      });
      byId("deal", HTMLButtonElement).disabled = !run?.shown.rows_left;
      table.show(position ?? UNDEALT, {
        game: room.race + (rival?.player ?? ""),
        hasReserve: !VARIANTS[room.variant]?.noReserve,
      });
      drawRivals(session, room, { roomy: !position });
      hand.refresh();
      tick();
    },
  };
}
